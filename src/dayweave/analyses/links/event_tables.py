"""Validate users' tables of `source, target, time`, and convert them to arrays."""

from datetime import date
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
from pandas.api.types import infer_dtype

from dayweave.analyses.links.history import Events
from dayweave.core.errors import UserError
from dayweave.core.types import FloatArray

COLUMNS = ("source", "target", "time")
NUMERIC_KINDS = ("integer", "floating", "mixed-integer-float", "decimal", "empty")  # of infer_dtype
TIME_FORMATS = "a datetime, ISO 8601 text or seconds since 1970"


def convert_event_tables(events: object, queries: object) -> tuple[int, Events, Events]:
    """Return the node count, the rows of `events` sorted by time, and the rows of `queries`.

    Nodes are indexed in the order of their text, which also orders simultaneous events. So the
    relative order of events or nodes depends neither on the row order nor on any other row.
    """
    *event_accounts, event_times = _convert_table("events", events)
    *query_accounts, query_times = _convert_table("queries", queries)
    accounts = pl.concat([*event_accounts, *query_accounts])
    nodes = accounts.rank("dense").to_numpy().astype(np.int64) - 1
    event_nodes, query_nodes = np.split(nodes, [2 * len(event_times)])
    sources, targets = np.split(event_nodes, 2)
    history = Events(sources, targets, event_times).select(
        np.lexsort((targets, sources, event_times))
    )
    query_sources, query_targets = np.split(query_nodes, 2)
    return (
        int(nodes.max(initial=-1)) + 1,
        history,
        Events(query_sources, query_targets, query_times),
    )


def convert_time(name: str, value: object) -> float:
    """Return the time `value` in seconds since 1970, or raise UserError that names `name`."""
    if not isinstance(value, Real | str | date | np.datetime64):
        raise UserError(f"{name} must be {TIME_FORMATS}, not {type(value).__name__}")
    return float(_convert_times(name, pd.Series([value]))[0])


def _convert_table(name: str, table: Any) -> tuple[pl.Series, pl.Series, FloatArray]:
    """Return the sources and targets of `table` as text, and its times in seconds."""
    if isinstance(table, pl.DataFrame):
        table = table.to_pandas()
    if not isinstance(table, pd.DataFrame):
        raise UserError(f"{name} must be a pandas or polars DataFrame, not {type(table).__name__}")
    for column in COLUMNS:
        column_count = list(table.columns).count(column)
        if column_count != 1:
            problem = "more than one" if column_count else "no"
            raise UserError(
                f"{name} has {problem} column {column}; it needs source, target and time"
            )
        if table[column].isna().any():
            raise UserError(f"{name} has null values in the column {column}; drop those rows")
    return (
        _convert_accounts(f"{name}.source", table["source"]),
        _convert_accounts(f"{name}.target", table["target"]),
        _convert_times(f"{name}.time", table["time"]),
    )


def _convert_accounts(name: str, column: pd.Series) -> pl.Series:
    """Return `column` as text, in which 7, 7.0 and "7" are equal. Errors name it `name`."""
    try:
        codes, accounts = pd.factorize(column)
    except TypeError:  # an unhashable value, such as a list of mentions
        raise UserError(f"{name} must have one number or text in each row") from None
    texts = [_format_account(name, account) for account in accounts.to_numpy()]
    return pl.Series(texts, dtype=pl.String).gather(codes)


def _format_account(name: str, account: Any) -> str:
    if isinstance(account, float | np.floating) and account.is_integer():
        if abs(np.spacing(account)) > 1:
            raise UserError(
                f"{name} has the floating-point id {account:g}, which has lost its last digits; "
                "read the ids as text"
            )
        return str(int(account))
    return str(account)


def _convert_times(name: str, column: pd.Series) -> FloatArray:
    """Return `column` in seconds since 1970, taking naive times as UTC. Errors name it `name`."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    kind = infer_dtype(column)
    is_numeric_text = kind == "string" and column.str.fullmatch(r"-?\d+(\.\d*)?").all()
    if kind in NUMERIC_KINDS or is_numeric_text:
        try:
            seconds = column.astype(float).to_numpy()
        except OverflowError:
            raise UserError(f"{name} must be {TIME_FORMATS}, not so large a number") from None
    elif kind in ("string", "date", "datetime", "datetime64", "mixed"):
        times = pd.to_datetime(column, utc=True, format="ISO8601", errors="coerce")
        # A common unit gives one instant the same float, whatever its type in the two tables.
        microseconds = times.dt.tz_localize(None).to_numpy("datetime64[us]")
        seconds = np.where(np.isnat(microseconds), np.nan, microseconds.astype(np.int64) / 1e6)
    else:
        raise UserError(f"{name} must be {TIME_FORMATS}, not values of the type {kind}")
    is_invalid = ~np.isfinite(seconds)
    if is_invalid.any():
        raise UserError(
            f"{name} must be {TIME_FORMATS}, not {column[is_invalid].tolist()[0]!r:.60}"
        )
    return seconds
