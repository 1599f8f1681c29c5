"""Write a study's timeline, its findings with their drivers, and its date comparisons."""

import polars as pl

from dayweave.analyses.events.baselines import MIN_COMPARABLE_DAYS
from dayweave.analyses.events.comparison import compare_periods
from dayweave.analyses.events.day_files import DayFiles
from dayweave.analyses.events.detection import EventDetector
from dayweave.analyses.events.drivers import add_driver_columns
from dayweave.analyses.events.groups import add_group_columns
from dayweave.analyses.events.settings import EventSettings
from dayweave.analyses.events.signals import SIGNAL_WEIGHTS
from dayweave.analyses.events.status import EventStatus
from dayweave.analyses.events.structure import UNTESTED, build_expected_table
from dayweave.analyses.events.timeline import RankedDays, rank_days
from dayweave.core.io import write_csv, write_json, write_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.settings import GraphSettings
from dayweave.metrics.settings import MetricSettings

SIGNIFICANT_DIGITS = 6
EVENT_COLUMNS = (
    *("day", "kind", "metric", "value", "expected", "low", "high", "rank", "score", "without"),
    *("accounts", "hashtags", "until", "note", "terms", "episode", "group", "without_group"),
)


def write_events(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    events: EventSettings,
    graph: GraphSettings,
    metrics: MetricSettings,
    timezone: str,
) -> None:
    """Write the timeline, findings, expected ranges, comparisons and status.

    `events` configures the detection. `graph` and `metrics` configure the measurement of a day
    without its drivers, and `timezone` is that of the hours. Inputs across days are optional.
    """
    files = DayFiles(inputs, graph)
    table = files.read_daily_table()
    detector = EventDetector(table, events, timezone)
    ranking = rank_days(files, detector, events.false_surge_rate, timezone)
    eligible_days = table["day"].filter(detector.is_eligible).to_list()
    findings = detector.build_findings_table(ranking.surges)
    findings = add_driver_columns(findings, eligible_days, files, metrics)
    findings = add_group_columns(findings, files, ranking.counts, metrics, timezone)
    findings = _round_floats(_describe_surges(findings, ranking.table).select(EVENT_COLUMNS))
    groups = findings.group_by("day").agg(pl.col("group").max())
    timeline = ranking.table.join(groups, on="day", how="left", maintain_order="left")

    write_parquet(outputs.ranked_days, timeline)
    write_csv(outputs.timeline, _join_lists(timeline))
    write_parquet(outputs.findings, findings)
    write_csv(outputs.events, _join_lists(findings))
    write_csv(outputs.expected, _round_floats(build_expected_table(detector.tests)))
    write_csv(outputs.comparisons, _round_floats(compare_periods(detector, events.dates)))
    write_json(outputs.status, _build_status(ranking, len(eligible_days)))


def _describe_surges(findings: pl.DataFrame, timeline: pl.DataFrame) -> pl.DataFrame:
    """Give the surges in `findings` their day's story and episode, and the order of `timeline`."""
    story_columns = "accounts", "hashtags"
    stories = timeline.select(
        "day",
        *story_columns,
        "terms",
        "episode",
        until=pl.col("day").max().over("episode"),
        rank=pl.col("rank").rank().over(pl.col("episode").is_null()).cast(pl.UInt32),
    )
    surges = findings.filter(kind="surge").drop(*story_columns, "until", "rank")
    surges = surges.join(stories, on="day").sort("rank", -pl.col("score"), "metric")
    is_event = pl.col("kind") == "event"
    others = findings.filter(pl.col("kind") != "surge")
    return pl.concat([others.filter(is_event), surges, others.filter(~is_event)], how="diagonal")


def _build_status(ranking: RankedDays, eligible_day_count: int) -> EventStatus:
    calendar = ranking.counts.calendar
    complete_day_count = int(calendar.is_baseline.sum())
    skip_reason = None
    if complete_day_count < MIN_COMPARABLE_DAYS:
        skip_reason = f"it needs {MIN_COMPARABLE_DAYS} complete days, and has {complete_day_count}"
    table = ranking.table
    return EventStatus(
        skip_reason,
        tested_day_count=int((table["structure"] != UNTESTED).sum()),
        eligible_day_count=eligible_day_count,
        is_short=bool(calendar.is_short),
        missing_signals=tuple(
            name for name in SIGNAL_WEIGHTS if not table[f"{name}_signal"].count()
        ),
    )


def _join_lists(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.List(pl.String)).list.join(" ").replace("", None))


def _round_floats(table: pl.DataFrame) -> pl.DataFrame:
    return table.with_columns(pl.col(pl.Float64).round_sig_figs(SIGNIFICANT_DIGITS))
