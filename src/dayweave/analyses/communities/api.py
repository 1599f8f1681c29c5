"""The public function for the communities of an `igraph.Graph`."""

from __future__ import annotations  # lets inspect.signature work without importing igraph

from typing import TYPE_CHECKING

from dayweave.analyses.communities.methods import METHODS
from dayweave.core.errors import UserError
from dayweave.core.types import IntArray
from dayweave.core.validation import validate_choice, validate_integer, validate_seed
from dayweave.graphs.adjacency import convert_igraph

if TYPE_CHECKING:
    import igraph


def find_communities(
    graph: igraph.Graph, method: str = "leiden", count: int | None = None, seed: int = 0
) -> IntArray:
    """Partition the vertices of a graph into communities.

    Parameters
    ----------
    graph : igraph.Graph
        Direction, weights, self-loops and repeated edges are ignored.
    method : str, default "leiden"
        One of "leiden", "label_propagation", "girvan_newman" (at most 1,500 edges),
        "spectral_laplacian", "spectral_adjacency", "layout_k_means" (each at most 50,000
        vertices) and "hierarchical" (at most 4,000 vertices). All but the first two partition
        the largest component, and make each other component one community.
    count : int, optional
        Number of communities in the largest component. By default the method selects it. Leiden
        and label propagation ignore it.
    seed : int, default 0
        Seed of the method's random choices.

    Returns
    -------
    numpy.ndarray of shape (vertex_count,)
        Each vertex's community, numbered from 0 by descending size.

    Raises
    ------
    UserError
        If an argument is invalid, or `graph` exceeds the size limit of `method`.

    References
    ----------
    Traag, V., Waltman, L. and van Eck, N. J. (2019). From Louvain to Leiden: guaranteeing
    well-connected communities. Scientific Reports 9, 5233.

    Examples
    --------
    Two cliques, of three and four vertices, joined by one edge:

    >>> import igraph
    >>> graph = igraph.Graph.Full(3) + igraph.Graph.Full(4) + [(2, 3)]
    >>> find_communities(graph).tolist()
    [1, 1, 1, 0, 0, 0, 0]
    """
    validate_choice("method", method, METHODS)
    if count is not None:
        count = validate_integer("count", count, 1)
    seed = validate_seed(seed)
    adjacency = convert_igraph(graph)
    skip_reason = METHODS[method].get_skip_reason(adjacency)
    if skip_reason:
        raise UserError(f"the graph is too large for {method}: {skip_reason}")
    return METHODS[method].partition_graph(adjacency, count, seed)
