"""A new analysis needs one package and one rule file, as docs/architecture.md shows."""

import os
import shutil

from tests.support.commands import CHECKOUT, run_module
from tests.support.files import read_rows, write_files

PACKAGE = "src/dayweave/analyses/volume"
FILES = {
    f"{PACKAGE}/__init__.py": """
from pathlib import Path

from dayweave.core.paths import PathGroup
from dayweave.core.settings import SettingsSection
from dayweave.core.targets import Analysis

class VolumeSettings(SettingsSection):
    min_days: int = 1

class VolumePaths(PathGroup):
    status = Path("volume/status.json")
    table = Path("volume/days.csv")

ANALYSIS = Analysis(
    name="volume",
    settings=VolumeSettings,
    paths=VolumePaths,
    position=25,
    skip_messages={"status": "Volume was not counted"},
    exported_tables={"table": "day posts"},
)
""",
    f"{PACKAGE}/stages.py": """
import polars as pl

from dayweave.analyses.outputs import write_skipped_results
from dayweave.core.io import read_parquet, write_csv, write_json
from dayweave.core.status import Status

def count_posts(inputs, outputs, *, min_days):
    if len(inputs.days) < min_days:
        return write_skipped_results(outputs, f"it needs {min_days} days", {"table": ["day"]})
    rows = [(day, len(read_parquet(files.posts)), "x") for day, files in inputs.days.items()]
    write_csv(outputs.table, pl.DataFrame(rows, ["day", "posts", "private"], orient="row"))
    write_json(outputs.status, Status())
""",
    f"{PACKAGE}/section.py": """
from dayweave.analyses.volume import VolumePaths
from dayweave.core.io import read_csv
from dayweave.presentation.blocks import Section

def build_section(study):
    counts = read_csv(VolumePaths(study.root).table)["posts"]
    return Section("volume", "Volume", f"The busiest day has {counts.cast(int).max()} posts.")
""",
    "workflow/rules/analyses/volume.smk": """
from dayweave.analyses.volume import VolumePaths

rule volume_count:
    input:
        **expand_days(ALL_DAYS, posts=DAY.posts),
    output:
        **get_patterns(VolumePaths).select(),
    log:
        LOGS / "volume_count.log",
    params:
        stage("analyses.volume.stages:count_posts", "counting", settings=["volume.min_days"]),
    run:
        run_stage(params, input, output, log)
""",
    "dump.csv": "source,target,time\n1,2,2020-03-01\n2,3,2020-03-01\n1,3,2020-03-02\n",
}


def test_new_analysis_is_a_target_in_the_report_the_summary_and_the_export(tmp_path):
    for name in ("src", "workflow"):  # with the compiled kernels
        shutil.copytree(CHECKOUT / name, tmp_path / name)
    write_files(tmp_path, FILES)

    def run_dayweave(*argv):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "src")}
        return run_module("dayweave", *argv, cwd=tmp_path, env=environment).stdout

    assert "volume" in run_dayweave("run", "--help")
    summary = run_dayweave("run", "dump.csv", "volume", "--out", "r", "--set", "volume.min_days=3")
    assert "Volume was not counted: it needs 3 days." in summary

    run_dayweave("run", "dump.csv", "--out", "r")
    assert "The busiest day has 2 posts." in (tmp_path / "r/report/volume.html").read_text()
    run_dayweave("export", "r", "--out", "export")
    assert read_rows(tmp_path / "export/volume/days.csv") == [
        {"day": "2020-03-01", "posts": 2},
        {"day": "2020-03-02", "posts": 1},
    ]

    for name in (f"{PACKAGE}/stages.py", "src/dayweave/core/io.py", "workflow/rules/days.smk"):
        path = tmp_path / name
        path.write_text("# A new comment.\n" + path.read_text())
    assert "Nothing to do" in run_dayweave("run", "dump.csv", "--out", "r")

    stages = tmp_path / PACKAGE / "stages.py"
    stages.write_text(stages.read_text().replace('"x"', '"y"'))
    assert "1 job in all" in run_dayweave("run", "dump.csv", "volume", "--out", "r")
