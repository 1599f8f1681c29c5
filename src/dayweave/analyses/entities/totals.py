"""Aggregate the days' hashtags, domains and pairs, a batch of days at a time."""

from collections.abc import Iterable, Iterator
from itertools import batched
from pathlib import Path

import numpy as np
import polars as pl

from dayweave.core.io import read_parquet
from dayweave.graphs.handles import look_up_values
from dayweave.text.terms import MIN_TERM_ACCOUNTS

BATCH_DAYS = 32
MIN_MERGE_ROWS = 4_000_000
NO_CAMP = 3  # sorts after the camps
USE_COLUMNS = ["kind", "item", "account", "posts", "retweets"]
COUNT_COLUMNS = ("posts", "retweets", "accounts")
PAIR_COLUMNS = ("source", "target", "posts", "retweets", "account_days")
LEADING_COLUMNS = ("kind", "item", "camp", *COUNT_COLUMNS)
MAX_LEADING_ITEMS = 100  # of each kind
POST_SUMS = pl.col("posts", "retweets").cast(pl.Int64).sum()


def iterate_uses(paths: list[Path]) -> Iterator[pl.DataFrame]:
    """Yield batches of the days' `entity_uses` at `paths`, with their `day`, in order."""
    for batch in batched(paths, BATCH_DAYS, strict=False):
        yield pl.concat(
            read_parquet(path, USE_COLUMNS).with_columns(day=pl.lit(path.parent.name))
            for path in batch
        )


def count_by_day(uses: pl.DataFrame, members: pl.DataFrame) -> pl.DataFrame:
    """Return COUNT_COLUMNS by `day, kind, item` and `members`' `camp`, each day's most used first.

    `uses` is sorted by day, kind and item, so integers that number its runs can replace the text.
    """
    keys = pl.col("day", "kind", "item")
    starts_run = pl.any_horizontal(keys.ne_missing(keys.shift()))
    runs = uses.filter(starts_run).select(keys, day_index=pl.col("day").rle_id())
    numbered = uses.select(
        "posts",
        "retweets",
        run=starts_run.cum_sum() - 1,
        camp=look_up_values(uses["account"], members, "camp"),
    )
    counts = numbered.group_by("run", "camp").agg(POST_SUMS, accounts=pl.len())
    run_indices, camps = counts["run"].to_numpy(), counts["camp"].fill_null(NO_CAMP).to_numpy()
    run_totals = np.bincount(numbered["run"].to_numpy())[run_indices]
    order = np.lexsort((camps, run_indices, -run_totals, runs["day_index"].to_numpy()[run_indices]))
    return runs[run_indices[order]].drop("day_index").hstack(counts[order].drop("run"))


def sum_batches(tables: Iterable[pl.DataFrame], keys: list[str]) -> pl.DataFrame:
    """Return the sums by `keys` of the other columns of `tables`, of which there must be one."""

    def merge(parts: list[pl.DataFrame]) -> pl.DataFrame:
        combined = pl.concat(parts, how="diagonal_relaxed")
        return combined.group_by(keys).agg(pl.all().cast(pl.Int64).sum())

    pending: list[pl.DataFrame] = []
    for table in tables:
        pending.append(table)
        # Merging only once the rows have doubled keeps the time linear.
        if sum(map(len, pending)) > max(MIN_MERGE_ROWS, 2 * len(pending[0])):
            pending = [merge(pending)]
    return merge(pending)


def select_leading_items(totals: pl.DataFrame) -> pl.DataFrame:
    """Return `kind, item` of each kind's MAX_LEADING_ITEMS in `totals`, by `accounts`."""
    tables = totals.filter(pl.col("kind") != "shortener").partition_by("kind")
    order = [-pl.col("accounts"), pl.col("item")]
    leading = pl.concat(table.bottom_k(MAX_LEADING_ITEMS, by=order) for table in tables)
    return leading.select("kind", "item")


def count_leading_items(
    batches: Iterable[pl.DataFrame], items: pl.DataFrame, members: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return LEADING_COLUMNS of `items` over all `batches` of uses, and `count_by_day` of them.

    In the first table an account counts once, and the items with the most accounts are first. Items
    of fewer than MIN_TERM_ACCOUNTS accounts are left out of it.
    """
    daily_counts = []

    def iterate_account_uses() -> Iterator[pl.DataFrame]:
        for uses in batches:
            selected = uses.join(items, on=["kind", "item"], how="semi", maintain_order="left")
            daily_counts.append(count_by_day(selected, members))
            yield selected.drop("day")

    by_account = sum_batches(iterate_account_uses(), ["kind", "item", "account"])
    by_account = by_account.with_columns(look_up_values(by_account["account"], members, "camp"))
    totals = by_account.group_by("kind", "item", "camp").agg(POST_SUMS, accounts=pl.len())
    item_total = pl.col("accounts").sum().over("kind", "item").cast(pl.Int64)
    totals = totals.filter(item_total >= MIN_TERM_ACCOUNTS)
    totals = totals.sort("kind", -item_total, "item", "camp", nulls_last=True)
    return totals.select(LEADING_COLUMNS), pl.concat(daily_counts)


def sum_pairs(paths: list[Path]) -> pl.DataFrame:
    """Return PAIR_COLUMNS over the days' `day_pairs` at `paths`, unsorted."""
    batches = (read_parquet(list(batch)) for batch in batched(paths, BATCH_DAYS, strict=False))
    return sum_batches(batches, ["source", "target"])


def select_strongest_pairs(pairs: pl.DataFrame, max_count: int) -> pl.DataFrame:
    """Return up to `max_count` of `pairs`, by descending `account_days` and `posts`."""
    order = [-pl.col("account_days"), -pl.col("posts"), pl.col("source"), pl.col("target")]
    return pairs.lazy().sort(order).head(max_count).collect()
