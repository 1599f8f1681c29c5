"""List exactly the pairs of accounts that share an object within a time limit."""

import numpy as np
import polars as pl

from dayweave.core.errors import UserError
from dayweave.core.types import IntArray

MAX_COACTIONS = 40_000_000  # the result and its intermediates then take about 2 GB


def count_coactions(actions: pl.DataFrame, window: int, min_count: int) -> tuple[IntArray, ...]:
    """Return the sorted (source, target, count) of the pairs with at least `min_count` objects.

    `actions` has the integer columns `account`, `object` and `time`, in the unit of `window`.
    `source` is less than `target`. Raise UserError above MAX_COACTIONS, before listing any.
    """
    if min_count > 1:
        actions = actions.filter(pl.col("object").n_unique().over("account") >= min_count)
    spans = _merge_repeated_actions(actions, window)
    accounts, objects, starts, ends = (column.to_numpy() for column in spans)
    # With ranks for times, one integer sorts by object and start.
    sorted_starts = np.sort(starts)
    offsets = objects.astype(np.int64) * (len(starts) + 1)
    keys = offsets + np.searchsorted(sorted_starts, starts)
    limits = offsets + np.searchsorted(sorted_starts, ends + window, side="right")
    partner_counts = np.searchsorted(keys, limits) - np.arange(1, len(keys) + 1)
    coaction_count = int(partner_counts.sum())
    if coaction_count > MAX_COACTIONS:
        raise UserError(
            f"table has {coaction_count:,} co-actions, and at most {MAX_COACTIONS:,} can be "
            "listed: raise min_count, or shorten window_seconds"
        )

    earlier = np.repeat(np.arange(len(keys), dtype=np.int32), partner_counts)
    later = np.arange(coaction_count, dtype=np.int32)
    later += (np.arange(1, len(keys) + 1) - np.cumsum(partner_counts) + partner_counts).astype(
        np.int32
    )[earlier]
    account_count = int(accounts.max(initial=0)) + 1
    pair_keys = np.minimum(accounts[earlier], accounts[later]).astype(np.int64) * account_count
    pair_keys += np.maximum(accounts[earlier], accounts[later])
    pair_keys = _drop_repeated_objects(pair_keys, earlier, later, spans)
    del earlier, later
    pair_keys, counts = np.unique(pair_keys, return_counts=True)
    mask = counts >= min_count
    return *np.divmod(pair_keys[mask], account_count), counts[mask]


def _merge_repeated_actions(actions: pl.DataFrame, window: int) -> pl.DataFrame:
    """Return `account`, `object`, `start` and `end` of each span, sorted by object and start.

    A span is a run of one account's actions on an object, at most two windows apart. Two spans
    hold a co-action exactly if they come within one window, and those of one account never do.
    """
    actions = actions.sort("object", "account", "time")
    is_continued = (pl.col("object").diff() == 0) & (pl.col("account").diff() == 0)
    is_continued &= pl.col("time").diff() <= 2 * window
    is_start = ~is_continued.fill_null(False)
    return actions.select(
        pl.col("account", "object").filter(is_start),
        start=pl.col("time").filter(is_start),
        end=pl.col("time").filter(is_start.shift(-1, fill_value=True)),
    ).sort("object", "start")


def _drop_repeated_objects(
    pair_keys: IntArray, earlier: IntArray, later: IntArray, spans: pl.DataFrame
) -> IntArray:
    """Return `pair_keys`, of the rows `earlier` and `later` of `spans`, once for each object."""
    is_repeated = spans.select("account", "object").is_duplicated().to_numpy()
    mask = is_repeated[earlier] | is_repeated[later]
    if not mask.any():
        return pair_keys
    repeated = pl.DataFrame({"key": pair_keys[mask], "object": spans["object"][earlier[mask]]})
    return np.append(pair_keys[~mask], repeated.unique()["key"].to_numpy())
