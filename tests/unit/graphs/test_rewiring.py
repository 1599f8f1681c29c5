from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dayweave.graphs.adjacency import get_arcs
from dayweave.graphs.null_model import rewire_pairs, split_pairs
from dayweave.graphs.rewiring import rewire_edges
from tests.support.graphs import generate_multigraphs


@given(generate_multigraphs(), st.booleans(), st.integers(0, 99))
def test_rewired_graph_is_simple_and_has_same_degrees(graph, directed, seed):
    graph = graph.simplify() if directed else graph.as_undirected().simplify()
    edges = np.array(graph.get_edgelist(), int).reshape(-1, 2)
    actual = rewire_edges(edges, graph.vcount(), seed, directed)
    rewired = type(graph)(graph.vcount(), actual.tolist(), directed=directed)
    assert rewired.is_simple()
    assert (rewired.indegree(), rewired.outdegree()) == (graph.indegree(), graph.outdegree())


@pytest.mark.parametrize(("directed", "graph_count"), [(True, 6), (False, 15)])
def test_perfect_matchings_are_equally_likely(directed, graph_count):
    edges = np.arange(6).reshape(3, 2)
    counts = Counter(
        frozenset(map(frozenset, rewire_edges(edges, 6, seed, directed).tolist()))
        for seed in range(300 * graph_count)
    )
    assert list(counts.values()) == pytest.approx([300] * graph_count, rel=0.25)


@given(generate_multigraphs())
def test_rewire_pairs_keeps_each_nodes_number_of_partners(graph):
    rng = np.random.default_rng(0)
    pairs = split_pairs(get_arcs(graph), graph.vcount(), rng)
    actual = np.bincount(
        rewire_pairs(*pairs, graph.vcount(), rng).ravel(), minlength=graph.vcount()
    )
    assert actual.tolist() == graph.as_undirected().simplify().degree()
