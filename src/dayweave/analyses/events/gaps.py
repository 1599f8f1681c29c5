"""Find the gaps in a table of days, and its lasting changes of collection."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.analyses.events.composition import find_composition_changes
from dayweave.analyses.events.findings import COLLECTION_CHANGE_NOTE, Finding, format_day
from dayweave.analyses.events.outages import find_outages, find_skipped_hours
from dayweave.core.kinds import KIND_COLUMNS
from dayweave.core.types import BoolArray, IntArray
from dayweave.days.stubs import STUB_NOTE, find_stub_days

HOUR_COLUMNS = [f"h{hour:02}" for hour in range(24)]
MAX_ITEMIZED_GAP_DAYS = 31  # up to this many consecutive missing days get one row each


class Coverage(NamedTuple):
    """How completely a study's days were collected."""

    findings: list[Finding]
    is_complete: BoolArray
    is_stub: BoolArray
    change_days: list[int]  # the first day after each lasting change of collection


def assess_coverage(table: pl.DataFrame, days: IntArray, timezone: str) -> Coverage:
    """Return the coverage of `table`, whose rows are the `days` since 1970.

    HOUR_COLUMNS, in `timezone`, and the KIND_COLUMNS are used if `table` has them.
    """
    findings = list(_find_missing_days(days))
    is_complete = np.ones(len(days), bool)
    is_stub = np.zeros(len(days), bool)
    change_days = []

    def add_gap(index: int, metric: str, value: float, expected: float | None, note: str) -> None:
        date = format_day(days[index])
        findings.append(Finding(date, "gap", metric, value, expected, until=date, note=note))
        is_complete[index] = False

    if set(HOUR_COLUMNS) <= set(table.columns):
        hourly_counts = table.select(HOUR_COLUMNS).to_numpy()
        is_stub = find_stub_days(hourly_counts)
        for index in np.flatnonzero(is_stub).tolist():
            add_gap(index, "posts", int(hourly_counts[index].sum()), None, STUB_NOTE)
        indices = np.flatnonzero(~is_stub)
        is_skipped = find_skipped_hours(days[indices], timezone)
        for outage in find_outages(days[indices], hourly_counts[indices], is_skipped):
            note = "far fewer posts than nearby days"
            if outage.hour_ranges:
                ranges = (f"{start:02}:00 to {stop:02}:00" for start, stop in outage.hour_ranges)
                note = f"next to no posts from {', '.join(ranges)}"
            expected_count = round(outage.expected_post_count)
            add_gap(indices[outage.day_index], "posts", outage.post_count, expected_count, note)

    if set(KIND_COLUMNS.values()) <= set(table.columns):
        metrics = [f"{kind}_share" for kind in KIND_COLUMNS]
        kind_counts = table.select(KIND_COLUMNS.values()).to_numpy()
        changes, dropouts = find_composition_changes(days, kind_counts, is_complete)
        note = COLLECTION_CHANGE_NOTE
        for index, kind_index, fraction, baseline in dropouts:
            add_gap(index, metrics[kind_index], fraction, baseline, note)
        for index, kind_index, fraction, baseline in changes:
            change_days.append(int(days[index]))
            date = format_day(days[index])
            findings.append(
                Finding(date, "shift", metrics[kind_index], fraction, baseline, note=note)
            )
    return Coverage(findings, is_complete, is_stub, change_days)


def _find_missing_days(days: IntArray) -> Iterator[Finding]:
    """Yield a gap per date missing from `days`, or one per run beyond MAX_ITEMIZED_GAP_DAYS."""
    for previous_day, next_day in pairwise(days):
        missing_days = range(previous_day + 1, next_day)
        if len(missing_days) > MAX_ITEMIZED_GAP_DAYS:
            runs = [(missing_days[0], missing_days[-1])]
        else:
            runs = [(day, day) for day in missing_days]
        for first_day, last_day in runs:
            first_date = format_day(first_day)
            last_date = format_day(last_day)
            yield Finding(first_date, "gap", "posts", 0, None, until=last_date, note="no posts")
