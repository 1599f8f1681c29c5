"""The graph and metric stages of one day, against networkx."""

from collections import Counter

import networkx as nx
import numpy as np
import pytest

import dayweave
from dayweave.core.paths import GephiPaths, GraphPaths
from tests.support.files import encode_json_lines, read_rows
from tests.support.json_records import build_v1_post
from tests.support.posts import Post, simulate_posts
from tests.support.writers import FORMATS

POSTS = simulate_posts(days=1, accounts=400)
DUMP = {"dump": lambda path: FORMATS["v1.1 classic"].write(path, POSTS)}
TIMEZONE = "Pacific/Wallis"  # UTC+12, in which POSTS fall on one day


def list_interactions(posts):
    """Return the (source, target, kind) interactions of `posts`."""
    return [interaction for post in posts for interaction in post.get_interactions()]


def build_giant_component(interactions):
    """Return the largest weakly connected component of `interactions` as a networkx graph."""
    graph = nx.DiGraph((source, target) for source, target, _ in interactions)
    return graph.subgraph(max(nx.weakly_connected_components(graph), key=len))


def get_hashtag(post):
    return post.content_post.hashtags[0].lower()


def test_metric_columns_match_networkx(run_study):
    results = run_study(DUMP, "metrics", timezone=TIMEZONE)
    (row,) = results.metrics.values()

    interactions = list_interactions(POSTS)
    kind_counts = Counter(kind for *_, kind in interactions)
    accounts = {account for interaction in interactions for account in interaction[:2]}
    graph = build_giant_component(interactions)
    distance_rows = [
        list(distances.values())
        for _, distances in nx.all_pairs_shortest_path_length(graph.to_undirected())
    ]
    lengths = [length for distances in distance_rows for length in distances if length]
    top_eccentricities = sorted(map(max, distance_rows))[-10:]
    in_degrees = [degree for _, degree in graph.in_degree]
    in_fits = dayweave.fit_exponents(in_degrees)
    out_fits = dayweave.fit_exponents([degree for _, degree in graph.out_degree])
    expected = {
        "posts": len(POSTS),
        "retweets": kind_counts["retweet"],
        "mentions": kind_counts["mention"],
        "interactions": len(interactions),
        "nodes": len(graph),
        "edges": graph.number_of_edges(),
        "giant_share": len(graph) / len(accounts),
        "mean_path": np.mean(lengths),
        "path_sd": np.std(lengths),
        "diameter": max(lengths),
        "diameter_top10": np.mean(top_eccentricities),
        "diameter_top10_sd": np.std(top_eccentricities),
        "reciprocity": nx.reciprocity(graph),
        "hub_share": max(in_degrees) / graph.number_of_edges(),
        "gamma_in": in_fits.likelihood.gamma,
        "gamma_in_se": in_fits.likelihood.error,
        "gamma_in_line": in_fits.line.gamma,
        "gamma_in_tail": in_fits.tail.gamma,
        "gamma_out": out_fits.likelihood.gamma,
    }
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)

    in_degree_sum = sum(
        degree_row["degree"] * degree_row["nodes"]
        for degree_row in read_rows(GraphPaths(results.root, row["day"]).degrees)
        if degree_row["direction"] == "in"
    )
    assert in_degree_sum == row["edges"]


def test_component_all_measures_and_draws_a_disconnected_graph(run_study):
    graph = nx.DiGraph([(1, 2), (2, 1), (3, 1), (4, 1), (5, 1), (6, 7), (7, 8), (8, 9), (10, 11)])
    rows = "".join(f"{source},{target},2020-03-01\n" for source, target in graph.edges)
    settings = {"graph.component": "all", "layout.iterations": 20, "picture.size": 256}
    results = run_study("source,target,time\n" + rows, "metrics", "pictures", **settings)
    distances = dict(nx.all_pairs_shortest_path_length(graph.to_undirected()))
    lengths = [length for row in distances.values() for length in row.values() if length]
    expected = {
        "nodes": 11,
        "edges": 9,
        "giant_share": 5 / 11,
        "reciprocity": 2 / 9,
        "mean_path": np.mean(lengths),
        "diameter": 3,
    }
    row = results.metrics["2020-03-01"]
    assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-6)
    vertices = dayweave.open(results.root).graph("2020-03-01").vs
    assert len(set(zip(vertices["x"], vertices["y"], strict=True))) == 11
    assert np.isfinite(vertices["x"]).all()


