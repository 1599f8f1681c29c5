"""Influence maximization and spread estimation on one `igraph.Graph`."""

from __future__ import annotations  # signatures can be inspected without importing igraph

from collections.abc import Sequence
from itertools import chain
from typing import TYPE_CHECKING, Literal

import numpy as np
from numpy.typing import ArrayLike

from dayweave.analyses.influence.diffusion import (
    Diffusion,
    Spread,
    build_diffusion,
    estimate_spreads,
    simulate_activations,
)
from dayweave.analyses.influence.reverse_sets import Influence, select_seeds
from dayweave.analyses.influence.weights import compute_weighted_cascade_weights
from dayweave.core.errors import UserError
from dayweave.core.validation import validate_integer, validate_number, validate_seed
from dayweave.graphs.adjacency import get_arcs, validate_graph
from dayweave.kernels.random import create_state

if TYPE_CHECKING:
    import igraph

Model = Literal["ic", "lt"]


def maximize_influence(
    graph: igraph.Graph,
    k: int,
    model: Model = "ic",
    weights: str | ArrayLike = "probability",
    *,
    epsilon: float = 0.1,
    seed: int = 0,
) -> Influence:
    """Select the `k` seed vertices that maximize the expected number of activated vertices.

    The seeds are selected greedily on reverse-reachable sets, with the guarantee of OPIM-C [2]_.

    Parameters
    ----------
    graph : igraph.Graph
        Influence propagates along directed edges, and in both directions along undirected ones.
    k : int
        Number of seeds, from 1 to the number of vertices.
    model : {"ic", "lt"}, default="ic"
        Independent cascade or linear threshold [1]_.
    weights : str, float or array-like of shape (edge_count,), default="probability"
        The name of an edge attribute, "weighted_cascade" (1 / the in-degree of the edge's target),
        one number for all edges, or one number per edge. Weights are from 0 to 1, and under "lt"
        those into one vertex sum to at most 1.
    epsilon : float, default=0.1
        From 0.001 to 0.6. Sampling continues until `ratio` is at least 1 - 1/e - `epsilon`, or
        until a limit on time or memory is reached.
    seed : int, default=0
        Random seed.

    Returns
    -------
    Influence
        The `seeds` as vertex indices, their expected `spread`, and the approximation `ratio`.

    Raises
    ------
    UserError
        If an argument is invalid.

    References
    ----------
    .. [1] Kempe, D., Kleinberg, J. and Tardos, É. (2003). Maximizing the spread of influence
       through a social network. KDD.
    .. [2] Tang, J., Tang, X., Xiao, X. and Yuan, J. (2018). Online processing algorithms for
       influence maximization. SIGMOD.

    Examples
    --------
    >>> import dayweave, igraph
    >>> star = igraph.Graph.Star(11, mode="out")
    >>> result = dayweave.maximize_influence(star, 1, weights=0.5)
    >>> result.seeds, round(result.spread)
    ([0], 6)
    """
    k = validate_integer("k", k, 1)
    epsilon = validate_number("epsilon", epsilon, 0.001, 0.6)
    return select_seeds(_convert_graph(graph, model, weights), k, epsilon, validate_seed(seed))


def simulate_spread(
    graph: igraph.Graph,
    seeds: Sequence[int],
    model: Model = "ic",
    weights: str | ArrayLike = "probability",
    *,
    runs: int = 1000,
    seed: int = 0,
) -> Spread:
    """Estimate the expected number of vertices that `seeds` activate, by Monte Carlo simulation.

    Parameters
    ----------
    graph : igraph.Graph
        Influence propagates along directed edges, and in both directions along undirected ones.
    seeds : sequence of int
        Indices of the initially active vertices.
    model : {"ic", "lt"}, default="ic"
        Independent cascade or linear threshold [1]_.
    weights : str, float or array-like of shape (edge_count,), default="probability"
        Edge weights, as in `maximize_influence`.
    runs : int, default=1000
        Number of simulations, at least 2.
    seed : int, default=0
        Random seed.

    Returns
    -------
    Spread
        The `mean` number of active vertices, including the seeds, and its 95% confidence interval
        from `low` to `high`.

    Raises
    ------
    UserError
        If an argument is invalid.

    References
    ----------
    .. [1] Kempe, D., Kleinberg, J. and Tardos, É. (2003). Maximizing the spread of influence
       through a social network. KDD.

    Examples
    --------
    >>> import dayweave, igraph
    >>> path = igraph.Graph([(0, 1), (1, 2), (2, 3)], directed=True)
    >>> dayweave.simulate_spread(path, [1], weights=1)
    Spread(mean=3.0, low=3.0, high=3.0)
    """
    is_sequence = np.iterable(seeds) and getattr(seeds, "ndim", 1) == 1
    seed_values = seeds if is_sequence else [seeds]
    seed_nodes = np.array([validate_integer("each of seeds", value) for value in seed_values], int)
    node_count = validate_graph(graph).vcount()
    if not len(seed_nodes) or seed_nodes.max() >= node_count:
        raise UserError(f"seeds must be one or more vertex indices from 0 to {node_count - 1}")
    runs = validate_integer("runs", runs, 2, 10**8 // len(seed_nodes))
    state = create_state(validate_seed(seed))
    edges = _convert_graph(graph, model, weights).forward
    active_counts = simulate_activations(*edges, seed_nodes, runs, state)
    return estimate_spreads(active_counts[:, -1:])[0]


def _convert_graph(graph: igraph.Graph, model: str, weights: str | ArrayLike) -> Diffusion:
    """Validate `graph`, `model` and `weights`, and convert them to a Diffusion."""
    edges = validate_graph(graph).get_edgelist()
    node_count = graph.vcount()
    arcs = np.fromiter(chain.from_iterable(edges), np.int32, 2 * len(edges)).reshape(-1, 2)
    if isinstance(weights, str):
        if weights in graph.es.attributes():
            weights = graph.es[weights]
        elif weights == "weighted_cascade" or not len(arcs):
            # A loop or a parallel edge would take a fraction of its target's total weight.
            simple_arcs = get_arcs(graph)
            simple_weights = compute_weighted_cascade_weights(node_count, simple_arcs)
            return build_diffusion(node_count, simple_arcs, simple_weights, model)
        else:
            raise UserError(
                f"the edges have no attribute {weights}: set it, or pass a number or "
                'weights="weighted_cascade"'
            )
    try:
        arc_weights = np.broadcast_to(np.asarray(weights, float), graph.ecount())
    except TypeError, ValueError, OverflowError:
        raise UserError(
            f"weights must be one number, or one for each edge ({graph.ecount():,} numbers)"
        ) from None
    if not graph.is_directed():
        arcs = np.vstack([arcs, arcs[:, ::-1]])
        arc_weights = np.tile(arc_weights, 2)
    return build_diffusion(node_count, arcs, arc_weights, model)
