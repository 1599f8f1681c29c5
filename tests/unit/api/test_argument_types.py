"""An argument of a wrong type gives a one-line UserError, in every public function."""

import inspect

import igraph
import numpy as np
import pandas as pd
import pytest

import dayweave

EVENTS = pd.DataFrame({"source": ["a", "b"], "target": ["b", "a"], "time": [0, 1]})
# A valid value for each parameter without a default, by its name.
REQUIRED_ARGUMENTS = {
    "events": EVENTS,
    "graph": igraph.Graph.Ring(8, directed=True),
    "k": 1,
    "metrics": pd.DataFrame({"day": ["2020-03-01"], "nodes": [100]}),
    "pairs": [(0, 2)],
    "queries": EVENTS,
    "seeds": [0],
    "table": EVENTS.assign(author="a", text="some text", account="a", object="x"),
    "train_until": 1,
    "tree": igraph.Graph.Star(4),
    "values": [1, 1, 2],
}
RNG = np.random.default_rng(0)
# No parameter accepts these. Some have a representation of several lines.
INVALID_VALUES = [
    object(),
    1j,
    b"bytes",
    {"key": "value"},
    [[1], [1, 2]],
    ["a", None],
    RNG.choice(["a", "b"], (3, 3)),
    pd.DataFrame(RNG.normal(size=(3, 3))),
]
# Each of these is valid for some parameters.
AMBIGUOUS_VALUES = [None, "no such\nvalue", 2.5, float("nan"), 10**400]


def list_parameters():
    """Return (function name, parameter name) for the named parameters of the public functions."""
    return [
        (name, parameter.name)
        for name in dayweave.__all__
        if inspect.isfunction(getattr(dayweave, name))
        for parameter in inspect.signature(getattr(dayweave, name)).parameters.values()
        if parameter.kind != parameter.VAR_KEYWORD
    ]


@pytest.mark.parametrize(("function_name", "parameter_name"), list_parameters())
def test_wrong_type_raises_one_line_user_error(function_name, parameter_name):
    function = getattr(dayweave, function_name)
    parameters = inspect.signature(function).parameters
    arguments = {
        name: REQUIRED_ARGUMENTS[name] for name in REQUIRED_ARGUMENTS if name in parameters
    }
    if "weights" in parameters:
        arguments["weights"] = 0.1

    for value in INVALID_VALUES:
        with pytest.raises(dayweave.UserError) as error:
            function(**arguments | {parameter_name: value})
        assert "\n" not in str(error.value)

    for value in AMBIGUOUS_VALUES:
        if value is parameters[parameter_name].default:
            continue
        try:
            function(**arguments | {parameter_name: value})
        except dayweave.UserError as error:
            assert "\n" not in str(error)


def test_find_events_rejects_text_in_a_numeric_column():
    with pytest.raises(dayweave.UserError, match="the column nodes must hold numbers"):
        dayweave.find_events(pd.DataFrame({"day": ["2020-03-01"], "nodes": ["many"]}))
