"""Cascade shapes and parent sampling, against independent oracles."""

import igraph
import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import dayweave
from dayweave.analyses.cascades.inference import sample_parents
from dayweave.analyses.cascades.trees import UNKNOWN_PARENT


@given(st.integers(2, 40), st.integers(0, 99))
def test_cascade_shape_matches_networkx(node_count, seed):
    tree = nx.random_labeled_tree(node_count, seed=seed)
    level_sizes = np.bincount(list(nx.shortest_path_length(tree, 1).values()))
    mean_distance = nx.wiener_index(tree) / (node_count * (node_count - 1) / 2)
    expected = (node_count, len(level_sizes) - 1, level_sizes.max(), mean_distance)
    actual = dayweave.cascade_shape(igraph.Graph(node_count, list(tree.edges)), 1)
    assert actual == pytest.approx(expected)


@pytest.mark.parametrize(
    ("graph", "message"),
    [
        (igraph.Graph.Ring(4), "4 nodes and 4 edges"),
        (igraph.Graph(4, [(0, 1), (1, 2), (2, 0)]), "disconnected"),
    ],
)
def test_cascade_shape_rejects_non_tree(graph, message):
    with pytest.raises(dayweave.UserError, match=message):
        dayweave.cascade_shape(graph)


@pytest.mark.parametrize("root_followers", [np.nan, 200])
def test_sample_parents_matches_stated_distribution(root_followers):
    sample_count = 20_000
    indptr = np.array([0, 9])
    times = np.array([0, 5, 60, 400, 4100, 4100, 4400, 4700, 5000.0])
    followers = np.array([root_followers, 900, 50, 30, 200, 10, 10, 30, 1.0])
    known_parents = np.full(9, UNKNOWN_PARENT)
    last_node_parents = [
        sample_parents(indptr, times, followers, known_parents, 3.0, np.uint64(seed))[8]
        for seed in range(sample_count)
    ]
    audiences = followers[1:8] + 1
    odds = 0.044 * np.log(8) / (1 - 0.044 * np.log(8))
    if not np.isnan(root_followers):
        odds = (odds * audiences.sum() / (root_followers + 1)) ** 0.5
    weights = audiences * (5220 - times[1:8]) ** -0.75
    probabilities = np.append(1, 3 * odds * weights / weights.sum()) / (1 + 3 * odds)
    result = stats.chisquare(np.bincount(last_node_parents), sample_count * probabilities)
    assert result.pvalue > 0.001


@pytest.mark.parametrize(
    ("root_followers", "first_followers", "min_fraction", "max_fraction"),
    [(16_000, 900, 0.4, 0.7), (np.nan, 900, 0.7, 0.9), (20, 2e6, 0, 0.05), (1e7, 900, 0.9, 1)],
)
def test_direct_fraction_follows_audiences(
    root_followers, first_followers, min_fraction, max_fraction
):
    followers = np.array([root_followers, first_followers, *[900] * 148], float)
    times, known_parents = np.arange(150) * 120.0, np.full(150, UNKNOWN_PARENT)
    parents = sample_parents(np.array([0, 150]), times, followers, known_parents, 1.0, np.uint64(0))
    assert min_fraction <= (parents[1:] == 0).mean() <= max_fraction
