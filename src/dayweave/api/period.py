"""The arguments `first` and `last` of a study's readers."""

import datetime
from contextlib import suppress
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl

from dayweave.core.errors import UserError

type TimeBound = str | datetime.date | np.datetime64 | None


class Period(NamedTuple):
    """Days of a study. The times, if given, cut the first and the last one, and are included."""

    days: list[str]
    first_time: datetime.datetime | None
    last_time: datetime.datetime | None

    def filter_rows(self, table: pl.DataFrame) -> pl.DataFrame:
        """Return the rows of `table` whose `time` is between the period's times."""
        if self.first_time:
            table = table.filter(pl.col("time") >= self.first_time.astimezone(datetime.UTC))
        if self.last_time:
            table = table.filter(pl.col("time") <= self.last_time.astimezone(datetime.UTC))
        return table


def select_period(days: list[str], first: object, last: object, timezone: str) -> Period:
    """Return the Period of `days` from `first` to `last`. Raise UserError if they miss the study.

    None leaves a side open. A time without an offset is in `timezone`.
    """
    first_day, first_time = _parse_bound("first", first, timezone)
    last_day, last_time = _parse_bound("last", last, timezone)
    has_reversed_times = first_time and last_time and first_time.timestamp() > last_time.timestamp()
    if has_reversed_times or (first_day and last_day and first_day > last_day):
        raise UserError(f"first ({first}) is after last ({last})")
    if not days:
        raise UserError("the study has no days")
    span = f"the study's days run from {days[0]} to {days[-1]}"
    if first_day and first_day > days[-1]:
        raise UserError(f"first ({first}) is too late: {span}")
    if last_day and last_day < days[0]:
        raise UserError(f"last ({last}) is too early: {span}")
    selected = [day for day in days if (first_day or day) <= day <= (last_day or day)]
    return Period(selected, first_time, last_time)


def _parse_bound(
    name: str, value: object, timezone: str
) -> tuple[str | None, datetime.datetime | None]:
    """Return the day of the argument `name` in `timezone`, and its time if `value` has one."""
    if value is None:
        return None, None
    moment = pd.Timestamp(value) if isinstance(value, np.datetime64) else value
    with suppress(ValueError, OverflowError):
        if isinstance(moment, str):
            moment = datetime.datetime.fromisoformat(moment.strip())
        if isinstance(moment, datetime.date) and moment is not pd.NaT:
            return _localize_moment(moment, timezone)
    raise UserError(
        f"{name} must be a date like 2020-03-15 or a time like 2020-03-15T18:30, not {value!r}"
    )


def _localize_moment(moment: datetime.date, timezone: str) -> tuple[str, datetime.datetime | None]:
    """Midnight without an offset is a date, because pandas and NumPy represent dates that way."""
    if not isinstance(moment, datetime.datetime):
        return moment.isoformat(), None
    if moment.tzinfo is None and moment.time() == datetime.time.min:
        return moment.date().isoformat(), None
    zone = ZoneInfo(timezone)
    time = moment.to_pydatetime(warn=False) if isinstance(moment, pd.Timestamp) else moment
    time = time.astimezone(zone) if time.tzinfo else time.replace(tzinfo=zone)
    return time.date().isoformat(), time
