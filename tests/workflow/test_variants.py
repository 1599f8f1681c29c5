"""Variants through the workflow: which jobs run, and what is deleted, opened and exported."""

import json
import re

import polars as pl
import pytest
from scipy.stats import spearmanr

import dayweave
from dayweave import UserError
from dayweave.analyses.variants.section import build_section
from dayweave.config.loader import parse_settings, read_config
from dayweave.presentation.blocks import Figure, ReportData, Table
from dayweave.presentation.charts import build_chart_spec
from tests.support.commands import call_dayweave
from tests.support.files import (
    encode_json_lines,
    list_differing_files,
    read_rows,
    read_visible_files,
    write_files,
)
from tests.support.json_records import build_v1_post
from tests.support.posts import NOON, Post
from tests.support.studies import run_targets

SETTINGS = (
    *("variants.hourly.window=12h", "variants.hourly.rewirings=2", "variants.weekly.window=1w"),
    *("variants.weekly.pictures=true", "picture.size=256", "layout.iterations=5"),
    *("variants.same={}", "variants.weekly.map_pictures=true"),
    "variants.metoo.filter={hashtags: [metoo, meeto], accounts: [7001, 7002, 7003, 7999]}",
    "variants.typo={window: 1w, filter: {hashtags: [climat]}}",
    "variants.spanish={window: 1w, filter: {languages: [es]}}",
    "variants.future.filter.first=2030-01-01",
)


def build_table(*days):
    """Return a dump with posts on `days` of September 2020, whose 14th is a Monday."""
    rows = [
        f"{node},{node // 3},2020-09-{day}T{node:02}:00:00Z\n"
        for day in days
        for node in range(1, day)
    ]
    return "source,target,time\n" + "".join(rows)


