"""The analyses' results, against the simulation's ground truth and the exact metrics."""

import polars as pl
import pytest

from tests.support.commands import call_dayweave
from tests.support.files import read_rows
from tests.support.whole_study import INJECTION, LAST_DAY, MISSING_DAY

TEST_DAY_COUNT = 8  # the days after train_until


def test_planted_event_shift_and_gaps_are_detected_with_their_drivers(study):
    rows = read_rows(study.root / "events.csv")
    findings = list(dict.fromkeys((row["day"], row["kind"]) for row in rows))
    assert findings[0] == ("2021-03-09", "event")
    assert findings[-3:] == [("2021-03-23", "shift"), ("2021-03-05", "gap"), (MISSING_DAY, "gap")]
    # At the default rate, one in ten studies of this length has a false event.
    assert len([finding for finding in findings if finding[1] != "surge"]) <= 5
    assert ("2021-03-09", "surge") in findings

    event = next(row for row in rows if row["metric"] == "mean_path")
    assert str(event["accounts"]).split()[0] == study.event_account
    assert event["hashtags"].split() == ["blackout", INJECTION.lower()]
    assert event["value"] < event["low"] < event["without"]

    comparisons = pl.read_csv(study.root / "comparisons.csv").filter(metric="gamma_out")
    assert len(comparisons) > 0
    for low, difference, high in comparisons.select("low", "difference", "high").rows():
        assert low < difference < high < 0


def test_topic_clusters_recover_planted_interests(study):
    table = pl.read_csv(study.root / "topics" / "scores.csv")
    scores = dict(table.filter(task="clusters", model="dayweave").select("measure", "value").rows())
    assert 8 <= scores["clusters"] <= 10
    assert scores["nmi"] > 0.9


def test_cnn_and_baselines_are_scored_on_test_days(study):
    predictions = pl.read_csv(study.root / "cnn" / "predictions.csv")
    assert ((predictions["split"] == "test") == (predictions["day"] > "2021-04-01")).all()
    assert (predictions["mean_path_low"] < predictions["mean_path"]).all()

    scores = pl.read_csv(study.root / "cnn" / "scores.csv").filter(task="mean_path", measure="mae")
    errors = dict(scores.select("model", "value").rows())
    assert set(errors) == {"dayweave", "paper", "degree_statistics", "mean", "yesterday", "counts"}
    exact = pl.read_csv(study.root / "metrics.csv")["mean_path"]
    residuals = {
        "dayweave": exact - predictions["mean_path"],
        "degree_statistics": exact - predictions["degree_statistics_mean_path"],
        "yesterday": exact.diff(),
        "mean": exact - exact[:-TEST_DAY_COUNT].mean(),
    }
    for model, residual in residuals.items():
        expected = residual.abs()[-TEST_DAY_COUNT:].mean()
        assert errors[model] == pytest.approx(expected, abs=1e-5), model


def test_saved_model_predicts_from_results_pictures_and_edge_lists(study, tmp_path):
    star_path = tmp_path / "star.csv"
    star_path.write_text("source,target\n" + "".join(f"{leaf},0\n" for leaf in range(1, 40)))
    inputs = study.root, study.root / "days" / LAST_DAY / "density.png", star_path
    output_path = tmp_path / "predictions.csv"
    call_dayweave("predict", study.root / "cnn" / "dayweave.pt", *inputs, "--out", output_path)

    *day_rows, picture_row, star_row = read_rows(output_path)
    expected = [row["mean_path"] for row in read_rows(study.root / "cnn" / "predictions.csv")]
    assert [row["mean_path"] for row in day_rows] == expected
    assert picture_row["mean_path"] == expected[-1]
    assert (picture_row["unfamiliar"], star_row["unfamiliar"]) == ("false", "true")
