"""Decide which of the main study's findings hold in a variant."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import polars as pl

from dayweave.presentation.labels import count_days_between

FINDING_SCHEMA = pl.Schema(
    dict.fromkeys(("finding", "day", "metric", "variant"), pl.String) | {"holds": pl.Boolean}
)
SHIFT_TOLERANCE_DAYS = 3  # the day of a lasting change is itself an estimate
MAX_TOP_DAYS = 10
DAYS_PER_TOP_DAY = 6  # so that a short study's top days are few of its days
RANK_TOLERANCE_FACTOR = 2


class EventTables(NamedTuple):
    """The results of `events` for the main study or a variant, with all cells as text."""

    events: pl.DataFrame
    expected: pl.DataFrame
    timeline: pl.DataFrame


class Findings(NamedTuple):
    days: list[str]  # sorted
    tables: EventTables | None  # None without daily windows
    has_camps: bool | None


def check_findings(name: str, variant: Findings, main: Findings) -> pl.DataFrame:
    """Return a row of FINDING_SCHEMA for each finding of `main`, in the variant `name`.

    `holds` is null where the variant cannot test the finding.
    """
    assert main.tables is not None
    camps_hold = None if variant.has_camps is None else variant.has_camps == main.has_camps
    rows: list[tuple[object, ...]] = [
        ("camps" if main.has_camps else "no_camps", None, None, name, camps_hold)
    ]
    rows += [
        ("top_day", day, None, name, holds)
        for day, holds in _check_top_days(main.tables.timeline, variant)
    ]
    rows += [
        (row["kind"], row["day"], row["metric"], name, _check_event(row, variant))
        for row in main.tables.events.iter_rows(named=True)
    ]
    return pl.DataFrame(rows, FINDING_SCHEMA, orient="row")


def _check_top_days(timeline: pl.DataFrame, variant: Findings) -> Iterator[tuple[str, bool | None]]:
    """Yield each top day of `timeline`, and whether `variant` ranks it about as high."""
    main_ranks = _get_ranks(timeline)
    variant_ranks = _get_ranks(variant.tables.timeline) if variant.tables else {}
    top_count = min(MAX_TOP_DAYS, math.ceil(len(main_ranks) / DAYS_PER_TOP_DAY))
    max_rank = min(RANK_TOLERANCE_FACTOR * top_count, math.ceil(len(variant_ranks) / 3))
    for day in list(main_ranks)[:top_count]:
        yield day, variant_ranks[day] <= max_rank if day in variant_ranks else None


def _get_ranks(timeline: pl.DataFrame) -> dict[str, int]:
    ranks = timeline.select("day", pl.col("rank").cast(pl.Int64)).drop_nulls()
    return dict(ranks.sort("rank", "day").rows())


def _check_event(finding: dict[str, Any], variant: Findings) -> bool | None:
    """Return whether `variant` has an equal row to `finding`, which is a row of events.csv."""
    if not variant.tables or not variant.days:
        return None
    day, kind, metric = finding["day"], finding["kind"], finding["metric"]
    tolerance = SHIFT_TOLERANCE_DAYS if kind == "shift" else 0
    # A metric with this suffix is the same metric on all components.
    has_metric = pl.col("metric").str.strip_suffix("_all") == metric.removesuffix("_all")
    candidates = variant.tables.events.filter(has_metric, kind=kind)
    if any(
        abs(count_days_between(day, row["day"])) <= tolerance
        and _is_increase(row) == _is_increase(finding)
        for row in candidates.iter_rows(named=True)
    ):
        return True
    if kind in ("event", "shift"):
        tested_days = variant.tables.expected.filter(has_metric).drop_nulls("expected")["day"]
        is_tested = any(abs(count_days_between(day, other)) <= tolerance for other in tested_days)
    elif kind == "surge":
        is_tested = day in variant.tables.timeline["day"]
    else:
        is_tested = variant.days[0] <= day <= variant.days[-1]
    return False if is_tested else None


def _is_increase(finding: dict[str, Any]) -> bool:
    return float(finding["value"] or 0) > float(finding["expected"] or 0)
