import networkx as nx
import numpy as np
import pytest

from dayweave.graphs.adjacency import build_adjacency
from dayweave.metrics.sampled_paths import measure_or_sample_paths

NODE_COUNT = 3000


@pytest.mark.parametrize("seed", range(3))
def test_sampled_mean_is_within_three_standard_errors_and_diameter_is_exact(seed):
    edges = np.array(nx.powerlaw_cluster_graph(NODE_COUNT, 1 + seed % 2, 0.2, seed=seed).edges)
    graph = build_adjacency(NODE_COUNT, edges)
    exact, exact_error = measure_or_sample_paths(graph, max_exact_nodes=NODE_COUNT)
    sampled, standard_error = measure_or_sample_paths(graph, max_exact_nodes=NODE_COUNT - 1)
    assert exact_error is None
    assert abs(sampled.mean - exact.mean) < 3 * standard_error < 0.04 * exact.mean
    assert sampled.diameter == exact.diameter
    assert sampled.histogram.sum() == pytest.approx(NODE_COUNT * (NODE_COUNT - 1) / 2)
    assert (sampled.eccentricity <= exact.eccentricity).all()


def test_sampled_mean_of_disconnected_graph_is_over_connected_pairs():
    parts = [nx.barabasi_albert_graph(size, 1, seed=size) for size in (1500, 700, *[4] * 200)]
    graph = build_adjacency(NODE_COUNT, np.array(nx.disjoint_union_all(parts).edges))
    exact, _ = measure_or_sample_paths(graph, max_exact_nodes=NODE_COUNT)
    sampled, standard_error = measure_or_sample_paths(graph, max_exact_nodes=NODE_COUNT - 1)
    assert abs(sampled.mean - exact.mean) < 3 * standard_error < 0.06 * exact.mean
    assert sampled.diameter == exact.diameter