def test_only_the_jobs_of_a_changed_variant_or_day_run(tmp_path):
    dumps, root = write_files(tmp_path / "dumps", {"a.csv": build_table(13, 14)}), tmp_path / "r"
    variants = {"hourly": {"window": "1h"}, "weekly": {"window": "1w"}}

    def run(root=root, target="variants"):
        jobs = run_targets(dumps, root, target, variants=variants, **{"camps.rewirings": 4}).jobs
        return {rule: count for rule, count in jobs.items() if rule != "provenance"}

    def get_modification_times():
        paths = root.glob("variants/*/periods/*/pairs.parquet")
        return {f"{path.parts[-4]} {path.parts[-2]}": path.stat().st_mtime_ns for path in paths}

    aggregates = {"variant_camps": 1, "variant_table": 1, "variant_comparison": 1}
    assert run()["variant_period"] == 2 + 2
    assert run() == {}

    variants["late"] = {"window": "2h", "filter": {"first": "2020-09-14"}}
    assert run() == {"variant_period": 1} | aggregates
    variants["late"] = {"window": "3h"}
    assert run() == {"variant_period": 2} | aggregates
    variants["late"] = {"window": "3h", "rewirings": 2}
    assert run() == {"variant_null_models": 2, "variant_table": 1, "variant_comparison": 1}

    write_files(root, {"variants/late/notes.txt": "a user's file"})
    del variants["late"]
    assert run(target="metrics") == {}
    assert [path.name for path in (root / "variants/late").iterdir()] == ["notes.txt"]
    (root / "variants/late/notes.txt").unlink()

    times = get_modification_times()
    write_files(dumps, {"b.csv": build_table(15)})
    jobs = run()
    assert (jobs["split"], jobs["day"], jobs["variant_period"]) == (1, 1, 2)
    rebuilt = {name for name, _ in get_modification_times().items() - times.items()}
    assert rebuilt == {"hourly 2020-09-15", "weekly week-2020-09-14"}

    (root / "variants/weekly/periods/week-2020-09-07/pairs.parquet").write_text("damaged")
    (root / "variants/hourly/metrics.csv").write_text("edited")
    assert run() == {"variant_period": 1} | aggregates | {"variant_table": 2}
    run(tmp_path / "clean")
    assert list_differing_files(root, tmp_path / "clean") == []


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Return the directory of a study of five days with SETTINGS, and its run's summary."""
    directory = tmp_path_factory.mktemp("variants")
    posts = [
        Post(
            1000 * day + index + 1,
            7000 + index,
            NOON + 86400 * day + 3600 * (index - 8),
            hashtags=("metoo" if index % 2 else "climate",),
            mentions=(7000 + index // (2 + day % 3) + 50 * (index == 0),),
        )
        for day in range(5)
        for index in range(10 + 2 * day)
    ]
    records = [build_v1_post(post) | {"lang": None} for post in posts]
    write_files(directory, {"dump": encode_json_lines(*records), "list": ""})
    return directory, run_study_command(directory, "variants")


def run_study_command(directory, target):
    argv = "run", directory / "dump", target, "--out", directory / "results", "--cores", 1
    return call_dayweave(*argv, "--set", *SETTINGS, f"remove={directory / 'list'}")


def test_summary_explains_each_empty_variant(study):
    lines = [line for line in study[1].splitlines() if line.startswith("Variant")]
    assert lines == [
        "Variant future is empty: no day is within its filter's dates; the study runs from "
        "2020-09-14 to 2020-09-18.",
        "Variant hourly: 70 posts in 10 windows.",
        "Variant metoo: 10 posts in 5 windows; no post has the hashtag meeto (nearest: metoo); "
        "1 account of the filter wrote no post.",
        "Variant same: 70 posts in 5 windows.",
        "Variant spanish is empty: the dumps have no languages.",
        "Variant typo is empty: no post has the hashtag climat (nearest: climate).",
        "Variant weekly: 70 posts in 1 window.",
    ]


def test_variant_without_settings_equals_the_main_study(study):
    root = study[0] / "results"
    main = pl.read_csv(root / "metrics.csv")
    assert pl.read_csv(root / "variants/same/metrics.csv").select(main.columns).equals(main)
    for name in ("events.csv", "expected.csv", "timeline.csv"):
        assert (root / "variants/same" / name).read_bytes() == (root / name).read_bytes()


def test_comparison_correlates_daily_means_of_complete_windows(study):
    root = study[0] / "results"
    hours = pl.read_csv(root / "variants/hourly/metrics.csv")
    assert hours["partial"].to_list() == [True, *[False] * 8, True]
    means = hours.filter(~pl.col("partial")).group_by("day").agg(pl.mean("nodes")).sort("day")
    expected = spearmanr(means["nodes"], pl.read_csv(root / "metrics.csv")["nodes"]).statistic
    comparison = pl.read_csv(root / "variants/comparison.csv")
    actual = comparison.filter(variant="hourly", metric="nodes")["correlation"].item()
    assert actual == pytest.approx(expected, abs=1e-4)


def test_open_variant_reads_windows_and_their_graphs(study):
    main = dayweave.open(study[0] / "results")
    hourly = main.open_variant("hourly")
    assert hourly.metrics.columns[0] == "start"
    assert hourly.windows[:2] == ["2020-09-14T00:00:00+00:00", "2020-09-14T12:00:00+00:00"]
    assert [hourly.graph(start).ecount() for start in hourly.windows] == [*hourly.metrics["edges"]]
    assert main.open_variant("same").graph("2020-09-15").isomorphic(main.graph("2020-09-15"))
    with pytest.raises(UserError, match="no window that starts at 2020-09-14T03:00"):
        hourly.graph("2020-09-14T03:00")
    with pytest.raises(UserError, match="needs the window 1d"):
        hourly.table("events")
    with pytest.raises(UserError, match="no variant hourli; did you mean hourly"):
        main.open_variant("hourli")


def test_open_variant_pools_only_the_posts_that_it_keeps(study):
    variant = dayweave.open(study[0] / "results").open_variant("metoo")
    assert variant.read_posts(first="2020-09-17")["author"].tolist() == ["7001", "7003"] * 2
    assert len(variant.read_interactions()) == variant.metrics["interactions"].sum()
    edges = set(variant.build_graph().to_tuple_list(use_vids=False))
    assert edges == {("7001", "7000"), ("7003", "7000"), ("7003", "7001")}


def test_section_overlays_the_variants_and_names_no_account(study):
    settings = parse_settings(read_config(None, SETTINGS))
    section = build_section(ReportData(study[0] / "results", settings, None, None))
    figures = {block.name: block for block in section.blocks if isinstance(block, Figure)}
    spec = build_chart_spec(figures["variants_nodes"].chart, figures["variants_nodes"].data)
    labels = {row["variant"] for row in spec["datasets"]["table"]}
    assert labels == {"main study", "hourly", "metoo", "same", "weekly"}
    assert "variants_null_clustering_hourly" in figures
    assert "700" not in str([block for block in section.blocks if isinstance(block, Table)])
    assert "metoo" not in str(section.methods)


def test_export_has_the_tables_but_no_name_or_filter_value(study, tmp_path):
    root = study[0] / "results"
    assert "metoo is variant_3" in call_dayweave("export", root, "--out", tmp_path / "export")
    files = read_visible_files(tmp_path / "export")
    for name, number in (("hourly", 2), ("metoo", 3)):
        expected = (root / "variants" / name / "metrics.csv").read_bytes()
        assert files[f"variants/variant_{number}/metrics.csv"] == expected
    assert re.findall(r"metoo|meeto|climat|spanish|(?<![\w.])7\d{3}\b|2030-", str(files)) == []
    comparison = read_rows(tmp_path / "export/variants/comparison.csv")
    assert len({row["variant"] for row in comparison}) == 7
    settings = json.loads(files["provenance.json"])["settings"]["variants"]
    assert settings["variant_3"]["filter_keys"] == ["hashtags", "accounts"]


def test_removal_list_reaches_every_variant(study):
    directory, root = study[0], study[0] / "results"

    def list_files_with_account():
        paths = root.glob("variants/**/*.parquet")
        return [path for path in paths if "'7005'" in str(pl.read_parquet(path).rows())]

    assert list_files_with_account()
    pictures = sorted(path.name for path in root.glob("variants/weekly/periods/*/*.png"))
    assert pictures == ["map_00.png", "picture_00.png"]
    (directory / "list").write_text("7005\n")
    with pytest.raises(UserError, match="run the target variants again"):
        dayweave.open(root).open_variant("hourly").graph("2020-09-14")
    assert "add the target variants" in run_study_command(directory, "metrics")
    assert [path for path in root.glob("variants/**") if path.is_file()] == []
    run_study_command(directory, "variants")
    assert list_files_with_account() == []


@pytest.fixture(scope="module")
def date_only_root(tmp_path_factory):
    """Return the results of three days of dates and ids, whose handles only a table gives."""
    directory = tmp_path_factory.mktemp("date_only")
    rows = [f"{node},{node // 3},2020-09-{day}\n" for day in (14, 15, 16) for node in range(4, day)]
    files = {"a.csv": "source,target,time\n" + "".join(rows), "p.csv": "account,handle\n4,Ana\n"}
    variants = {
        "hourly": {"window": "12h", "filter": {"accounts": ["@ana"]}},
        "without": {"graph": {"leave_out": ["ana"]}, "filter": {"first": "2020-09-16"}},
    }
    dumps = write_files(directory / "dumps", files)
    return run_targets(
        dumps, directory / "r", "variants", variants=variants, timezone="Asia/Tokyo"
    ).root


def test_profiles_table_resolves_the_handles_of_a_variant(date_only_root):
    study = dayweave.open(date_only_root)
    assert study.open_variant("hourly").metrics["posts"].sum() == 3
    assert study.open_variant("hourly").read_posts()["author"].tolist() == ["4"] * 3
    without = study.open_variant("without")
    assert without.metrics["interactions"].tolist() == [12 - 1 - 3]
    assert without.timeline["post_count"].tolist() == [12 - 1]
    assert "4" not in without.build_graph().vs["name"]


def test_hours_of_dates_without_clock_times_are_partial(date_only_root):
    table = pl.read_csv(date_only_root / "variants/hourly/metrics.csv")
    assert table.select("partial", "coverage").rows() == [(True, 0)] * 6
    (note,) = json.loads((date_only_root / "variants/hourly/status.json").read_text())["notes"]
    assert note.startswith("the posts of 3 days have no clock times")
    assert not pl.read_csv(date_only_root / "variants/without/metrics.csv")["partial"].any()


def test_variant_with_too_few_days_does_not_test_top_days(date_only_root):
    findings = pl.read_csv(date_only_root / "variants/findings.csv")
    rows = findings.filter(finding="top_day", variant="without").select("day", "holds").rows()
    assert rows == [("2020-09-16", None)]


def test_stub_day_is_no_case_of_the_comparison(run_study):
    dump = build_table(20, 21, 22, 23, 24) + "1,2,2020-09-25T00:10:00Z\n"
    root = run_study(dump, "variants", variants={"same": {}}, camps={"rewirings": 4}).root
    assert len(read_rows(root / "metrics.csv")) == 6
    assert pl.read_csv(root / "variants/comparison.csv").filter(metric="posts")["cases"][0] == 5
