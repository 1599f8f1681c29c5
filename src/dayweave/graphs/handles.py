"""Add the accounts' handles to a table that has only their ids."""

from collections.abc import Iterable

import numpy as np
import polars as pl
from numpy.typing import NDArray

from dayweave.core.types import IntArray
from dayweave.dumps.accounts import is_id

ACCOUNT_COLUMNS = ("account", "source", "target", "parent")
REHASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)  # odd, so distinct hashes stay distinct


def append_handles(table: pl.DataFrame, profiles: pl.DataFrame) -> pl.DataFrame:
    """Return `table` with a last column of `find_handles` for each of its ACCOUNT_COLUMNS."""
    names = _name_handle_columns(table.columns)
    accounts = pl.concat([table[name].cast(pl.String) for name in names])
    handles = find_handles(accounts, profiles)
    return table.with_columns(
        handles.slice(index * len(table), len(table)).alias(name)
        for index, name in enumerate(names.values())
    )


def find_handles(accounts: pl.Series, profiles: pl.DataFrame) -> pl.Series:
    """Return the last `handle` that `profiles` has for each of `accounts`.

    Without one, an account that is not an id is its own handle, and any other has null.
    """
    profiles = profiles.select("account", "handle").drop_nulls()
    handles = look_up_values(accounts, profiles, "handle")
    if handles.has_nulls():
        # Most ids are integers, which are faster to parse than to match.
        is_candidate = handles.is_null() & accounts.cast(pl.Int64, strict=False).is_null()
        if is_candidate.any():
            has_id = pl.select(is_id(pl.lit(accounts))).to_series()
            handles = accounts.zip_with(is_candidate & ~has_id, handles)
    return handles.alias("handle")


def look_up_values(accounts: pl.Series, table: pl.DataFrame, column: str) -> pl.Series:
    """Return `column` from the last row of `table` for each of `accounts`, or else null."""
    if table.is_empty():
        return table[column].clear(len(accounts))
    rows = _find_last_indices(table["account"].hash().to_numpy(), accounts.hash().to_numpy())
    return table[column].rechunk().gather(pl.Series(rows).cast(pl.UInt32, strict=False))


def list_columns_with_handles(columns: Iterable[str]) -> list[str]:
    """Return the columns that `append_handles` gives for a table of `columns`."""
    columns = list(columns)
    return [*columns, *_name_handle_columns(columns).values()]


def _name_handle_columns(columns: Iterable[str]) -> dict[str, str]:
    """Map each of `columns` that holds accounts to `handle`, `source_handle` and so on."""
    return {
        name: "handle" if name == "account" else f"{name}_handle"
        for name in columns
        if name in ACCOUNT_COLUMNS
    }


def _find_last_indices(keys: NDArray[np.uint64], queries: NDArray[np.uint64]) -> IntArray:
    """Return the last index in `keys`, which is not empty, of each of `queries`, or else -1.

    Both are 64-bit hashes. A table addressed by their highest bits is ten times as fast as a join
    on the text. The keys that lose their slot to another are rehashed into a smaller table.
    """
    bit_count = (2 * len(keys)).bit_length()
    shift = np.uint64(64 - bit_count)
    key_slots = (keys >> shift).view(np.int64)
    table = np.full(1 << bit_count, -1, np.int32)
    table[key_slots] = np.arange(len(keys), dtype=np.int32)  # the last assignment wins
    indices = table[(queries >> shift).view(np.int64)]
    misses = np.flatnonzero(keys[indices] != queries)
    indices[misses] = -1
    displaced = np.flatnonzero(keys[table[key_slots]] != keys)
    if len(displaced) and len(misses):
        matches = _find_last_indices(
            keys[displaced] * REHASH_FACTOR, queries[misses] * REHASH_FACTOR
        )
        indices[misses] = np.where(matches < 0, -1, displaced[matches])
    return indices
