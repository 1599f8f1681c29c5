"""Coordination on public data that is not in the repository: see docs/development.md."""

import numpy as np
import pandas as pd
import polars as pl

import dayweave
from tests.support.coordination import detect_groups, plant_campaigns, read_cascades, shuffle_times
from tests.support.studies import run_targets


def test_retweets_give_reference_pair_count(real_data):
    table = pd.read_csv(real_data / "coordination/retweets.csv.gz")
    assert len(dayweave.find_coactions(table)) == 6206


def test_egu23_has_one_group_with_one_burst(real_data, tmp_path):
    run_targets(real_data / "egu23", tmp_path, "coordination")
    summary = pl.read_csv(tmp_path / "coordination/summary.csv")
    assert summary.select("size", "posts", "first_day", "last_day").rows() == [
        (21, 67, "2023-04-27", "2023-04-27")
    ]


def test_congress_groups_are_pairs_within_one_camp(real_data, tmp_path):
    dumps = real_data / "congress/tweets.tar.xz"
    run_targets(dumps, tmp_path, "coordination", timezone="America/New_York")
    summary = pl.read_csv(tmp_path / "coordination/summary.csv")
    assert summary.select("size", "camp_share").rows() == [(2, 1.0)] * 4


def test_campaigns_planted_in_cascades_are_found_until_times_are_shuffled(real_data):
    reshares = read_cascades(real_data / "cascades/twitter15.csv.gz")
    rng = np.random.default_rng(0)
    table, campaigns = plant_campaigns(reshares, (8, 20, 50), 10, rng)
    groups = detect_groups(table)[1]
    assert all(campaign in groups for campaign in campaigns)
    other_accounts = set().union(*groups).difference(*campaigns)
    assert len(other_accounts) < 0.0005 * reshares["account"].n_unique()
    assert detect_groups(shuffle_times(table, rng))[1] == []
