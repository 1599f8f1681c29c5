"""The report's sentences and tables on gaps, and on the comparisons around a date."""

from typing import NamedTuple

import polars as pl

from dayweave.analyses.events.findings import COLLECTION_CHANGE_NOTE
from dayweave.analyses.events.paths import EventPaths
from dayweave.analyses.events.section_structure import Row, format_column
from dayweave.core.io import read_csv
from dayweave.presentation.blocks import DayLink, ReportData, Sentence, Table
from dayweave.presentation.labels import (
    METRIC_NAMES,
    capitalize_first,
    count_days_between,
    format_date,
)


class GapRun(NamedTuple):
    """Consecutive days whose gaps have the same description."""

    first_day: str
    last_day: str
    description: str


def format_gap(row: Row) -> str:
    if row["note"] != COLLECTION_CHANGE_NOTE:
        return row["note"]
    return (
        f"the {METRIC_NAMES[row['metric']]} was {format_column(row, 'value')} "
        f"and not {format_column(row, 'expected')}, {COLLECTION_CHANGE_NOTE}"
    )


def merge_gap_runs(gaps: list[list[Row]]) -> list[GapRun]:
    """Merge the `gaps` on consecutive days that have the same description."""
    runs: list[GapRun] = []
    for row, *_ in gaps:
        description = format_gap(row)
        if (
            runs
            and runs[-1].description == description
            and count_days_between(runs[-1].last_day, row["day"]) == 1
        ):
            runs[-1] = runs[-1]._replace(last_day=row["until"])
        else:
            runs.append(GapRun(row["day"], row["until"], description))
    return runs


def build_gap_sentence(runs: list[GapRun]) -> Sentence:
    day_count = sum(count_days_between(run.first_day, run.last_day) + 1 for run in runs)
    if day_count == 1:
        prefix = "Collection has a gap on "
    else:
        prefix = f"Collection has gaps on {day_count:,} days, the first on "
    return [prefix, DayLink(runs[0].first_day), f" ({runs[0].description})."]


def build_gap_table(runs: list[GapRun]) -> Table:
    rows = [
        [DayLink(first_day), DayLink(last_day) if last_day != first_day else "", description]
        for first_day, last_day, description in runs
    ]
    caption = "These days are never events, and no expectation is built on them."
    return Table("Gaps in collection", ["From", "To", "What is missing"], rows, caption)


def _format_difference(row: Row) -> str:
    """Format the difference, interval and effect size in a `row` of comparisons.csv."""
    if row["difference"] is None:
        return "too few days"
    text = f"{row['difference']:+z.3f} ({row['low']:+z.3f} to {row['high']:+z.3f})"
    if row["effect_size"] is not None:
        text += f", d = {row['effect_size']:z.1f}"
    return text


def build_comparison_table(study: ReportData) -> Table:
    numeric_columns = pl.col("before", "after", "difference", "low", "high", "effect_size")
    table = read_csv(EventPaths(study.root).comparisons).with_columns(
        numeric_columns.cast(pl.Float64)
    )
    # The rows alternate between the adjustment for weekday and that for weekday and volume.
    comparisons = table.to_dicts()
    rows = [
        [
            format_date(row["date"]),
            capitalize_first(METRIC_NAMES[row["metric"]]),
            format_column(row, "before"),
            format_column(row, "after"),
            _format_difference(row),
            _format_difference(volume_adjusted_row),
        ]
        for row, volume_adjusted_row in zip(comparisons[::2], comparisons[1::2], strict=True)
    ]
    header = ["Date", "Metric", "Before", "After", "Change", "Change at equal size"]
    caption = (
        "95% intervals allow for weekdays and autocorrelation; d is the change in units of "
        "day-to-day noise."
    )
    return Table("Before and after the named dates", header, rows, caption)
