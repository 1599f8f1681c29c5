"""No result that predates the dumps, settings or removal list is exported or served."""

import shutil

import pandas as pd
import pytest

import dayweave
from dayweave import UserError
from dayweave.export.writer import write_export
from dayweave.pipeline import versions
from tests.support.files import read_rows, read_visible_files, write_files
from tests.support.studies import run_targets

EVENT_TARGETS = ["camps", "coordination", "events"]
TABLE = "source,target,time\n" + "".join(
    f"{node},{node // 3},2020-09-{day}\n" for day in range(11, 21) for node in range(1, 30 + day)
)


@pytest.fixture
def study(tmp_path):
    write_files(tmp_path, {"dumps/a.csv": TABLE, "remove.txt": "7\n"})
    run_targets(tmp_path / "dumps", tmp_path / "results", "metrics")
    return tmp_path


def export_results(study, name="export"):
    summary = write_export(study / "results", study / name, False, False)
    return set(read_visible_files(study / name)), summary.outdated_targets


@pytest.mark.parametrize("change", ["dumps", "settings", "removal list"])
def test_results_from_before_a_change_are_neither_exported_nor_served(study, change):
    run_targets(study / "dumps", study / "results", "events")
    assert "expected.csv" in export_results(study, "before")[0]
    settings = {}
    if change == "dumps":
        (study / "dumps" / "b.csv").write_text("source,target,time\n1,2,2020-09-11T10:00\n")
    elif change == "settings":
        settings = {"graph.leave_out": "7"}
    else:
        settings = {"remove": str(study / "remove.txt")}
    run_targets(study / "dumps", study / "results", "metrics", **settings)

    files, outdated_targets = export_results(study)
    assert files == {"README.txt", "audit.csv", "audit_days.csv", "metrics.csv", "provenance.json"}
    assert outdated_targets == ([] if change == "removal list" else EVENT_TARGETS)
    results = dayweave.open(study / "results")
    with pytest.raises(UserError, match=r"expected\.csv .*: run the target events"):
        results.table("expected")
    assert len(results.metrics) == 10

    run_targets(study / "dumps", study / "results", "events", **settings)
    assert set(results.table("expected")["day"]) == set(results.days)


def test_edited_removal_list_blocks_results_before_the_next_run(study):
    run_targets(study / "dumps", study / "results", "metrics", remove=str(study / "remove.txt"))
    (study / "remove.txt").write_text("7\n8\n")
    with pytest.raises(UserError, match="removal list"):
        export_results(study)
    with pytest.raises(UserError, match="run the target metrics again"):
        dayweave.open(study / "results").graph("2020-09-11")


def test_graph_from_other_graph_settings_is_not_served(study):
    run_targets(study / "dumps", study / "results", "cascades", **{"graph.leave_out": "7"})
    results = dayweave.open(study / "results")
    with pytest.raises(UserError, match="run the target metrics again"):
        results.graph("2020-09-11")
    assert len(results.table("days/2020-09-11/posts")) == 40


def test_layout_from_other_settings_is_not_attached_to_the_graph(study):
    run_targets(study / "dumps", study / "results", "pictures")
    assert "x" in dayweave.open(study / "results").graph("2020-09-11").vs.attributes()
    run_targets(study / "dumps", study / "results", "metrics", **{"layout.iterations": 5})
    assert "x" not in dayweave.open(study / "results").graph("2020-09-11").vs.attributes()


def test_picture_deleted_with_its_graph_outdates_the_pictures(study):
    run_targets(study / "dumps", study / "results", "pictures")
    (study / "results/days/2020-09-12/nodes.parquet").unlink()
    run_targets(study / "dumps", study / "results", "metrics")
    assert export_results(study)[1] == ["pictures"]


def test_file_without_a_checksum_record_is_moved_and_rebuilt(study):
    """A synchronization restores a file that the removal list deleted."""
    run_targets(study / "dumps", study / "results", "events")
    expected_table = study / "results" / "expected.csv"
    stale_content, remove = expected_table.read_bytes(), str(study / "remove.txt")
    run_targets(study / "dumps", study / "results", "metrics", remove=remove)
    expected_table.write_bytes(stale_content)
    run_targets(study / "dumps", study / "results", "events", remove=remove)
    assert expected_table.read_bytes() != stale_content
    assert (study / "results/.dayweave/edited/1/expected.csv").read_bytes() == stale_content


def test_results_restored_without_their_snakemake_metadata_are_rebuilt(study):
    root, settings = study / "results", {"graph.leave_out": "7"}
    shutil.copytree(root, study / "backup", ignore=shutil.ignore_patterns(".snakemake"))
    expected = run_targets(study / "dumps", root, "metrics", **settings).metrics
    shutil.copytree(study / "backup", root, dirs_exist_ok=True)
    assert run_targets(study / "dumps", root, "metrics", **settings).metrics == expected


@pytest.mark.parametrize("name", ["audit_days.csv", "metrics.csv"])
def test_edited_result_is_not_exported(study, name):
    with (study / "results" / name).open("a") as file:
        file.write('a,b,"c\n')
    with pytest.raises(UserError, match=f"{name} changed since it was written"):
        export_results(study)
    assert not (study / "export").exists()


def test_dump_truncated_at_the_end_of_a_line_deletes_no_day(study):
    (study / "dumps" / "a.csv").write_text("".join(TABLE.splitlines(keepends=True)[:41]))
    with pytest.raises(UserError, match="the dumps of 9 days are missing, empty or truncated"):
        run_targets(study / "dumps", study / "results", "metrics")
    assert len(dayweave.open(study / "results").days) == 10


@pytest.mark.parametrize("library", ["numpy", "igraph"])
def test_library_upgrade_rebuilds_what_provenance_credits_to_it(study, monkeypatch, library):
    run_targets(study / "dumps", study / "results", "camps")
    get_version = versions.get_version
    monkeypatch.setattr(
        versions, "get_version", lambda name: "99.0" if name == library else get_version(name)
    )
    jobs = run_targets(study / "dumps", study / "results", "metrics").jobs
    assert (jobs["split"], jobs["day"], jobs["graph"]) == (1, 10, 10)
    assert f'"{library}": "99.0"' in (study / "results" / "provenance.json").read_text()
    assert export_results(study)[1] == ["camps"]


def test_table_returns_the_original_text_from_csv_and_parquet(run_study):
    accounts = ["+34600", "=1+1", "-5", "007"]
    rows = "".join(f"{account},hub,2020-01-01\n" for account in accounts)
    results = run_study("source,target,time\n" + rows, "links")
    assert "'+34600" in [row["account"] for row in read_rows(results.root / "links/pagerank.csv")]
    study = dayweave.open(results.root)
    expected = {*accounts, "hub"}
    assert set(study.table("links/pagerank")["account"]) == expected
    assert set(study.table("days/2020-01-01/nodes")["account"]) == expected
    pd.testing.assert_frame_equal(
        study.table("days/2020-01-01/edges.parquet"),
        pd.read_parquet(results.root / "days/2020-01-01/edges.parquet"),
    )
    with pytest.raises(UserError, match=r"trees\.parquet does not exist: run the target cascades"):
        study.table("cascades/trees")
    with pytest.raises(UserError, match="no target writes it"):
        study.table("links/page_rank")
