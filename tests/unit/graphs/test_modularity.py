from itertools import product

import igraph
import numpy as np
import pytest

from dayweave.graphs.bisection import bisect_graph
from dayweave.graphs.modularity import (
    build_symmetric_matrix,
    compute_weighted_modularity,
    optimize_modularity,
    select_best_partition,
)
from dayweave.graphs.pooled_arcs import extract_large_components, propagate_labels
from tests.support.graphs import generate_graph


def build_matrix(graph, weights=None):
    return build_symmetric_matrix(graph.vcount(), np.array(graph.get_edgelist()), weights)


@pytest.mark.parametrize("family", ["scale_free", "random", "ladder"])
def test_modularity_equals_igraph_and_is_as_high_as_leiden(family):
    graph = generate_graph(family, 600).as_undirected().simplify()
    rng = np.random.default_rng(0)
    weights = rng.integers(1, 5, graph.ecount())
    matrix = build_matrix(graph, weights)
    labels = optimize_modularity(matrix, rng)
    actual = compute_weighted_modularity(matrix, labels)
    assert actual == pytest.approx(graph.modularity(labels.tolist(), weights.tolist()))
    assert actual > graph.community_leiden("modularity", weights.tolist()).modularity - 0.02


@pytest.mark.parametrize("seed", range(5))
def test_bisection_is_near_exhaustive_optimum(seed):
    graph = generate_graph("scale_free", 11, seed)
    expected = max(graph.modularity([0, *sides]) for sides in product((0, 1), repeat=10))
    sides = select_best_partition(build_matrix(graph), bisect_graph, np.random.default_rng(0))
    assert graph.modularity(sides.tolist()) > expected - 0.03


def test_bisection_halves_ring_that_has_hundreds_of_communities():
    graph = igraph.Graph.Ring(60_000)
    sides = bisect_graph(build_matrix(graph), np.random.default_rng(0))
    assert graph.modularity(sides.tolist()) > 0.499


def test_large_components_exclude_those_under_tenth_of_largest():
    graph = igraph.Graph.Ring(3) + igraph.Graph.Ring(40) + 1 + igraph.Graph.Ring(4)
    nodes, subgraph = extract_large_components(build_matrix(graph))
    assert nodes.tolist() == [*range(3, 43), *range(44, 48)]
    assert (subgraph != build_matrix(graph.subgraph(nodes))).nnz == 0


def test_labels_spread_to_connected_nodes_by_weight():
    edges = np.array([(0, 2), (1, 2), (2, 3), (4, 5)])
    matrix = build_symmetric_matrix(6, edges, np.array([1, 3, 1, 1]))
    assert propagate_labels(matrix, np.array([1, 2, 0, 0, 0, 0])).tolist() == [1, 2, 2, 2, 0, 0]
