"""Reference values on public data that is not in the repository: see docs/development.md."""

import json

import numpy as np
import polars as pl
import pytest

import dayweave
from dayweave.analyses.communities.paths import CommunityPaths
from dayweave.analyses.ties.paths import TiePaths
from dayweave.analyses.topics.paths import TopicPaths
from tests.support.files import read_rows
from tests.support.studies import read_dumps, run_targets


def test_higgs(real_data, tmp_path):
    results = run_targets(real_data / "higgs", tmp_path, "metrics")
    expected = read_rows(real_data / "higgs-expected.csv")
    assert list(results.metrics) == [row["day"] for row in expected]
    for row in expected:
        assert {name: results.metrics[row["day"]][name] for name in row} == pytest.approx(
            row, abs=6e-5
        )


@pytest.mark.parametrize(
    ("name", "kmin", "gamma", "digits"), [("words", 7, 1.95, 2), ("terrorism", 12, 2.4, 1)]
)
def test_published_tail_fits(real_data, name, kmin, gamma, digits):
    fit = dayweave.fit_exponents(np.loadtxt(real_data / "powerlaw" / f"{name}.txt")).tail
    assert (fit.kmin, round(fit.gamma, digits)) == (kmin, gamma)


def test_egu23(real_data, tmp_path):
    results = read_dumps(real_data / "egu23", tmp_path)
    assert results.post_counts == dict(
        zip(
            (f"2023-04-{day}" for day in range(24, 29)), (2230, 2173, 1953, 2349, 1891), strict=True
        )
    )
    assert sum(day["retweets"] for day in results.day_audit.values()) == 6472 - 42


def test_one_collection_in_two_formats(real_data, tmp_path):
    files = "v2_pages/dfw_bro.jsonl", "twarc_csv/dfw_bro.csv"
    pages, table = (read_dumps(real_data / "formats" / file, tmp_path / file[:2]) for file in files)
    assert pages.interactions == table.interactions != []


def test_every_sample_reads_or_says_why_not(real_data, tmp_path):
    results = read_dumps(real_data / "formats", tmp_path)
    skipped = {
        name: row["note"] for name, row in results.audit.items() if row["format"] == "skipped"
    }
    assert skipped == {
        "v2_not_tweets/counts.jsonl": "counts: 169",
        "v2_not_tweets/users.jsonl": "user objects: 96",
    }
    assert [line for line, _ in results.rejected] == [8]


def get_best_score(files, **conditions):
    return pl.read_csv(files.scores).filter(**conditions)["value"].max()


@pytest.mark.parametrize(
    ("name", "counts"),
    [("ego", [18_406, 5887, 5559, 18_572]), ("congress", [61_766, 17_059, 17_029, 265_788])],
)
def test_follow_graphs(real_data, tmp_path, name, counts):
    target = "ties" if name == "ego" else "communities"
    ties = TiePaths(run_targets(real_data / f"follows-{name}", tmp_path, target).root)
    actual = json.loads(ties.status.read_text())["counts"]
    assert [actual[key] for key in ("arcs", "mutual", "simmelian", "triangles")] == counts
    if name == "ego":
        assert get_best_score(ties, model="dayweave_profiles", measure="auc") >= 0.88
        assert get_best_score(ties, model="dayweave", measure="auc") >= 0.91
    else:
        communities = CommunityPaths(tmp_path)
        assert get_best_score(communities, task="simmelian", measure="nmi") >= 0.93


def test_deputies(real_data, tmp_path):
    run_targets(real_data / "deputies", tmp_path, "topics")
    assert get_best_score(TopicPaths(tmp_path), model="dayweave", measure="nmi") >= 0.55


def test_congress_from_its_archive(real_data, tmp_path):
    archive = real_data / "congress" / "tweets.tar.xz"
    results = read_dumps(archive, tmp_path, timezone="America/New_York")
    assert (sum(results.post_counts.values()), len(results.days)) == (464_874, 181)
    assert sum(day["retweets"] for day in results.day_audit.values()) == 128_742
    profiles = results.read_day_tables("profiles").filter(pl.col("account").str.contains(r"^\d+$"))
    targets = results.read_day_tables("interactions")["target"]
    assert set(profiles["handle"].str.to_lowercase()).isdisjoint(targets)
