"""Divide a study into periods, and a period into windows. The workflow imports this module.

A period is what one job builds: a day with all its windows, or a week.
"""

import datetime
from collections.abc import Sequence
from zoneinfo import ZoneInfo

from dayweave.analyses.variants.settings import VariantSettings, Window

WEEK_PREFIX = "week-"


def get_week_period(day: str) -> str:
    """Return the name of the week that has `day`: WEEK_PREFIX and the date of its Monday."""
    date = datetime.date.fromisoformat(day)
    return f"{WEEK_PREFIX}{date - datetime.timedelta(date.weekday())}"


def divide_into_periods(days: Sequence[str], variant: VariantSettings) -> dict[str, list[str]]:
    """Return the `days` within the dates of `variant`'s filter, by period."""
    first, last = variant.filter.first, variant.filter.last
    periods: dict[str, list[str]] = {}
    for day in days:
        if str(first or day) <= day <= str(last or day):
            period = get_week_period(day) if variant.window == "1w" else day
            periods.setdefault(period, []).append(day)
    return periods


def get_window_seconds(window: Window) -> int | None:
    """Return the length of a `window` of hours. A day's or a week's depends on the calendar."""
    return 3600 * int(window.removesuffix("h")) if window.endswith("h") else None


def compute_boundaries(period: str, window: Window, timezone: str) -> list[int]:
    """Return the start of each `window` of `period` and the last one's end, in epoch seconds.

    Hours are elapsed time from midnight in `timezone`, so a change of the clocks alters their
    number, and may shorten the last.
    """
    first_date = datetime.date.fromisoformat(period.removeprefix(WEEK_PREFIX))
    start, end = (
        int(datetime.datetime.combine(date, datetime.time(), ZoneInfo(timezone)).timestamp())
        for date in (first_date, first_date + datetime.timedelta(7 if window == "1w" else 1))
    )
    return [*range(start, end, get_window_seconds(window) or end - start), end]


def format_start(epoch_seconds: int, timezone: str) -> str:
    """Return `epoch_seconds` in ISO 8601, with the offset that `timezone` had at that time."""
    return datetime.datetime.fromtimestamp(epoch_seconds, ZoneInfo(timezone)).isoformat()
