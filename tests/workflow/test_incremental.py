"""Which jobs run after each kind of change."""

import os
import shutil

import pytest
from snakemake.persistence import PersistenceBase

import dayweave
from dayweave import UserError
from dayweave.pipeline.runner import run_workflow
from tests.support.commands import CHECKOUT, count_jobs, run_module
from tests.support.files import encode_json_lines, read_visible_files, write_files
from tests.support.json_records import build_v1_post, build_v2_post
from tests.support.posts import NOON, Post
from tests.support.studies import run_targets

DAILY_RULES = ("day", "graph", "partition", "layout", "picture")
AGGREGATE_JOBS = {"index": 1, "provenance": 1, "audit": 1, "metrics_table": 1}
TARGETS = ("metrics", "pictures")


def build_table(*days, first_lines=""):
    rows = [
        f"{node},{node // 3},2020-09-{day}T10:00:00Z\n" for day in days for node in range(1, day)
    ]
    return "source,target,time\n" + first_lines + "".join(rows)


def build_expected_jobs(day_count, dump_count=1):
    counts = AGGREGATE_JOBS | dict.fromkeys(DAILY_RULES, day_count) | {"split": dump_count}
    return {rule: count for rule, count in counts.items() if count}


class Study:
    def __init__(self, directory, files):
        self.directory = directory
        self.dumps, self.root = write_files(directory / "my dumps", files), directory / "results"

    def write(self, name, content):
        (self.dumps / name).write_text(content)

    def run(self, targets=TARGETS, root=None, iterations=20, **settings):
        settings |= {"layout.iterations": iterations, "picture.size": 256}
        return run_targets(self.dumps, root or self.root, *targets, cores=2, **settings).jobs

    def run_snakemake(self, iterations=20):
        """Run the checkout's Snakefile, whose `.snakemake` is outside the results directory."""
        shutil.copy(CHECKOUT / "config.yaml", self.directory)
        config = "dumps=my dumps", f"layout={{iterations: {iterations}}}", "picture={size: 256}"
        argv = "-s", CHECKOUT / "Snakefile", *TARGETS, "--cores", 2, "--config", *config
        return count_jobs(run_module("snakemake", *argv, cwd=self.directory).stderr)

    def assert_equals_clean_run(self, **options):
        self.run(root=self.directory / "clean", **options)
        assert read_visible_files(self.root) == read_visible_files(self.directory / "clean")


