"""Public API: the exact co-actions in a user's table."""

from __future__ import annotations  # lets inspect.signature work without importing pandas

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from dayweave.analyses.coordination.coactions import count_coactions
from dayweave.core.errors import UserError
from dayweave.core.validation import validate_integer, validate_number

if TYPE_CHECKING:
    import pandas as pd

    from dayweave.core.types import IntArray

COLUMNS = ["account", "object", "time"]
MICROSECONDS_PER_SECOND = 10**6
SECONDS_PER_DAY = 86_400
MAX_SECONDS = 1e11  # the year 5138; a larger number is in a smaller unit


def find_coactions(
    table: pd.DataFrame, window_seconds: float = 60, min_count: int = 1
) -> pd.DataFrame:
    """List every pair of accounts that shared the same object within a time limit.

    The pairs are exact, and are not tested against chance: the target `coordination` does that.

    Parameters
    ----------
    table : pandas.DataFrame
        One row per action, in any order, with the columns `account`, `object` and `time`. An
        object is any id or text: a reshared post, a URL, a set of hashtags. A time is a datetime,
        a text such as "2023-04-27 18:49:51", or seconds since 1970; one without a zone is UTC.
        Rows with a missing or empty value are ignored.
    window_seconds : float, default=60
        The largest difference between two times that counts.
    min_count : int, default=1
        The least `count` of a pair in the result.

    Returns
    -------
    pandas.DataFrame
        One row per unordered pair, sorted: `source`, which sorts before `target`, and `count`,
        the number of distinct objects. The accounts keep their type.

    Raises
    ------
    UserError
        If a column is missing, a time is unreadable, the times are dates and the window is under a
        day, or there are more than 40 million co-actions to list.

    Examples
    --------
    >>> import dayweave, pandas as pd
    >>> table = pd.DataFrame({"account": ["a", "b", "c"], "object": 7, "time": [0, 45, 100]})
    >>> dayweave.find_coactions(table)
      source target  count
    0      a      b      1
    1      b      c      1
    """
    import pandas as pd

    window_seconds = validate_number("window_seconds", window_seconds, 0, MAX_SECONDS)
    min_count = validate_integer("min_count", min_count, 1)
    if isinstance(table, pl.DataFrame):
        table = table.to_pandas(use_pyarrow_extension_array=True)
    if not isinstance(table, pd.DataFrame):
        raise UserError(f"table must be a pandas DataFrame, not {type(table).__name__}")
    for name in COLUMNS:
        if list(table.columns).count(name) != 1:
            raise UserError(
                f"table must have one column {name!r}, but its columns are {list(table.columns)}"
            )
    table = table[COLUMNS].dropna()
    for name in COLUMNS:
        if table[name].dtype.kind in "OU":
            table = table[table[name] != ""]
    account_codes, accounts = _encode_ids(table["account"], sort=True)
    actions = pl.DataFrame(
        {
            "account": account_codes,
            "object": _encode_ids(table["object"], sort=False)[0],
            "time": _convert_times(table["time"], needs_clock=window_seconds < SECONDS_PER_DAY),
        }
    )
    window = round(window_seconds * MICROSECONDS_PER_SECOND)
    sources, targets, counts = count_coactions(actions, window, min_count)
    columns = {"source": accounts[sources], "target": accounts[targets], "count": counts}
    return pd.DataFrame(columns, copy=False)


def _encode_ids(ids: pd.Series, sort: bool) -> tuple[IntArray, pd.Index]:
    """Return the index of each of `ids` among the distinct ones, and those."""
    import pandas as pd

    if ids.dtype.kind == "f" and (ids.abs() > 2**53).any():
        raise UserError(
            f"table's column {ids.name!r} has ids that were rounded to floats: "
            'read it as text or as "Int64"'
        )
    if isinstance(ids.dtype, pd.CategoricalDtype):  # its order may be any
        ids = ids.astype(ids.dtype.categories.dtype)
    try:
        codes, distinct_ids = pd.factorize(ids, sort=sort)
    except TypeError, NotImplementedError:
        raise UserError(
            f"table's column {ids.name!r} must hold numbers or text, not {ids.iloc[0]!r}"
        ) from None
    return codes.astype(np.int32), distinct_ids


def _convert_times(times: pd.Series, needs_clock: bool) -> IntArray:
    """Return `times` in microseconds since 1970. With `needs_clock`, reject dates alone."""
    import pandas as pd

    if times.dtype.kind in "bcm":
        raise UserError(f"table's column 'time' must hold datetimes or seconds, not {times.dtype}")
    if times.dtype.kind != "M":
        try:
            seconds = pd.to_numeric(times).to_numpy(np.float64)
        except ValueError, TypeError:
            pass
        else:
            if not (np.abs(seconds) < MAX_SECONDS).all():
                raise UserError(
                    f"table's column 'time' has {seconds[np.abs(seconds).argmax()]:.0f}, which is "
                    "not seconds since 1970: convert it with pandas.to_datetime and its unit"
                )
            return np.round(seconds * MICROSECONDS_PER_SECOND).astype(np.int64)
    index = pd.DatetimeIndex(times if times.dtype.kind == "M" else _parse_times(times))
    # One midnight may be an exact time, but several without any other time are dates.
    has_only_midnights = needs_clock and len(index) > 0 and index.is_normalized
    if has_only_midnights and (index.nunique() > 1 or ":" not in str(times.iloc[0])):
        raise UserError(
            "table's column 'time' has dates without clock times, which give no co-actions"
        )
    return np.asarray(index.as_unit("us").asi8)


def _parse_times(times: pd.Series) -> pd.Series:
    """Return the texts or date objects `times` as datetimes in UTC."""
    import pandas as pd

    times = times.astype(str).reset_index(drop=True)
    parsed = pd.to_datetime(times, utc=True, format="ISO8601", errors="coerce")
    other_times = times[parsed.isna()]
    if not len(other_times):
        return parsed
    # 03/04/2021 is ambiguous, and a clock time alone has no day, so the month must be a name.
    has_month_name = other_times.str.contains(r"\b[A-Za-z]{3,}\b.*\b\d{4}\b")
    other_parsed = pd.to_datetime(
        other_times.where(has_month_name), utc=True, format="mixed", errors="coerce"
    )
    if other_parsed.hasnans:
        raise UserError(
            f"table's column 'time' has {other_times[other_parsed.isna()].iloc[0]!r}, which is "
            "not a time like 2023-04-27 18:49:51: convert it with pandas.to_datetime"
        )
    return parsed.dt.as_unit("us").fillna(other_parsed.dt.as_unit("us"))
