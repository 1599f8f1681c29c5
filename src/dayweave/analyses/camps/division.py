"""Assign the nodes of a weighted graph to two camps."""

import numpy as np
from scipy.sparse import csr_array

from dayweave.core.types import FloatArray, IntArray
from dayweave.graphs.bisection import bisect_graph
from dayweave.graphs.modularity import coarsen_graph, select_best_partition
from dayweave.graphs.pooled_arcs import extract_large_components
from dayweave.kernels.jit import kernel

NO_CAMP = 0
REFINEMENT_ROUNDS = 10
OWN_SIDE_WEIGHT = 0.25  # of a partner's own side in its prior, against the sides' overall volume


def find_camps(matrix: csr_array, rng: np.random.Generator) -> IntArray:
    """Return each node's camp: 1 for the larger, 2, or NO_CAMP outside the large components."""
    nodes, subgraph = extract_large_components(matrix)
    camps = np.zeros(matrix.shape[0], np.int8)
    if len(nodes):
        sides = _refine_sides(subgraph, select_best_partition(subgraph, bisect_graph, rng))
        # Among camps of equal size, the first node's is camp 1.
        first_side = sides[0] if 2 * sides.sum() == len(sides) else np.bincount(sides).argmax()
        camps[nodes] = np.where(sides == first_side, 1, 2)
    return camps


def refit_camps(matrix: csr_array, camps: IntArray, rng: np.random.Generator) -> IntArray:
    """Return the camps that `matrix` alone gives its nodes, oriented like `camps`.

    `camps` only decides the side of each whole community of `matrix`, so the edges that `matrix`
    lacks cannot decide an account's camp.
    """
    nodes, subgraph = extract_large_components(matrix)
    new_camps = np.zeros_like(camps)
    if len(nodes):
        hierarchy = coarsen_graph(subgraph, rng)
        votes = np.array([0, -1, 1])[camps[nodes]] * subgraph.sum(axis=1)
        group_sides = (np.bincount(hierarchy.get_groups(), votes) > 0).astype(np.int32)
        new_camps[nodes] = 1 + _refine_sides(subgraph, hierarchy.expand_partition(group_sides, rng))
    return np.where(camps == NO_CAMP, NO_CAMP, new_camps)


def _refine_sides(matrix: csr_array, sides: IntArray) -> IntArray:
    """Return `sides` after naive Bayes rounds that judge a node by its partners' audiences.

    Modularity favours sides of equal volume, and so moves moderate accounts to the smaller one. It
    also counts a partner that both sides address in full for the side that it happens to be on.
    """
    if sides.min() == sides.max():
        return sides.astype(np.int32)
    strengths = matrix.sum(axis=1, dtype=np.float64)
    probabilities = sides.astype(np.float64)
    indptr, indices = (
        array.astype(np.int32, copy=False) for array in (matrix.indptr, matrix.indices)
    )
    for _ in range(REFINEMENT_ROUNDS):
        base_rate = float(np.average(probabilities, weights=strengths))
        priors = OWN_SIDE_WEIGHT * probabilities + (1 - OWN_SIDE_WEIGHT) * base_rate
        partners = np.column_stack([matrix @ probabilities + priors, strengths + 1])
        log_odds = -strengths * np.log(base_rate / (1 - base_rate))
        _add_log_odds(indptr, indices, matrix.data, partners, probabilities, log_odds)
        # Without damping, the two parts of a bipartite graph can exchange their sides forever.
        probabilities = 0.5 * probabilities + 0.25 * (1 + np.tanh(log_odds / 2))
    return (probabilities > 0.5).astype(np.int32)


@kernel
def _add_log_odds(
    indptr: IntArray,
    indices: IntArray,
    weights: FloatArray,
    partners: FloatArray,
    probabilities: FloatArray,
    log_odds: FloatArray,
) -> None:
    """Add to each node's `log_odds` those of side 1 among each partner's other partners.

    A row of `partners` has a node's weight to side 1, and its total weight.
    """
    for node in range(len(log_odds)):
        for entry in range(indptr[node], indptr[node + 1]):
            weight = weights[entry]
            side_weight = partners[indices[entry], 0] - weight * probabilities[node]
            other_weight = partners[indices[entry], 1] - weight - side_weight
            log_odds[node] += weight * np.log(max(side_weight, 1e-9) / max(other_weight, 1e-9))
