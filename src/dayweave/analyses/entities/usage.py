"""Read which accounts used which items over a whole study, in bounded time and memory."""

from itertools import batched
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from dayweave.core.io import read_parquet, scan_parquet
from dayweave.core.paths import StagePaths
from dayweave.core.types import IntArray
from dayweave.graphs.handles import look_up_values
from dayweave.text.terms import MIN_TERM_ACCOUNTS

BATCH_DAYS = 12
MAX_ROW_COUNT = 30_000_000  # of the days' files of one kind
# A use is one integer, so that one sort in place finds the distinct uses and their best weights.
# From the highest bits down, it has the account's index, the item's code and the weight.
WEIGHT_BITS = 12
ITEM_BITS = 26
WEIGHT_SCALE = 2**WEIGHT_BITS - 1


class Usage(NamedTuple):
    """The items of at least MIN_TERM_ACCOUNTS accounts."""

    items: pl.Series  # sorted
    weights: csr_array  # (account, item); in (0, 1] where the account used the item


def read_usage(
    days: StagePaths, kind: str, accounts: pl.Series, excluded_items: pl.Series
) -> Usage:
    """Return the Usage of `kind` by `accounts`, without `excluded_items`.

    `days` has the lists `entity_uses` and `terms`. A weight is the account's maximum over the days.
    """
    account_rows = accounts.to_frame("account").with_row_index("row")
    item_type = pl.Categorical(pl.Categories.random())
    keys: list[IntArray] = [np.empty(0, np.int64)]
    item_tables = [pl.Series("item", [], item_type)]
    paths = days.terms if kind == "term" else days.entity_uses
    for indices in batched(select_day_sample(paths), BATCH_DAYS, strict=False):
        uses = _read_uses([paths[index] for index in indices], kind)
        uses = uses.with_columns(account=look_up_values(uses["account"], account_rows, "row"))
        uses = uses.drop_nulls().cast({"item": item_type})
        item_tables.append(uses["item"].unique())
        rows, codes = (uses[name].to_physical().to_numpy() for name in ("account", "item"))
        levels = np.ceil(uses["weight"].to_numpy() * WEIGHT_SCALE).astype(np.int64)
        keys.append((rows.astype(np.int64) << ITEM_BITS | codes) << WEIGHT_BITS | levels)
    cells, levels = _keep_highest_levels(keys)
    codes = (cells & (2**ITEM_BITS - 1)).astype(np.int32)

    items = pl.concat(item_tables).unique().to_frame().with_columns(code=pl.first().to_physical())
    account_counts = np.bincount(codes, minlength=1)
    items = items.filter(account_counts[items["code"].to_numpy()] >= MIN_TERM_ACCOUNTS)
    items = items.cast({"item": pl.String}).filter(~pl.col("item").is_in(excluded_items.implode()))
    items = items.sort("item")
    columns = np.full(len(account_counts), -1, np.int32)
    columns[items["code"].to_numpy()] = np.arange(len(items))
    mask = columns[codes] >= 0
    coordinates = (cells[mask] >> ITEM_BITS).astype(np.int32), columns[codes[mask]]
    weights = csr_array((levels[mask] / WEIGHT_SCALE, coordinates), (len(accounts), len(items)))
    return Usage(items["item"], weights)


def select_day_sample(paths: list[Path]) -> IntArray:
    """Return the indices of all `paths`, or of an even sample with about MAX_ROW_COUNT rows.

    The sample has a random day from each run of days, since a fixed step could match the week.
    """
    row_count = scan_parquet(paths).select(pl.len()).collect().item() if paths else 0
    if row_count <= MAX_ROW_COUNT:
        return np.arange(len(paths))
    sample_size = max(1, len(paths) * MAX_ROW_COUNT // row_count)
    bounds = np.arange(sample_size + 1) * len(paths) // sample_size
    return np.random.default_rng(0).integers(bounds[:-1], bounds[1:])


def _read_uses(paths: list[Path], kind: str) -> pl.DataFrame:
    """Return `account, item, weight` of `kind` from the days' `terms` or `entity_uses`."""
    if kind == "term":
        return read_parquet(paths, ["account", "term", "weight"]).rename({"term": "item"})
    return read_parquet(paths, ["kind", "account", "item", "weight"]).filter(kind=kind).drop("kind")


def _keep_highest_levels(day_keys: list[IntArray]) -> tuple[IntArray, IntArray]:
    """Return the distinct (account, item) cells of `day_keys`, and their highest weight levels.

    `day_keys` is emptied to release its memory.
    """
    keys = np.concatenate(day_keys)
    day_keys.clear()
    keys.sort()
    levels = (keys & WEIGHT_SCALE).astype(np.int16)
    keys >>= WEIGHT_BITS
    is_last = np.append(keys[1:] != keys[:-1], True)[: len(keys)]
    return keys[is_last], levels[is_last]
