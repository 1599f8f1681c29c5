"""Combine a variant's periods into its `metrics.csv` and its status."""

from collections.abc import Mapping, Sequence

import polars as pl

from dayweave.analyses.variants.coverage import (
    MIN_COMPLETE_COVERAGE,
    compute_coverage,
    lacks_clock_times,
    read_time_span,
)
from dayweave.analyses.variants.period_stages import WINDOW_SCHEMA
from dayweave.analyses.variants.periods import divide_into_periods, get_window_seconds
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.analyses.variants.status import PeriodWindows, VariantStatus
from dayweave.analyses.variants.unmatched import describe_unmatched_items
from dayweave.core.io import read_csv, read_json, read_parquet, write_csv, write_json
from dayweave.core.paths import StagePaths
from dayweave.metrics.stages import DIGITS
from dayweave.presentation.formatting import format_count


def write_variant_table(
    inputs: StagePaths, outputs: StagePaths, *, variant: VariantSettings, timezone: str
) -> None:
    """Write a row for each window. `inputs.posts` are those of all days of the main study."""
    days = [path.parent.name for path in inputs.posts]
    periods = divide_into_periods(days, variant)
    tables = [WINDOW_SCHEMA.to_frame()]
    unmatched_items = {key: list(items) for key, items in variant.filter.get_lists().items()}
    for path in inputs.windows:
        windows: PeriodWindows = read_json(path, PeriodWindows)
        tables.append(pl.DataFrame(windows.rows, WINDOW_SCHEMA))
        for key, matches in windows.matched_items.items():
            unmatched_items[key] = [item for item in unmatched_items[key] if item not in matches]
    table = pl.concat(tables, rechunk=True)

    span = read_time_span(inputs.posts) if days else (0, 0)
    date_only_days = [
        day
        for day, path in zip(days, inputs.posts, strict=True)
        if get_window_seconds(variant.window) and day in periods
        if lacks_clock_times(path, timezone)
    ]
    covered_periods = periods | dict.fromkeys(date_only_days, ())
    coverage = pl.Series(compute_coverage(covered_periods, variant.window, span, timezone))
    mixing = read_csv(inputs.camp_daily).drop("day", "interactions").cast(pl.Float64)
    table = table.select(
        "start",
        "day",
        (coverage < MIN_COMPLETE_COVERAGE).alias("partial"),
        coverage.round(DIGITS).alias("coverage"),
        pl.exclude("start", "day"),
    ).hstack(mixing)
    if inputs.null_models:
        table = table.hstack(read_parquet(inputs.null_models).select(pl.all().round(DIGITS)))
    write_csv(outputs.table, table)

    unmatched_items = {key: items for key, items in unmatched_items.items() if items}
    notes = describe_unmatched_items(unmatched_items, inputs.posts) if periods else []
    skip_reason = _find_skip_reason(table, days, periods, notes)
    if date_only_days:
        notes.append(
            f"the posts of {format_count(len(date_only_days), 'day')} have no clock times, so they "
            "are all in the first window of their day, and its windows are marked partial"
        )
    status = VariantStatus(
        skip_reason,
        window_count=len(table),
        post_count=int(table["posts"].sum()),
        has_camps=None if skip_reason else not read_parquet(inputs.camp_members).is_empty(),
        notes=[] if skip_reason else notes,
    )
    write_json(outputs.variant_status, status)


def _find_skip_reason(
    table: pl.DataFrame, days: Sequence[str], periods: Mapping[str, list[str]], notes: list[str]
) -> str | None:
    """Return why the variant with the metrics `table` has no interactions, if it has none."""
    if not days:
        return "the study has no days"
    if not periods:
        return f"no day is within its filter's dates; the study runs from {days[0]} to {days[-1]}"
    if not table["posts"].sum():
        return "; ".join(notes) or "no post meets all its conditions at once"
    if not table["interactions"].sum():
        return "; ".join([*notes, "its settings keep no interaction"])
    return None
