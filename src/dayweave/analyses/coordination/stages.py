"""The stage of `coordination` across days, with all of its file input and output."""

import polars as pl

from dayweave.analyses.coordination import tables
from dayweave.analyses.coordination.daily import read_retweets
from dayweave.analyses.coordination.detection import PAIR_COLUMNS, detect_coordination
from dayweave.analyses.coordination.settings import TRACES, CoordinationSettings
from dayweave.analyses.coordination.status import CoordinationStatus
from dayweave.analyses.coordination.traces import ActionCounts
from dayweave.analyses.outputs import write_skipped_results
from dayweave.core.io import (
    read_json,
    read_parquet,
    scan_parquet,
    write_csv,
    write_json,
)
from dayweave.core.paths import StagePaths
from dayweave.graphs.handles import append_handles, list_columns_with_handles
from dayweave.graphs.pooled import read_profiles

TRACE_COLUMNS = ("trace", "window_seconds", "actions", "accounts", "pairs", "skip_reason")
HEADERS = {
    "traces": TRACE_COLUMNS,
    "pairs": list_columns_with_handles(PAIR_COLUMNS),
    "groups": list_columns_with_handles(("group", "account")),
    "summary": tables.SUMMARY_COLUMNS,
    "posts": list_columns_with_handles(tables.POST_COLUMNS),
    "daily": tables.DAY_COLUMNS,
    "amplified": tables.AMPLIFIED_COLUMNS,
}
REQUIRED_DATA = {
    "reshare": "retweets with their originals' ids or text",
    "url": "original posts with URLs",
    "text": "original posts with a sentence of text",
    "hashtags": "original posts with hashtags other than the search term",
}
NO_CLOCK_TIMES_REASON = "the posts have dates without clock times, or times that are rounded"
SIGNIFICANT_DIGITS = 4


def write_groups(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    coordination: CoordinationSettings,
    timezone: str,
    seed: int,
) -> None:
    """Test the actions of all days, and write the significant pairs and their groups."""
    days = inputs.days
    counts = {day: read_json(files.action_counts, ActionCounts) for day, files in days.items()}
    post_counts = {day: day_counts.posts for day, day_counts in counts.items()}
    untimed_count = sum(day_counts.posts_without_clock_time for day_counts in counts.values())
    detection = (
        detect_coordination(scan_parquet(inputs.actions), coordination, seed) if days else None
    )
    if detection is None:
        if untimed_count > sum(post_counts.values()) / 2:
            skip_reason = NO_CLOCK_TIMES_REASON
        else:
            required_data = ", or ".join(REQUIRED_DATA[trace] for trace in coordination.traces)
            skip_reason = f"it needs {required_data}"
        write_skipped_results(outputs, skip_reason, HEADERS)
        return

    posts = _read_evidence_posts(detection.evidence, days, timezone)
    day_table = tables.build_day_table(posts, post_counts)
    camps = read_parquet(inputs.camps, ["account", "camp"])
    summary = tables.build_summary_table(detection.members, detection.pairs, day_table, camps)
    write_csv(outputs.traces, _add_skipped_traces(detection.traces, coordination))
    profiles = read_profiles(inputs)
    write_csv(outputs.pairs, append_handles(_round_floats(detection.pairs), profiles))
    write_csv(outputs.groups, append_handles(detection.members, profiles))
    write_csv(outputs.summary, _round_floats(summary))
    write_csv(outputs.posts, append_handles(posts.select(tables.POST_COLUMNS), profiles))
    write_csv(outputs.daily, day_table)
    write_csv(outputs.amplified, tables.build_amplified_table(posts))
    write_json(outputs.status, CoordinationStatus(posts_without_clock_time=untimed_count))


def _read_evidence_posts(
    evidence: pl.DataFrame, days: dict[str, StagePaths], timezone: str
) -> pl.DataFrame:
    """Return the posts of the actions `evidence`, with their content and any retweet's `target`."""
    local_time = pl.from_epoch("second").dt.replace_time_zone("UTC").dt.convert_time_zone(timezone)
    evidence = (
        evidence.group_by("group", "account", "second", "row")
        .agg(traces=pl.col("trace").unique().sort().str.join(" "))
        .with_columns(
            day=local_time.dt.date().cast(pl.String),
            time=local_time.dt.to_string("%Y-%m-%dT%H:%M:%S%:z"),
        )
    )
    post_tables = []
    for day in evidence["day"].unique().sort().to_list() or list(days)[:1]:
        posts = read_parquet(days[day].posts, ["post", "root", "urls", "hashtags"])
        day_posts = evidence.filter(day=day).join(posts.with_row_index("row"), on="row")
        post_tables.append(day_posts.join(read_retweets(days[day]), on="row", how="left"))
    return pl.concat(post_tables).sort("day", "group", "row")


def _add_skipped_traces(tested: pl.DataFrame, settings: CoordinationSettings) -> pl.DataFrame:
    """Return a row for every trace: that in `tested`, or one with a `skip_reason`."""
    skip_reasons = [
        None
        if trace in tested["trace"]
        else f"the dumps have no {REQUIRED_DATA[trace]}"
        if trace in settings.traces
        else "it is not in coordination.traces"
        for trace in TRACES
    ]
    table = pl.DataFrame({"trace": TRACES, "skip_reason": pl.Series(skip_reasons, dtype=pl.String)})
    return table.join(tested, on="trace", how="left", maintain_order="left").select(TRACE_COLUMNS)


def _round_floats(table: pl.DataFrame) -> pl.DataFrame:
    """Round through text, since `round_sig_figs` is inexact for p-values like 1e-30."""
    return table.with_columns(
        pl.Series(
            column.name,
            [value and float(f"{value:.{SIGNIFICANT_DIGITS}g}") for value in column],
            pl.Float64,
        )
        for column in table.select(pl.col(pl.Float64))
    )
