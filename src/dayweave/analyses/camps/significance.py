"""Test a graph's best division against rewirings, each divided afresh (Salloum et al. 2022)."""

import numpy as np

from dayweave.analyses.camps.assortativity import compute_assortativity
from dayweave.core.types import IntArray
from dayweave.graphs.bisection import bisect_graph
from dayweave.graphs.modularity import build_symmetric_matrix
from dayweave.graphs.null_model import MIN_REWIRINGS, NullComparison, compare_with_rewirings
from dayweave.graphs.pooled_arcs import PooledArcs, extract_large_components


def compare_division(
    arcs: IntArray, node_count: int, max_rewirings: int, rng: np.random.Generator
) -> NullComparison:
    """Return the assortativity of the best division of the unweighted `arcs`, and its null."""

    def score_division(edges: IntArray) -> float:
        nodes, subgraph = extract_large_components(build_symmetric_matrix(node_count, edges))
        if not len(nodes):
            return 0.0
        sides = np.full(node_count, -1)
        sides[nodes] = bisect_graph(subgraph, rng)
        endpoint_sides = sides[edges]
        return compute_assortativity(endpoint_sides[endpoint_sides[:, 0] >= 0])

    return compare_with_rewirings(arcs, node_count, score_division, max_rewirings, rng)


def score_subdivisions(pooled: PooledArcs, camps: IntArray, rng: np.random.Generator) -> float:
    """Return the mean net assortativity of dividing each of the `camps` in two again.

    Many separate communities also divide better than their rewirings, but so do their halves.
    """
    arc_camps = camps[pooled.arcs]
    subgraphs = [pooled.arcs[(arc_camps == camp).all(axis=1)] for camp in (1, 2)]
    values = [
        compare_division(arcs, pooled.node_count, MIN_REWIRINGS, rng).net_value
        for arcs in subgraphs
    ]
    return float(np.average(values, weights=[1 + len(arcs) for arcs in subgraphs]))
