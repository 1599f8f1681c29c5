"""Results and models that release 0.1.0 wrote still open, export and rebuild."""

import csv
import os
from argparse import Namespace

import pandas as pd
import pytest

import dayweave
from dayweave import UserError
from dayweave.cli import predict
from dayweave.config.loader import read_config
from dayweave.core.io import read_csv
from dayweave.export.writer import write_export
from tests.support.commands import call_dayweave
from tests.support.files import read_rows, read_visible_files
from tests.support.studies import run_targets


def test_every_table_and_graph_opens(released_study):
    root = released_study / "results"
    study = dayweave.open(root)
    assert len(study.days) == 8
    for path in root.glob("[!.]*/**/*.parquet"):
        pd.testing.assert_frame_equal(study.table(path.relative_to(root)), pd.read_parquet(path))
    for path in [*root.glob("*.csv"), *root.glob("[!.]*/**/*.csv")]:
        with path.open(newline="") as file:
            header, *rows = csv.reader(file)
        table = study.table(path.relative_to(root))
        assert (list(table.columns), len(table)) == (header, len(rows)), path
    graph = study.graph(study.days[-1])
    assert [graph.vcount(), graph.ecount()] == study.metrics.iloc[-1][["nodes", "edges"]].tolist()
    assert graph.vs["x"] == pd.read_parquet(root / "days/2021-03-08/layout.parquet")["x"].tolist()


def test_export_holds_every_target(released_study):
    root = released_study / "results"
    summary = write_export(root, released_study / "export", True, True)
    assert summary.outdated_targets == []
    assert summary.post_id_count == sum(row["posts"] for row in read_rows(root / "metrics.csv"))
    exported = read_visible_files(released_study / "export")
    assert exported["metrics.csv"] == (root / "metrics.csv").read_bytes()

    assert {"methods.txt", "pictures/2021-03-01.png", "ties/scores.csv"} <= set(exported)


def test_result_from_before_a_removal_is_not_exported(released_study):
    """That release left the markers of other targets valid when the removal list changed."""
    state = released_study / "results" / ".dayweave"
    (state / "removed").touch()
    os.utime(state / "removed", (2e9, 2e9))
    for name in ("audit", "metrics"):
        os.utime(state / "vouched" / name, (2e9 + 1, 2e9 + 1))
    with pytest.raises(UserError, match="run dayweave run again"):
        write_export(state.parent, released_study / "export", False, False)
    study = dayweave.open(state.parent)
    assert len(study.metrics) == 8
    with pytest.raises(UserError, match="run the target events again"):
        study.table("expected")


def test_model_is_not_applied_to_outdated_graphs(released_study):
    root = released_study / "results"
    (root / "provenance.json").write_text("{}")
    arguments = Namespace(model=root / "cnn" / "dayweave.pt", inputs=[root], out=None)
    with pytest.raises(UserError, match="run the target metrics or pictures again"):
        predict.run_command(arguments)


def test_model_predicts_the_stored_values(released_study):
    root, path = released_study / "results", released_study / "predictions.csv"
    call_dayweave("predict", root / "cnn" / "dayweave.pt", root, "--out", path)
    for metric in ("gamma_in", "mean_path", "diameter"):
        expected = [row[metric] for row in read_rows(root / "cnn" / "predictions.csv")]
        assert [row[metric] for row in read_rows(path)] == pytest.approx(expected, rel=1e-3)


def test_run_with_the_old_config_rebuilds_in_place_and_keeps_an_edit(released_study):
    root = released_study / "results"
    config = read_config(released_study / "config.yaml")
    config |= {"dumps": str(released_study / "dumps"), "results": str(root)}
    expected_metrics = (root / "metrics.csv").read_bytes()
    expected_events = read_csv(root / "events.csv")
    (root / "events.csv").write_text("my edit")

    def run(*targets, **overrides):
        settings = {
            name: value for name, value in config.items() if name not in ("dumps", "results")
        }
        return run_targets(config["dumps"], root, *targets, **settings | overrides)

    absent_dump = released_study / "dumps" / "2021-03-02.jsonl.gz"
    absent_dump.rename(released_study / "elsewhere")
    with pytest.raises(dayweave.UserError, match="2021-03-02"):
        run("events")
    assert len(dayweave.open(root).metrics) == 8
    (released_study / "elsewhere").rename(absent_dump)

    assert run("events").jobs["graph"] == 8
    assert (root / "metrics.csv").read_bytes() == expected_metrics
    assert read_csv(root / "events.csv").select(expected_events.columns).equals(expected_events)
    assert (root / ".dayweave" / "edited" / "1" / "events.csv").read_text() == "my edit"
    assert run("events").jobs == {}
