"""Select the posts and interactions of a period that belong to a variant."""

import hashlib
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.analyses.variants.filters import match_posts
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.core.io import read_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.directed import resolve_accounts
from dayweave.graphs.stages import DayInteractions, select_day_interactions

POST_COLUMNS = ("post", "time", "author", "root", "hashtags", "language")
PROFILE_COLUMNS = ["account", "handle"]


class SelectedDay(NamedTuple):
    """A day's tables after a variant's filter. `posts` and `interactions` gain a `window` index."""

    posts: pl.DataFrame
    interactions: pl.DataFrame  # `row` is an index into `posts`
    profiles: pl.DataFrame
    matched_items: dict[str, list[str]]  # by the filter's key

    def apply_graph_settings(self, variant: VariantSettings) -> DayInteractions:
        return select_day_interactions(self.interactions, self.posts, self.profiles, variant.graph)


def select_period(
    inputs: StagePaths,
    variant: VariantSettings,
    boundaries: Sequence[int],
    seed: int,
    all_columns: bool = False,
) -> list[SelectedDay]:
    """Return what `variant` keeps of each day's `posts`, `interactions` and `profiles` in `inputs`.

    `boundaries` delimit the windows, and `seed` draws the sample of accounts. The posts have
    POST_COLUMNS, unless `all_columns` is true. A variant with `named_accounts` also needs the input
    `listed_profiles`.
    """
    named_profiles = _read_named_profiles(inputs, variant.named_accounts)
    columns = [*POST_COLUMNS, "text"] if variant.filter.terms else list(POST_COLUMNS)
    days = []
    for files in inputs.days.values():
        posts = read_parquet(files.posts, None if all_columns else columns)
        profiles = _add_profiles(read_parquet(files.profiles, PROFILE_COLUMNS), named_profiles)
        mask, matched_items = match_posts(posts, profiles, variant.filter)
        day = SelectedDay(
            add_window_column(posts, boundaries),
            add_window_column(read_parquet(files.interactions), boundaries),
            profiles,
            matched_items,
        )
        day = _filter_posts(day, mask)
        if variant.account_fraction < 1:
            day = _sample_accounts(day, variant.account_fraction, seed)
        days.append(day)
    if variant.without_top_accounts:
        top_accounts = _find_top_accounts(
            concatenate_graph_interactions(days, variant), variant.without_top_accounts
        )
        days = [
            _remove_accounts(
                day, lambda name: pl.struct("window", account=name).is_in(top_accounts)
            )
            for day in days
        ]
    return days


def concatenate_graph_interactions(
    days: Sequence[SelectedDay], variant: VariantSettings
) -> pl.DataFrame:
    """Return the interactions of `days` that the `graph` settings of `variant` keep."""
    return pl.concat(
        day.apply_graph_settings(variant).filter_top_hashtags(variant.graph.top_hashtags)
        for day in days
    )


def add_window_column(table: pl.DataFrame, boundaries: Sequence[int]) -> pl.DataFrame:
    """Add `window`: the index of the interval between `boundaries` that has each row's `time`."""
    seconds = table["time"].dt.epoch("s").to_numpy()
    return table.with_columns(window=np.searchsorted(boundaries[1:-1], seconds, side="right"))


def _read_named_profiles(inputs: StagePaths, names: Sequence[str]) -> pl.DataFrame:
    """Return the rows of the input `listed_profiles` for `names`, which are ids or handles."""
    if not names:
        return pl.DataFrame(schema=dict.fromkeys(PROFILE_COLUMNS, pl.String))
    profiles = read_parquet(inputs.listed_profiles, PROFILE_COLUMNS).drop_nulls()
    return profiles.filter(pl.col("account").is_in(resolve_accounts(names, profiles)))


def _add_profiles(day_profiles: pl.DataFrame, listed_profiles: pl.DataFrame) -> pl.DataFrame:
    """Return `day_profiles`, and the `listed_profiles` with a handle that the day lacks."""
    if listed_profiles.is_empty():
        return day_profiles
    handle = pl.col("handle").str.to_lowercase()
    day_handles = day_profiles.select(handle).to_series().implode()
    return pl.concat([listed_profiles.filter(~handle.is_in(day_handles)), day_profiles])


def _filter_posts(day: SelectedDay, mask: pl.Series) -> SelectedDay:
    """Return `day` with the posts in `mask` and their interactions, whose `row` is renumbered."""
    if mask.all():
        return day
    interactions = day.interactions.filter(mask.gather(day.interactions["row"]))
    new_rows = mask.cum_sum().gather(interactions["row"]) - 1
    return day._replace(
        posts=day.posts.filter(mask), interactions=interactions.with_columns(row=new_rows)
    )


def _remove_accounts(day: SelectedDay, is_removed: Callable[[str], pl.Expr]) -> SelectedDay:
    """Drop the posts of some accounts, the retweets of them and every interaction with them.

    `is_removed` takes the name of a column of accounts.
    """
    retweet_rows = day.interactions.filter(is_removed("target"), kind="retweet")["row"]
    is_retweet = pl.int_range(pl.len()).is_in(retweet_rows.implode())
    mask = day.posts.select(~is_removed("author").fill_null(False) & ~is_retweet).to_series()
    interactions = day.interactions.filter(~is_removed("target"))
    return _filter_posts(day._replace(interactions=interactions), mask)


def _sample_accounts(day: SelectedDay, fraction: float, seed: int) -> SelectedDay:
    """Keep `fraction` of the accounts. A hash with `seed` selects the same ones on every day."""
    accounts = pl.concat([day.posts["author"], day.interactions["target"]]).drop_nulls().unique()
    digests = b"".join(
        hashlib.blake2b(f"{seed} {account}".encode(), digest_size=4).digest()
        for account in accounts
    )
    removed = accounts.filter(np.frombuffer(digests, "<u4") / 2**32 >= fraction).implode()
    return _remove_accounts(day, lambda name: pl.col(name).is_in(removed))


def _find_top_accounts(interactions: pl.DataFrame, count: int) -> pl.Series:
    """Return a list of (window, account): the `count` of highest degree in each window."""
    edges = interactions.select("window", "source", "target").unique()
    endpoints = pl.concat(edges.select("window", account=name) for name in ("source", "target"))
    ranking = (
        endpoints.group_by("window", "account")
        .len()
        .sort("len", "account", descending=[True, False])
    )
    top_accounts = ranking.filter(pl.int_range(pl.len()).over("window") < count)
    return top_accounts.select("window", "account").to_struct().implode()
