"""Incremental and reproducible builds of every target, and their provenance."""

import hashlib
import json
import re
from pathlib import Path

from tests.support.commands import call_dayweave, run_module
from tests.support.files import list_differing_files, read_visible_files
from tests.support.whole_study import build_argv


def test_new_day_builds_only_that_day_and_trains_no_model(study):
    assert set(study.second_run_jobs.values()) == {1}
    assert [rule for rule in study.second_run_jobs if re.search("train|paper|pooled", rule)] == []
    files = read_visible_files(study.root)
    for name, content in study.first_run_files.items():
        if "days/" in name or re.match(r"report/data/\d", name):
            assert files[name] == content, name
    assert files["cnn/predictions.csv"].startswith(study.first_run_files["cnn/predictions.csv"])
    assert "These data are simulated" in study.second_run_summary


def test_incremental_build_equals_clean_build_on_one_core(study, tmp_path):
    # A subprocess has another hash seed, and workers that no other test has used.
    run_module("dayweave", *build_argv(study.dumps, tmp_path / "clean", "--cores", 1))
    assert list_differing_files(study.root, tmp_path / "clean") == []


def test_every_result_file_is_a_declared_output(study):
    header, *rows = call_dayweave(*build_argv(study.dumps, study.root, "--", "--summary")).split(
        "\n"
    )
    assert header.startswith("output_file\t")
    declared = {Path(row.partition("\t")[0]) for row in rows}
    written = set(map(Path, read_visible_files(study.root)))
    # The numbers of figures and of data scripts depend on the data.
    directories = {Path("report/figures"), Path("report/data")}
    undeclared = [path for path in written - declared if path.parent not in directories]
    assert undeclared == []


def test_provenance_records_checksums_and_settings_but_no_path(study):
    text = (study.root / "provenance.json").read_text()
    provenance = json.loads(text)
    checksum = hashlib.sha256((study.dumps / "injection.jsonl").read_bytes()).hexdigest()
    assert {"file": "injection.jsonl", "format": "v1.1", "sha256": checksum} in provenance["inputs"]
    assert provenance["settings"]["layout"]["iterations"] == 60
    assert str(study.root.parent) not in text