def test_undefined_metrics_of_small_days_are_null(run_study):
    dump = encode_json_lines(
        build_v1_post(Post(1, 10)), build_v1_post(Post(2, 10, 1_600_200_000, mentions=(11,)))
    )
    results = run_study(dump, "metrics")
    edgeless_day, one_edge_day = results.metrics.values()
    assert {name: value for name, value in edgeless_day.items() if value is not None} == {
        "day": "2020-09-14",
        "posts": 1,
        "interactions": 0,
        "retweets": 0,
        "quotes": 0,
        "replies": 0,
        "mentions": 0,
        "nodes": 0,
        "edges": 0,
    }
    expected = {
        "mean_path": 1,
        "diameter": 1,
        "reciprocity": 0,
        "gamma_in": None,
        "gamma_out_line": None,
        "diameter_top10": None,
    }
    assert {name: one_edge_day[name] for name in expected} == expected


def test_graph_sums_weights_and_breaks_component_ties_by_lowest_account(run_study):
    results = run_study(
        "source,target,time\n2,3,1600000000\n10,9,1600000000\n10,9,1600000001\n", "metrics"
    )
    graph = dayweave.open(results.root).graph("2020-09-13")
    assert graph.vs["name"] == ["10", "9"]
    assert graph.get_edgelist() == [(0, 1)]
    assert graph.es["weight"] == [2]


def test_graph_settings_filter_kinds_and_accounts(run_study):
    degrees = dict(build_giant_component(list_interactions(POSTS)).degree)
    hub = max(degrees, key=degrees.get)
    settings = {"kinds": ["retweet", "reply"], "leave_out": [f"@USER_{hub}", 1001]}
    results = run_study(DUMP, "metrics", timezone=TIMEZONE, graph=settings)
    selected = [
        (source, target, kind)
        for source, target, kind in results.interactions
        if kind in settings["kinds"] and {source, target}.isdisjoint({hub, "1001"})
    ]
    graph = dayweave.open(results.root).graph(results.days[0])
    actual = {tuple(graph.vs[edge.tuple]["name"]) for edge in graph.es}
    assert actual == set(build_giant_component(selected).edges)


def test_convergence_rows_describe_graphs_of_top_hashtags(run_study):
    results = run_study(DUMP, "metrics", timezone=TIMEZONE, graph={"top_hashtags": 3})
    convergence_rows = read_rows(GraphPaths(results.root, results.days[0]).convergence)
    (metrics,) = results.metrics.values()
    counts = Counter(map(get_hashtag, POSTS))
    ranking = sorted(counts, key=lambda hashtag: (-counts[hashtag], hashtag))
    assert [row["added"] for row in convergence_rows] == ranking[:10]

    selected_posts = [post for post in POSTS if get_hashtag(post) in ranking[:3]]
    expected_node_count = len(build_giant_component(list_interactions(selected_posts)))
    assert metrics["nodes"] == convergence_rows[2]["nodes"] == expected_node_count
    assert metrics["gamma_out"] == convergence_rows[2]["gamma_out"]


def test_exports_load_in_networkx_with_coordinates_and_escaped_names(run_study):
    name = '<a&b>"x\x01'
    table = 'source,target,time\n"<a&b>""x\x01",b,2020-01-01\nb,c,2020-01-01\n'
    results = run_study(table, "gephi")
    graph = dayweave.open(results.root).graph("2020-01-01")
    assert graph.vs["name"] == [name, "b", "c"]

    files = GephiPaths(results.root, "2020-01-01")
    graphml = nx.read_graphml(files.graphml)
    gexf = nx.read_gexf(files.gexf)
    expected_labels = [name.replace("\x01", " "), "b", "c"]
    for exported in (graphml, gexf):
        assert [label for _, label in exported.nodes("label")] == expected_labels
        assert list(exported.edges(data="weight")) == [("0", "1", 1), ("1", "2", 1)]
    assert [x for _, x in graphml.nodes("x")] == pytest.approx(graph.vs["x"])
    assert [viz["position"]["y"] for _, viz in gexf.nodes("viz")] == pytest.approx(graph.vs["y"])


def test_missing_results_and_missing_day_raise_errors_that_name_cause(run_study, tmp_path):
    with pytest.raises(dayweave.UserError, match="holds no results"):
        dayweave.open(tmp_path / "missing")
    study = dayweave.open(run_study(DUMP, "metrics").root)
    assert study.metrics["day"].tolist() == study.days == ["2020-09-14", "2020-09-15"]
    with pytest.raises(dayweave.UserError, match="2020-09-14 to 2020-09-15"):
        study.graph("2021-01-01")