def test_changed_dumps_rebuild_only_their_days(tmp_path):
    study = Study(tmp_path, {"a {1} #ñ.csv": build_table(11, 12, 13), "b.csv": build_table(14, 15)})
    assert study.run() == build_expected_jobs(5, dump_count=2)
    assert study.run() == {}

    study.write("c.csv", build_table(16, first_lines="90,1,2020-09-15\n"))
    assert study.run() == build_expected_jobs(2)

    # A new first line changes the number of every other line in the file.
    study.write("a {1} #ñ.csv", build_table(11, 12, 13, first_lines="91,1,2020-09-12\n"))
    assert study.run() == build_expected_jobs(1)

    # The file is replaced by one of the same size and modification time.
    stat = (study.dumps / "c.csv").stat()
    study.write("c.csv", build_table(16, first_lines="92,1,2020-09-15\n"))
    os.utime(study.dumps / "c.csv", ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert study.run() == build_expected_jobs(1)

    notes = study.root / "days" / "2020-09-14" / "my notes.txt"
    notes.write_text("mine")
    (study.dumps / "b.csv").unlink()
    assert study.run(prune_missing_days=True) == build_expected_jobs(1, dump_count=0)
    assert list(notes.parent.iterdir()) == [notes]
    assert study.run() == {}
    notes.unlink()
    study.assert_equals_clean_run()


def test_snakemake_interface_is_incremental_and_alternates_with_the_command(tmp_path):
    study = Study(tmp_path, {"a.csv": build_table(11, 12)})
    assert study.run_snakemake() == build_expected_jobs(2)
    study.write("b.csv", build_table(13))
    assert study.run_snakemake() == build_expected_jobs(1)
    # The checkout's metadata still says that the layouts have 20 iterations.
    study.run(iterations=30)
    study.run_snakemake()
    study.assert_equals_clean_run()


def test_setting_reruns_only_the_stages_that_depend_on_it(tmp_path):
    study = Study(tmp_path, {"a.csv": build_table(11, 12)})
    study.run()
    assert study.run(iterations=30) == {"layout": 2, "picture": 2, "provenance": 1}
    jobs = study.run(iterations=30, **{"picture.colour_by": "hashtag"})
    assert jobs == {"picture": 2, "provenance": 1}
    assert study.run() == {"layout": 2, "picture": 2, "provenance": 1}
    study.assert_equals_clean_run()


def test_targets_build_only_their_own_days(tmp_path):
    study = Study(tmp_path, {"a.csv": build_table(11)})
    common = {"split", "index", "provenance", "day", "audit"}
    assert set(study.run(["cascades"])) == common | {
        f"cascades_{step}" for step in ("day", "train", "study")
    }
    assert set(study.run(["metrics"])) == {"graph", "metrics_table"}
    assert set(study.run(["pictures"])) == {"partition", "layout", "picture"}


def test_changed_setting_is_applied_after_snakemake_metadata_is_lost(tmp_path):
    study = Study(tmp_path, {"a.csv": build_table(11, 12)})
    study.run()
    shutil.rmtree(study.root / ".snakemake")
    study.run(["metrics"], iterations=30)
    study.run(iterations=30)
    assert study.run(iterations=30) == {}
    study.assert_equals_clean_run(iterations=30)


def test_facts_from_other_dumps_rebuild_only_their_days(tmp_path):
    posts = (
        build_v1_post(Post(n, 10, NOON + 86_400 * (n // 2), mentions=(n,))) for n in range(2, 8)
    )
    files = {
        "a.csv": build_table(11, 12, first_lines="@Ann,1,2020-09-11\n"),
        "b.jsonl": encode_json_lines(*posts),
    }
    study = Study(tmp_path, files)
    study.run()
    study.write("profiles.csv", "account,handle\n5,ann\n6,bob\n")
    assert study.run() == build_expected_jobs(1)
    study.write("deletions.jsonl", encode_json_lines({"delete": {"status": {"id_str": "2"}}}))
    assert study.run() == build_expected_jobs(1)
    edit = build_v2_post(Post(9, 10, NOON + 86_400 * 4)) | {"edit_history_tweet_ids": ["6", "9"]}
    study.write("edits.jsonl", encode_json_lines({"data": [edit]}))
    assert study.run() == build_expected_jobs(2)
    study.assert_equals_clean_run()


@pytest.mark.parametrize("timestamp", [1e9, 4e9], ids=["past", "future"])
def test_stale_results_are_rebuilt_after_a_copy_equalizes_modification_times(tmp_path, timestamp):
    study = Study(tmp_path, {"a.csv": build_table(11, 12)})
    study.run()
    study.write("a.csv", build_table(11, 12, first_lines="91,1,2020-09-12\n"))
    study.run(["pictures"])  # metrics.csv is now stale
    for path in study.root.rglob("*"):
        os.utime(path, (timestamp, timestamp))
    assert study.run() == {"metrics_table": 1}
    study.assert_equals_clean_run()


@pytest.mark.parametrize("damage", ["absent", "empty"])
def test_missing_dumps_stop_the_run_and_lose_nothing(tmp_path, damage):
    files = {f"{day}.csv": build_table(day) for day in (11, 12, 13, 14, 16)}
    study = Study(tmp_path, files)
    study.run(["metrics"])
    expected = read_visible_files(study.root)
    for name in ("11.csv", "12.csv", "13.csv", "16.csv"):
        study.write(name, "")
        if damage == "absent":
            (study.dumps / name).unlink()
    with pytest.raises(UserError, match=r"4 days .*2020-09-11 to 2020-09-13, 2020-09-16.*prune_"):
        study.run(["metrics"])
    assert read_visible_files(study.root) == expected
    write_files(study.dumps, files)
    assert "day" not in study.run(["metrics"])
    assert read_visible_files(study.root) == expected


def test_renamed_or_edited_dump_and_new_timezone_need_no_pruning(tmp_path):
    study = Study(tmp_path, {"a.csv": build_table(11, 12, 13)})
    study.run(["metrics"])
    (study.dumps / "a.csv").rename(study.dumps / "b.csv")
    study.run(["metrics"])
    study.write("b.csv", build_table(11, 12, 13).replace("09-13", "09-12"))
    study.run(["metrics"], timezone="Pacific/Kiritimati")
    assert [path.name for path in sorted(study.root.glob("days/*"))] == ["2020-09-12", "2020-09-13"]


def test_day_that_loses_one_of_its_dumps_is_reported(tmp_path):
    study = Study(
        tmp_path, {"a.csv": build_table(11), "b.csv": "source,target,time\n8,9,2020-09-11"}
    )
    study.run(["metrics"])
    (study.dumps / "b.csv").unlink()
    study.run(["metrics"])
    log = (study.root / ".dayweave" / "logs" / "progress.log").read_text()
    assert "Fewer records than before on 2020-09-11" in log


def test_completed_target_is_planned_again_only_on_request_or_after_a_change(tmp_path):
    def run(*options):
        config = {"dumps": str(study.dumps), "results": str(study.root)}
        jobs = run_workflow(config, ["metrics"], ["--cores", "1", *options]).finished_jobs
        log = max(study.root.glob(".snakemake/log/*")).read_text()
        return dict(jobs), "Updating checkpoint dependencies" in log

    study = Study(tmp_path, {"a.csv": build_table(11)})
    run("--until", "index")
    assert run()[0]["graph"] == 1
    assert run() == ({}, False)
    assert run("--forcerun", "metrics_table") == ({"metrics_table": 1}, True)
    assert run() == ({}, True)
    (study.root / "days" / "2020-09-11" / "paths.csv").unlink()
    assert run() == ({"graph": 1, "metrics_table": 1}, True)


def test_job_killed_before_its_metadata_is_written_runs_again(tmp_path, monkeypatch):
    """Otherwise the old metadata would pass layouts of 30 iterations as those of 20."""
    study = Study(tmp_path, {"a.csv": build_table(11)})
    study.run()
    finish_job = PersistenceBase.finished

    async def skip_layout_metadata(persistence, job):
        if job.rule.name != "layout":
            await finish_job(persistence, job)

    with monkeypatch.context() as patch:
        patch.setattr(PersistenceBase, "finished", skip_layout_metadata)
        study.run(iterations=30)
    assert study.run()["layout"] == 1
    study.assert_equals_clean_run()


def test_new_pair_rebuilds_only_the_days_that_use_its_handle(tmp_path):
    study = Study(
        tmp_path, {"a.csv": build_table(11, 12, 13, first_lines="@User_7,1,2020-09-12\n")}
    )
    study.run()
    study.write("b.jsonl", encode_json_lines(build_v1_post(Post(1, 7, NOON + 10**6))))
    assert study.run() == build_expected_jobs(2)  # 12 September, and the new post's day
    study.write("c.jsonl", encode_json_lines(build_v1_post(Post(2, 7, NOON + 10**7))))
    assert study.run() == build_expected_jobs(1)
    study.assert_equals_clean_run()

    # On 11 September no record has this account's handle.
    study.run(**{"graph.leave_out": "@user_7"})
    study_results = dayweave.open(study.root)
    assert set(study_results.graph("2020-09-11").vs["name"]) == set(map(str, range(11))) - {"7"}
