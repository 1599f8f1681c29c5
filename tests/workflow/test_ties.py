"""The stages of the `ties` analysis, on small follows and interaction tables."""

import json

import polars as pl
import pytest

from dayweave.analyses.ties.paths import TiePaths
from tests.support.files import read_rows

HEADER = "source,target,triangles,source_handle,target_handle\n"
# A mutual triangle of ann, bob and account 7 (handle Cat), a one-way arc and a self-loop.
TRIANGLE_ARCS = "ann,bob\nbob,Ann\nbob,7\n@cat,bob\nann,7\ncat,ann\nann,dan\ndan,dan\n"


def build_interaction_dump():
    """Return TRIANGLE_ARCS at one arc per day, with a mutual tie on the first day."""
    arcs = TRIANGLE_ARCS.replace("7", "cat").split()
    rows = [f"{arc},2020-01-0{day}" for day, arc in enumerate(arcs, 1)]
    return "source,target,time\n" + "\n".join(rows) + "\nbob,ann,2020-01-01\n"


def test_follows_table_resolves_handles_and_counts_missing_profiles(run_study):
    dumps = {
        "follows.csv": "source,target\n" + TRIANGLE_ARCS,
        "profiles.csv": "account,handle,followers,verified\n7,Cat,0,true\nbob,,,\n",
    }
    files = TiePaths(run_study(dumps, "ties").root)
    expected_rows = "7,ann,1,Cat,ann\n7,bob,1,Cat,bob\nann,bob,1,ann,bob\n"
    assert files.simmelian.read_text() == HEADER + expected_rows
    assert [row["handle"] for row in read_rows(files.accounts)] == ["Cat", "ann", "bob", "dan"]
    assert pl.read_csv(files.hop_skippers).columns[-1] == "handle"
    status = json.loads(files.status.read_text())
    assert (status["graph"], status["source_count"]) == ("follows", 3)
    assert status["missing"]["followers"] == 3
    assert status["zero"]["followers"] == 1
    groups = pl.read_csv(files.groups)
    assert groups.group_by("by").agg(pl.col("accounts").sum())["accounts"].to_list() == [4, 4]
    assert groups.filter(group="verified")["simmelian_share"].to_list() == [1]


def test_interactions_are_pooled_over_all_days_by_default(run_study):
    files = TiePaths(run_study(build_interaction_dump(), "ties").root)
    actual = pl.read_csv(files.simmelian).select("source", "target", "triangles").rows()
    assert actual == [("ann", "bob", 1), ("ann", "cat", 1), ("bob", "cat", 1)]
    daily_rows = read_rows(files.daily)
    assert [row["mutual_share"] for row in daily_rows] == [1, 0, 0, 0, 0, 0, 0, None]


@pytest.mark.parametrize(
    ("period", "is_skipped"), [({"last": "2020-01-05"}, False), ({"first": "2021-01-01"}, True)]
)
def test_period_excludes_interactions_from_pooled_graph(run_study, period, is_skipped):
    files = TiePaths(run_study(build_interaction_dump(), "ties", period=period).root)
    assert files.simmelian.read_text() == HEADER
    assert bool(json.loads(files.status.read_text())["skipped"]) == is_skipped


@pytest.mark.parametrize(("use_follows", "expected"), [(True, "follows"), (False, "interactions")])
def test_use_follows_selects_graph_when_both_exist(run_study, use_follows, expected):
    dumps = {"f.csv": "source,target\na,b\n", "i.csv": "source,target,time\nc,d,2020-01-01\n"}
    files = TiePaths(run_study(dumps, "ties", ties={"use_follows": use_follows}).root)
    assert json.loads(files.status.read_text())["graph"] == expected
