"""Camps and communities on public data that is not in the repository: see docs/development.md."""

import polars as pl
import pytest

from benchmarks.camps import measure_controversy_auc
from tests.support.studies import run_targets


@pytest.mark.parametrize("timezone", ["UTC", "America/New_York"])
def test_us_politics_is_polarised_on_every_day(real_data, tmp_path, timezone):
    run_targets(real_data / "us-politics-2010", tmp_path, "camps", timezone=timezone)
    values = pl.read_csv(tmp_path / "camps/daily.csv")["polarisation"]
    assert (values.null_count(), values.min()) == (0, pytest.approx(0.93, abs=0.08))


def test_us_politics_with_shuffled_targets_has_no_camps(real_data, run_study):
    table = pl.read_csv(real_data / "us-politics-2010/retweets.csv.gz")
    root = run_study(table.with_columns(pl.col("target").shuffle(0)).write_csv(), "camps").root
    assert pl.read_parquet(root / "camps/members.parquet").is_empty()
    assert pl.read_csv(root / "camps/daily.csv")["polarisation"].count() == 0


def test_congress_camps_are_parties_and_communities_last(real_data, tmp_path):
    settings = {
        "profiles": str(real_data / "congress/profiles.csv"),
        "timezone": "America/New_York",
    }
    run_targets(real_data / "congress/tweets.tar.xz", tmp_path, "accounts", **settings)
    assert (
        pl.read_csv(tmp_path / "camps/scores.csv").filter(measure="agreement")["value"][0] >= 0.98
    )
    tracks = pl.read_csv(tmp_path / "communities/tracks.csv").filter(pl.col("community") > 0)
    persistent = tracks.filter(pl.len().over("community") >= 30)
    assert persistent["accounts"].sum() >= 0.8 * tracks["accounts"].sum()


def test_score_separates_controversial_networks(real_data):
    assert measure_controversy_auc(real_data / "polarisation", seed=0) >= 0.91
