"""A study's `read_posts`, `read_interactions` and `build_graph`."""

import datetime
import re

import numpy as np
import pandas as pd
import pytest

import dayweave
from tests.support.files import write_files
from tests.support.studies import run_targets

LARGE_ID = "1234567890123456789"
FILES = {
    "dump.csv": f"""source,target,time,kind
{LARGE_ID},2,2020-01-01T12:00-05:00,retweet
{LARGE_ID},2,2020-01-01T23:30-05:00,reply
3,someone,2020-01-01T23:45-05:00,retweet
2,9,2020-01-02T08:00-05:00,retweet
2,3,2020-01-02T09:00-05:00,mention
{LARGE_ID},2,2020-01-05T00:00-05:00,retweet
""",
    "profiles.csv": f"account,handle\n{LARGE_ID},Ann\n2,bob\n9,Bot\n",
    "later.jsonl": '{"id_str": "100000001", "created_at": "Sun Jan 05 20:00:00 +0000 2020", '
    '"user": {"id_str": "3", "screen_name": "Cat"}, "text": "#hello"}\n',
}
GRAPH_SETTINGS = {"kinds": ["retweet", "reply"], "leave_out": ["@bot"]}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    directory = tmp_path_factory.mktemp("readers")
    dumps, root = write_files(directory / "dumps", FILES), directory / "results"
    run_targets(dumps, root, "metrics", timezone="America/New_York", graph=GRAPH_SETTINGS)
    return dayweave.open(root)


def test_tables_equal_the_days_files_with_handles(study):
    posts, interactions = study.read_posts(), study.read_interactions()
    for actual, name in ((posts, "posts"), (interactions, "interactions")):
        tables = [study.table(f"days/{day}/{name}") for day in study.days]
        expected = pd.concat(tables, ignore_index=True).drop(columns="row", errors="ignore")
        pd.testing.assert_frame_equal(actual[expected.columns], expected)
    assert posts["handle"].tolist() == ["Ann", "Ann", "Cat", "bob", "bob", "Ann", "Cat"]
    assert interactions["source"][0] == LARGE_ID
    assert interactions["target_handle"].tolist() == ["bob", "bob", "someone", "Bot", "Cat", "bob"]
    assert study.read_interactions(last="2020-01-01")["source_handle"][2] == "Cat"


@pytest.mark.parametrize(
    ("first", "last", "expected_count"),
    [
        ("2020-01-01", "2020-01-01", 3),
        (datetime.date(2020, 1, 2), None, 3),
        (None, pd.Timestamp("2020-01-02"), 5),
        (np.datetime64("2020-01-02"), np.datetime64("2020-01-02"), 2),
        ("2020-01-01 23:30", datetime.datetime(2020, 1, 2, 8), 3),
        (pd.Timestamp("2020-01-02T04:40Z"), "2020-01-02T05:00+00:00", 1),
        ("2019-01-01", "2021-01-01", 6),
        ("2020-01-03", "2020-01-04", 0),
    ],
)
def test_bounds_are_inclusive_and_local(study, first, last, expected_count):
    interactions = study.read_interactions(first, last)
    assert len(interactions) == expected_count
    assert interactions.dtypes.equals(study.read_interactions().dtypes)


@pytest.mark.parametrize(
    ("first", "last", "message"),
    [
        ("1/2/2020", None, "first must be a date like 2020-03-15 or a time like"),
        (None, 20200101, "last must be a date"),
        (pd.NaT, None, "not NaT"),
        ("2020-01-02", "2020-01-01", "first (2020-01-02) is after last (2020-01-01)"),
        ("2020-01-02T10:00", "2020-01-02T09:00", "is after last"),
        ("2021-01-01", None, "days run from 2020-01-01 to 2020-01-05"),
        (None, "2019-01-01", "last (2019-01-01) is too early"),
        ("0001-01-01T00:00+09:00", None, "first must be a date"),
    ],
)
def test_invalid_bounds_are_refused(study, first, last, message):
    for read in (study.read_posts, study.read_interactions, study.build_graph):
        with pytest.raises(dayweave.UserError, match=re.escape(message)):
            read(first, last)


def test_graph_pools_every_component_under_the_graph_settings(study):
    def list_edges(graph):
        handles = graph.vs["handle"]
        return [
            (handles[edge.source], handles[edge.target], edge["weight"], edge["replies"])
            for edge in graph.es
        ]

    graph = study.build_graph()
    assert graph.is_directed()
    assert graph.vs["name"] == [LARGE_ID, "2", "3", "someone"]
    assert list_edges(graph) == [("Ann", "bob", 3, 1), ("Cat", "someone", 1, 0)]
    assert "camp" not in graph.vs.attributes()
    assert list_edges(study.build_graph(last="2020-01-01T13:00")) == [("Ann", "bob", 1, 0)]
    assert study.build_graph("2020-01-03", "2020-01-04").vcount() == 0
