"""Tables of the communities' activity by day."""

from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.analyses.communities.detection import NO_COMMUNITY
from dayweave.analyses.communities.life_cycles import LifeCycles
from dayweave.core.types import IntArray


class DayActivity(NamedTuple):
    """A day's rows of each table. NO_COMMUNITY stands for all accounts outside the communities."""

    members: pl.DataFrame  # day, account, community
    tracks: pl.DataFrame  # day, community, accounts, hashtag
    traffic: pl.DataFrame  # day, source, target, interactions
    counts: pl.DataFrame  # day, communities, within_share


def tabulate_day(
    day: str, pairs: pl.DataFrame, accounts: pl.Series, labels: IntArray, hashtags: pl.DataFrame
) -> DayActivity:
    """Summarize `pairs`, whose `source` and `target` index `accounts` and their `labels`.

    `hashtags` has an `account` and its leading `hashtag`.
    """
    date = pl.lit(day).alias("day")
    labels = labels.astype(np.int64, copy=False)
    endpoints = pairs.select("source", "target").to_numpy().astype(np.int64)
    nodes = np.unique(endpoints)
    members = pl.DataFrame({"account": accounts.gather(nodes), "community": labels[nodes]})
    tracks = (
        members.join(hashtags, on="account", how="left")
        .group_by("community")
        .agg(accounts=pl.len(), hashtag=pl.col("hashtag").drop_nulls().mode().min())
        .sort("community")
    )
    traffic = (
        pl.DataFrame(labels[endpoints], ["source", "target"], orient="row")
        .with_columns(interactions=pairs["count"].cast(pl.Int64))
        .group_by("source", "target")
        .sum()
        .sort("source", "target")
    )
    is_internal = (pl.col("source") == pl.col("target")) & (pl.col("source") != NO_COMMUNITY)
    interactions = pl.col("interactions")
    counts = traffic.select(
        communities=is_internal.sum(),
        within_share=(interactions.filter(is_internal).sum() / interactions.sum()).round(5),
    )
    tables = members, tracks, traffic, counts.head(len(traffic))
    return DayActivity(*(table.select(date, pl.all()) for table in tables))


def tabulate_changes(days: list[str], life_cycles: LifeCycles) -> pl.DataFrame:
    schema = {"day": pl.String, "community": pl.Int64, "kind": pl.String, "other": pl.Int64}
    rows = [(days[change.day_index], *change[1:]) for change in life_cycles.changes]
    return pl.DataFrame(rows, schema, orient="row")


def tabulate_lifetimes(days: list[str], labels: IntArray, life_cycles: LifeCycles) -> pl.DataFrame:
    """Return each community's size, and the first and last of the `days` on which it exists."""
    schema = {"community": int, "accounts": int, "first_day": str, "last_day": str}
    rows = []
    for community, size in list(enumerate(np.bincount(labels).tolist()))[1:]:
        alive_days = np.array(days)[life_cycles.is_alive[: len(days), community]].tolist()
        rows.append((community, size, min(alive_days, default=None), max(alive_days, default=None)))
    return pl.DataFrame(rows, schema, orient="row")
