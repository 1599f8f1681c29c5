"""The public functions' parameters, and the UserError that an invalid argument raises."""

import inspect

import igraph
import networkx as nx
import pytest

import dayweave

RING = igraph.Graph.Ring(8)
EXPECTED_SIGNATURES = {
    "cascade_shape": "(tree, root=0)",
    "find_coactions": "(table, window_seconds=60, min_count=1)",
    "find_communities": "(graph, method='leiden', count=None, seed=0)",
    "find_events": "(metrics)",
    "find_topics": "(table, seed=0, **settings)",
    "fit_exponents": "(values, line_min_count=10)",
    "forceatlas2": "(graph, iterations=500, seed=0, start=None, *, scaling=0.3, gravity=2.0)",
    "maximize_influence": "(graph, k, model='ic', weights='probability', *, epsilon=0.1, seed=0)",
    "measure_polarisation": "(graph, seed=0)",
    "open": "(folder='results')",
    "path_stats": "(graph)",
    "predict_links": "(graph, k=10, seed=0)",
    "predict_metrics": "(graph, model=None)",
    "predict_reciprocity": "(graph, seed=0)",
    "score_future_links": "(events, queries, train_until, seed=0)",
    "score_links": "(graph, pairs, seed=0)",
    "simmelian_backbone": "(graph, cycles='quadrilaterals')",
    "simmelian_ties": "(graph)",
    "simulate_spread": "(graph, seeds, model='ic', weights='probability', *, runs=1000, seed=0)",
    "triad_census": "(graph)",
}


def format_signature(function):
    """Return the signature of `function` as text, without annotations."""
    parameters = inspect.signature(function).parameters.values()
    unannotated = [parameter.replace(annotation=parameter.empty) for parameter in parameters]
    return str(inspect.Signature(unannotated))


def test_public_functions_have_expected_parameter_names_and_defaults():
    """`inspect.signature`, which editors call, fails if an annotation names a deferred import."""
    names = set(dayweave.__all__) - {"UserError"}
    actual = {name: format_signature(getattr(dayweave, name)) for name in names}
    assert actual == EXPECTED_SIGNATURES


@pytest.mark.parametrize(
    ("function_name", "extra_arguments"),
    [
        ("cascade_shape", ()),
        ("find_communities", ()),
        ("forceatlas2", ()),
        ("maximize_influence", (1,)),
        ("path_stats", ()),
        ("predict_links", ()),
        ("predict_reciprocity", ()),
        ("score_links", ([(0, 1)],)),
        ("simmelian_backbone", ()),
        ("simmelian_ties", ()),
        ("simulate_spread", ([0],)),
        ("triad_census", ()),
    ],
)
def test_networkx_graph_raises_error_that_names_converter(function_name, extra_arguments):
    with pytest.raises(dayweave.UserError, match="from_networkx"):
        getattr(dayweave, function_name)(nx.path_graph(3), *extra_arguments)


@pytest.mark.parametrize(
    ("function_name", "arguments", "message"),
    [
        ("forceatlas2", {"graph": RING, "seed": -1}, "seed"),
        ("forceatlas2", {"graph": RING, "iterations": "5"}, "iterations"),
        ("forceatlas2", {"graph": RING, "gravity": None}, "gravity"),
        ("maximize_influence", {"graph": RING, "k": 1, "epsilon": "a"}, "epsilon"),
        ("maximize_influence", {"graph": RING, "k": 1, "weights": {}}, "weights"),
        ("cascade_shape", {"tree": igraph.Graph()}, "two nodes"),
        ("find_topics", {"table": ["text"]}, "DataFrame"),
    ],
)
def test_invalid_argument_raises_error_that_names_cause(function_name, arguments, message):
    with pytest.raises(dayweave.UserError, match=message):
        getattr(dayweave, function_name)(**arguments)
