"""The target `coordination`, from dumps to its tables, its report section and its export."""

import json
from types import SimpleNamespace

import polars as pl

from dayweave.analyses.coordination.section import build_section
from dayweave.analyses.coordination.stages import HEADERS
from dayweave.core.io import read_csv
from dayweave.presentation.anonymization import assign_pseudonyms
from dayweave.presentation.blocks import Figure, ReportData
from dayweave.presentation.charts import write_figure
from dayweave.presentation.settings import ReportSettings
from tests.support.commands import call_dayweave
from tests.support.studies import run_targets

MIDNIGHT = 1_614_643_200  # 2021-03-02 in UTC
HEADER = "source,target,time,kind,root\n"


def build_dump():
    """Return a dump in which five members retweet six posts together, the first across midnight."""
    rows = []
    for root in range(6):
        second = MIDNIGHT - 25 + 7001 * root
        rows += [
            f"member{index},client,{second + 10 * index},retweet,p{root}" for index in range(5)
        ]
        rows += [
            f"fan{root}_{index},client,{second + 200 * index},retweet,p{root}"
            for index in range(1, 41)
        ]
    return HEADER + "\n".join(rows) + "\n"


def read_table(results, name):
    return read_csv(results.root / "coordination" / f"{name}.csv")


def test_simulated_campaigns_are_found_on_each_trace(tmp_path):
    dumps = tmp_path / "dumps"
    call_dayweave("simulate", "--out", dumps, "--days", 2, "--accounts", 600, "--campaigns", 4)
    results = run_targets(dumps, tmp_path / "results", "coordination")
    campaigns = json.loads((dumps / "truth.json").read_text())["campaigns"]
    groups = read_table(results, "groups").join(read_table(results, "summary"), on="group")
    actual = {group["traces"][0]: set(group["account"]) for group in groups.partition_by("group")}
    assert actual == {campaign["trace"]: set(campaign["accounts"]) for campaign in campaigns}
    handles = dict(results.read_day_tables("profiles").select("account", "handle").rows())
    for name, account_column, handle_column in (
        ("groups", "account", "handle"),
        ("posts", "account", "handle"),
        ("pairs", "target", "target_handle"),
    ):
        table = read_table(results, name)
        assert table[handle_column].to_list() == [handles[item] for item in table[account_column]]


def test_group_is_described_across_midnight_and_stays_anonymous(run_study, tmp_path):
    results = run_study(build_dump(), "coordination")
    members = [f"member{index}" for index in range(5)]
    assert read_table(results, "groups").rows() == [("1", name, name) for name in members]
    assert read_table(results, "pairs")["count"].to_list() == ["6"] * 10
    assert read_table(results, "daily").rows() == [
        ("2021-03-01", "1", "3", "3", "1.0"),
        ("2021-03-02", "1", "5", "27", "0.101124"),
    ]
    assert read_table(results, "amplified").row(0) == ("1", "account", "client", "30")
    skip_reasons = dict(read_table(results, "traces").select("trace", "skip_reason").rows())
    assert skip_reasons["reshare"] is None
    assert skip_reasons["url"] == "the dumps have no original posts with URLs"
    evidence = read_table(results, "posts").filter(day="2021-03-02")
    posts = pl.read_parquet(results.root / "days" / "2021-03-02" / "posts.parquet")
    assert posts["author"][evidence["row"].cast(int)].to_list() == evidence["account"].to_list()

    profiles = pl.DataFrame(
        {"account": ["member0", "member1"], "handle": ["large", "small"], "followers": [9000, 90]}
    )
    profiles = assign_pseudonyms(profiles.with_columns(first_day=pl.lit("2021-03-01")))
    settings = SimpleNamespace(report=ReportSettings())
    section = build_section(ReportData(results.root, settings, pl.DataFrame(), profiles))
    assert section.intro.startswith("5 accounts in 1 group acted together more than chance")
    graph, timing = (block for block in section.blocks if isinstance(block, Figure))
    assert graph.data["x2"].count() == 10
    assert timing.data["posts"].sum() == 30
    page_text = json.dumps(
        [write_figure(tmp_path / "figures", figure) for figure in (graph, timing)]
    )
    page_text += repr([block for block in section.blocks if not isinstance(block, Figure)])
    assert "@large" in page_text
    assert not any(name in page_text for name in ("@small", "client", *members))

    call_dayweave("export", results.root, "--out", tmp_path / "export")
    exported = [path.name for path in (tmp_path / "export" / "coordination").iterdir()]
    assert exported == ["traces.csv"]


def test_dates_without_clock_times_are_skipped_with_reason(run_study):
    rows = [f"a{index},b,2021-03-01,retweet,p{root}\n" for index in range(9) for root in range(9)]
    results = run_study(HEADER + "".join(rows), "coordination", timezone="Asia/Tokyo")
    status = json.loads((results.root / "coordination" / "status.json").read_text())
    assert "dates without clock times" in status["skipped"]
    assert read_table(results, "groups").columns == ["group", "account", "handle"]
    assert read_table(results, "groups").is_empty()


def test_study_without_shared_object_has_empty_tables_and_says_so(run_study):
    results = run_study(f"{HEADER}a,b,{MIDNIGHT + 7},retweet,p1\n", "coordination")
    for name in ("pairs", "groups", "summary", "posts", "daily", "amplified"):
        assert read_table(results, name).shape == (0, len(HEADERS[name]))
    section = build_section(ReportData(results.root, None, pl.DataFrame(), pl.DataFrame()))
    assert section.intro == "No accounts acted together more than chance explains."
