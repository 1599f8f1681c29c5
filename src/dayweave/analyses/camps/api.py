"""The public function for the polarisation of an `igraph.Graph`."""

from __future__ import annotations  # lets inspect.signature work without importing igraph

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dayweave.analyses.camps.division import find_camps
from dayweave.analyses.camps.settings import CampSettings
from dayweave.analyses.camps.significance import compare_division
from dayweave.core.errors import UserError
from dayweave.core.types import IntArray
from dayweave.core.validation import validate_seed
from dayweave.graphs.adjacency import get_arcs
from dayweave.graphs.modularity import build_symmetric_matrix

if TYPE_CHECKING:
    import igraph


class Polarisation(NamedTuple):
    """The result of `measure_polarisation`.

    Attributes
    ----------
    score : float
        `assortativity - null_assortativity`, which is about 0 for a graph that divides no better
        than its rewirings.
    p_value : float
        The probability that a rewired graph divides at least as well.
    camps : numpy.ndarray of shape (vertex_count,)
        The best division, whatever `p_value` is: 1 for the larger camp, 2 for the other, and 0
        for a vertex of a small component.
    assortativity, null_assortativity : float
        That of the graph's division of maximum modularity, and the mean over the rewirings.
    """

    score: float
    p_value: float
    camps: IntArray
    assortativity: float
    null_assortativity: float


def measure_polarisation(graph: igraph.Graph, seed: int = 0) -> Polarisation:
    """Measure how much better a graph divides in two than random graphs with its degrees.

    Parameters
    ----------
    graph : igraph.Graph
        Weights, self-loops and repeated edges are ignored, as are components with less than a
        tenth of the largest one's vertices. Direction only constrains the rewirings.
    seed : int, default 0
        Seed of the rewirings and divisions.

    Returns
    -------
    Polarisation
        With the attributes `score`, `p_value` and `camps`.

    Raises
    ------
    UserError
        If an argument is invalid, or `graph` has no edge between two vertices.

    References
    ----------
    Salloum, A., Chen, T. H. Y. and Kivelä, M. (2022). Separating polarization from noise:
    comparison and normalization of structural polarization measures. Proceedings of the ACM on
    Human-Computer Interaction 6 (CSCW1), 115.

    Examples
    --------
    Two cliques, of five and six vertices, joined by one edge:

    >>> import igraph
    >>> result = measure_polarisation(igraph.Graph.Full(5) + igraph.Graph.Full(6) + [(4, 5)])
    >>> result.camps.tolist()
    [2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1]
    >>> result.score > 0.5 and result.p_value < 0.001
    True
    """
    rng = np.random.default_rng(validate_seed(seed))
    arcs = get_arcs(graph)
    if not len(arcs):
        raise UserError("graph has no edge between two vertices, so it cannot be divided")
    comparison = compare_division(arcs, graph.vcount(), CampSettings().rewirings, rng)
    matrix = build_symmetric_matrix(graph.vcount(), arcs).sign()
    return Polarisation(
        score=comparison.net_value,
        p_value=comparison.p_value,
        camps=find_camps(matrix, rng),
        assortativity=comparison.observed,
        null_assortativity=comparison.expected,
    )
