"""What all analyses share: status files, the tables of a skipped analysis, and light imports."""

import json
import subprocess
import sys

import polars as pl
import pytest

from dayweave.analyses.cascades.status import CascadeStatus
from dayweave.analyses.cnn.status import TrainingStatus
from dayweave.analyses.communities.status import CommunityStatus
from dayweave.analyses.events.status import EventStatus
from dayweave.analyses.influence.status import InfluenceStatus
from dayweave.analyses.links.status import LinkStatus, PaperStatus, RankerSummary
from dayweave.analyses.ties.status import TieStatus
from dayweave.analyses.topics.status import TopicStatus, TrainingSummary
from dayweave.core.io import encode_json, read_csv, read_json
from dayweave.core.status import Status

STATUS_TYPES = {
    "cascades/status.json": CascadeStatus,
    "cnn/status.json": TrainingStatus,
    "communities/status.json": CommunityStatus,
    ".dayweave/events.json": EventStatus,
    "influence/status.json": InfluenceStatus,
    "links/status.json": LinkStatus,
    "links/paper.json": PaperStatus,
    "ties/status.json": TieStatus,
    "topics/status.json": TopicStatus,
    "topics/training.json": TrainingSummary,
}
SKIPPABLE_ANALYSES = ("cascades", "communities", "influence", "links", "ties", "topics")


def read_column_names(path):
    table = read_csv(path) if path.suffix == ".csv" else pl.read_parquet(path)
    return table.columns


def test_released_status_files_keep_every_key_and_value(released_study):
    for name, status_type in (STATUS_TYPES | {"links/training.json": RankerSummary}).items():
        path = released_study / "results" / name
        actual = json.loads(encode_json(read_json(path, status_type)))
        assert actual.items() >= read_json(path).items(), name


@pytest.mark.parametrize("status_type", STATUS_TYPES.values())
def test_status_with_only_skip_reason_is_decoded(tmp_path, status_type):
    path = tmp_path / "status.json"
    path.write_text('{"skipped": "it needs days"}')
    assert issubclass(status_type, Status)
    assert read_json(path, status_type).skip_reason == "it needs days"


def test_tables_of_skipped_analyses_have_released_columns(run_study, released_study):
    root = run_study("author,time,text\nann,2020-01-01,hello\n", *SKIPPABLE_ANALYSES).root
    released_root = released_study / "results"
    expected = {}
    for analysis in SKIPPABLE_ANALYSES:
        assert read_json(root / analysis / "status.json", Status).skip_reason, analysis
        for path in (released_root / analysis).iterdir():
            if path.suffix in (".csv", ".parquet"):
                names = [name for name in read_column_names(path) if not name.startswith("topic_")]
                expected[path.relative_to(released_root)] = names
    actual = {path: read_column_names(root / path)[: len(expected[path])] for path in expected}
    assert actual == expected  # later columns, such as handles, may follow


def test_stages_of_main_process_import_no_slow_library():
    modules = (
        *("cascades.stages", "events.stages", "influence.stages", "links.stages"),
        *("ties.daily", "topics.stages"),
    )
    imports = "".join(f"import dayweave.analyses.{module}\n" for module in modules)
    argv = [sys.executable, "-c", f"{imports}import sys\nprint(*sys.modules)"]
    imported_modules = subprocess.run(argv, capture_output=True, text=True, check=True).stdout
    slow_libraries = {"emcee", "igraph", "matplotlib", "sklearn", "torch"}
    assert slow_libraries & set(imported_modules.split()) == set()
