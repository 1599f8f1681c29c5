"""The pooled GEXF file, read back with networkx."""

import networkx as nx
import polars as pl
import pytest

from dayweave.core.paths import DayPaths, IndexPaths, StagePaths
from dayweave.graphs.settings import GraphSettings
from dayweave.pictures import study_gexf

DUMP = """source,target,time,kind
1,2,2020-01-01T10:00,retweet
1,2,2020-01-02T10:00,retweet
1,2,2020-01-02T11:00,reply
1,2,2020-01-04T10:00,quote
2,3,2020-01-03T10:00,retweet
4,5,2020-01-03T10:00,retweet
1,6,2020-01-03T11:00,mention
"""
ACCOUNTS = pl.DataFrame(
    {
        "account": ["1", "2", "3", "4", "5"],
        "handle": ['A<&"\x01', "b", None, None, None],
        "followers": [10**10, 1, None, None, None],
        "posts": 1,
        "pagerank": [0.1, 0.4, 0.3, 0.1, 0.1],
        "camp": [1, 2, 2, None, None],
        "community": [1, 1, 2, None, None],
        "x": [3.0, -1.0, 0.0, None, None],
        "y": [4.0, 0.0, 1.0, None, None],
    }
)


@pytest.fixture
def read_gexf(read, tmp_path):
    """Return a function that writes the file for a table of accounts and days, and reads it."""
    results = read(DUMP)

    def write_and_read(accounts=ACCOUNTS, days=results.days, follows=()):
        inputs = StagePaths(IndexPaths(results.root).select("follows", "listed_profiles"))
        inputs.account_table = tmp_path / "accounts.parquet"
        if follows:
            pl.DataFrame(follows, ["source", "target"], orient="row").write_parquet(inputs.follows)
        accounts.write_parquet(inputs.account_table)
        for name in ("posts", "interactions", "profiles"):
            setattr(inputs, name, [getattr(DayPaths(results.root, day), name) for day in days])
        path, settings = tmp_path / "study.gexf", GraphSettings(kinds="retweet quote reply")
        study_gexf.write_study_gexf(inputs, StagePaths(study_gexf=path), graph=settings)
        graph = nx.read_gexf(path)
        return nx.relabel_nodes(graph, dict(graph.nodes("account"))), path.read_text()

    return write_and_read


def test_timeline_kinds_camps_and_positions_are_read_back(read_gexf):
    graph, text = read_gexf()
    assert sorted(graph.edges) == [("1", "2"), ("2", "3"), ("4", "5")]
    assert 'mode="dynamic" timeformat="date"' in text
    edge = graph.edges["1", "2"]
    assert edge["spells"] == [("2020-01-01", "2020-01-02"), ("2020-01-04", "2020-01-04")]
    counts = [edge[name] for name in ("weight", "retweets", "quotes", "replies", "mentions")]
    assert counts == [4, 2, 1, 1, 0]
    assert graph.nodes["2"]["spells"] == [("2020-01-01", "2020-01-04")]
    node = graph.nodes["1"]
    assert (node["label"], node["followers"], node["camp"]) == ('A<&" ', 10**10, 1)
    assert node["viz"]["position"] == {"x": 1200, "y": 1600, "z": 0}
    colours = [str(graph.nodes[account]["viz"]["color"]) for account in "1234"]
    assert (colours[1], len(set(colours))) == (colours[2], 3)
    assert "camp" not in graph.nodes["4"]
    assert "position" not in graph.nodes["4"]["viz"]


@pytest.mark.parametrize(("limit", "value"), [("MAX_NODES", 2), ("MAX_EDGE_DAYS", 3)])
def test_large_study_keeps_its_most_active_accounts(read_gexf, monkeypatch, limit, value):
    monkeypatch.setattr(study_gexf, limit, value)
    graph, text = read_gexf()
    assert list(graph.edges) == [("1", "2")]
    assert "among 2 of 5 accounts" in text


def test_study_without_groups_or_days_is_valid(read_gexf):
    accounts = ACCOUNTS.with_columns(camp=pl.lit(None, pl.Int8), community=pl.lit(None, pl.Int32))
    assert len(read_gexf(accounts)[0]) == 5
    assert len(read_gexf(accounts.clear(), [])[0]) == 0


def test_follows_table_is_used_only_without_interactions(read_gexf):
    follows = [("1", "3"), ("3", "1"), ("2", "3")]
    graph, text = read_gexf(days=[], follows=follows)
    assert sorted(graph.edges(data="weight")) == [(*pair, 1) for pair in sorted(follows)]
    assert graph.nodes["1"]["viz"]["position"] == {"x": 1200, "y": 1600, "z": 0}
    assert "The follows among all 3 accounts" in text
    assert "spell" not in text and "dynamic" not in text
    assert ("1", "3") not in read_gexf(follows=follows)[0].edges
