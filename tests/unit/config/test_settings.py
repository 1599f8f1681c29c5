import datetime

import igraph
import pytest

import dayweave
from dayweave import UserError
from dayweave.config.loader import parse_settings, read_config
from dayweave.config.model import Settings
from tests.support.commands import CHECKOUT


def names(config):
    return {key: names(value) if isinstance(value, dict) else None for key, value in config.items()}


def test_config_yaml_lists_every_setting_with_its_default():
    config = read_config(CHECKOUT / "config.yaml")
    assert parse_settings(config) == Settings()
    defaults = Settings().model_dump()
    del defaults["entities"]  # an analysis without settings
    assert names(config) == names(defaults)


def test_assignments_go_over_the_file(tmp_path):
    file = tmp_path / "config.yaml"
    file.write_text(
        "layout:\n  iterations: 9\n  gravity: 1e-1\ngraph:\n  leave_out: [010, no]\npicture:\n",
        "utf-16",
    )
    assignments = ["layout.iterations=7", "cnn.train_until=2020-03-01", "graph.kinds=retweet,reply"]
    settings = parse_settings(read_config(file, assignments))
    assert (settings.layout.iterations, settings.layout.gravity) == (7, 0.1)
    assert settings.cnn.train_until == datetime.date(2020, 3, 1)
    assert (settings.graph.kinds, settings.graph.leave_out) == (("retweet", "reply"), ("010", "no"))
    assert parse_settings(read_config(None, ["graph.leave_out=[@a, @b]"])).graph.leave_out == (
        "@a",
        "@b",
    )


@pytest.mark.parametrize("word", ["true", "True", "yes", "on", "1"])
def test_ways_to_say_yes(word):
    assert (
        parse_settings(read_config(None, [f"report.name_everyone={word}"])).report.name_everyone
        is True
    )


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("layout.iteratons=5", "unknown setting layout.iteratons; did you mean layout.iterations?"),
        ("colour=red", "unknown setting colour"),
        (
            "layout.engine=gephi",
            "setting layout.engine: input should be 'dayweave' or 'fa2', not 'gephi'",
        ),
        ("graph.kinds=[like]", "setting graph.kinds: input should be 'retweet', 'quote'"),
        ("columns.sauce=a", "setting columns: input should be 'source', 'target'"),
        (
            "layout.iterations=0",
            "setting layout.iterations: input should be greater than or equal to 1",
        ),
        ("timezone=Europe/Madird", "did you mean Europe/Madrid?"),
        ("cnn.train_until=March", "setting cnn.train_until"),
        ("layout", "expected NAME=VALUE"),
    ],
)
def test_a_mistake_gets_one_line(assignment, message):
    with pytest.raises(UserError) as raised:
        parse_settings(read_config(None, [assignment]))
    assert message in str(raised.value)
    assert "\n" not in str(raised.value)


@pytest.mark.parametrize("text", ["seed: 1\nseed: 2\n", "layout:\n\titerations: 1\n"])
def test_bad_yaml_names_its_line(tmp_path, text):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(UserError, match="line 2"):
        read_config(tmp_path / "c.yaml")


@pytest.mark.parametrize(
    "call",
    [
        lambda graph: dayweave.find_communities(graph, seed=-1),
        lambda graph: dayweave.predict_links(graph, k=10**9),
        lambda graph: dayweave.score_links(graph, [[0, 1], [2]]),
        lambda graph: dayweave.simulate_spread(graph, [[0, 1]], weights=0.1),
        lambda graph: dayweave.maximize_influence(graph, 1.5, weights=0.1),
        lambda graph: dayweave.cascade_shape(graph, root=1.5),
    ],
)
def test_a_bad_argument_is_a_users_error(call):
    with pytest.raises(dayweave.UserError, match="integer"):
        call(igraph.Graph.Star(9))
