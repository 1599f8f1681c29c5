"""The stages of the `communities` analysis, on graphs with planted communities."""

import json

import networkx as nx
import numpy as np
import polars as pl
import pytest
from sklearn.metrics import normalized_mutual_info_score

from dayweave.analyses.communities.paths import CommunityPaths
from tests.support.timelines import draw_pairs, encode_retweets


def test_comparison_skips_method_above_size_limit_and_scores_other_methods(run_study):
    planted = nx.planted_partition_graph(2, 50, 0.8, 0.02, seed=0, directed=True)
    follow_rows = "".join(f"{source},{target}\n" for source, target in planted.edges)
    profile_rows = "".join(f"{account},{account // 50}\n" for account in range(90))
    results = run_study(
        {
            "follows.csv": "source,target\n" + follow_rows,
            "profiles.csv": "account,label\n" + profile_rows,
        },
        "communities",
        "accounts",
        layout={"iterations": 20},
    )
    files = CommunityPaths(results.root)

    skip_reasons = json.loads(files.status.read_text())["passed_over"]
    assert "1,500 edges" in skip_reasons["full girvan_newman"]
    scores = pl.read_csv(files.scores).filter(task="simmelian", model="dayweave", measure="nmi")
    assert scores.select("value", "cases").rows() == [(1, 90)]
    members = pl.read_csv(files.members).filter(method="leiden")
    assert normalized_mutual_info_score(members["account"] // 50, members["community"]) == 1
    accounts = pl.read_parquet(results.root / "accounts.parquet")
    assert normalized_mutual_info_score(accounts["account"].cast(int) // 50, accounts["camp"]) == 1


def test_daily_tables_use_the_studys_numbers_and_have_null_modularity(run_study):
    rng = np.random.default_rng(0)
    groups = np.repeat([0, 1, 2], [90, 70, 50])
    days = [draw_pairs(rng, groups, 500, mixing) for mixing in (0.1, 0.1, 0.1, 0.1, 1)]
    settings = {"methods": ["leiden"]}
    files = CommunityPaths(
        run_study(encode_retweets(days), "communities", communities=settings).root
    )

    daily_members = pl.read_parquet(files.daily_members)
    for members in (daily_members, pl.read_csv(files.members).filter(method="leiden")):
        expected = groups[members["account"].cast(int) - 1000] + 1
        assert np.mean(members["community"].to_numpy() == expected) > 0.98
    sizes = (
        pl.read_csv(files.tracks)
        .group_by("day", maintain_order=True)
        .agg(pl.sum("accounts"))["accounts"]
    )
    assert sizes.to_list() == [len(np.unique(pairs)) for pairs in days]
    assert pl.read_csv(files.traffic)["interactions"].sum() == sum(map(len, days))
    assert pl.read_csv(files.changes).is_empty()
    daily = pl.read_csv(files.daily)
    expected = [np.equal(*groups[pairs.T]).mean() for pairs in days]
    assert daily["within_share"].to_list() == pytest.approx(expected, abs=0.02)
    excess = daily["modularity"] - daily["modularity_null"]
    assert excess[:-1].min() > 0.08
    assert abs(excess[-1]) < 0.03
    assert daily["polarisation_high"][-1] < 0.2 < daily["polarisation_low"][:-1].min()
