"""Graphs and profiles that span days: pooled interactions, and the follows table.

A reader's `inputs` are a stage's input files. Each docstring names the ones that it needs.
"""

from collections.abc import Iterable
from itertools import batched
from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.core.io import read_parquet
from dayweave.core.paths import StagePaths
from dayweave.core.schemas import align_profiles
from dayweave.core.types import IntArray
from dayweave.dumps.accounts import resolve_reference
from dayweave.graphs.directed import (
    DirectedGraph,
    build_directed_graph,
    index_accounts,
    resolve_accounts,
)
from dayweave.graphs.handles import find_handles
from dayweave.graphs.settings import GraphSettings

PAIR_SCHEMA = pl.Schema(
    dict.fromkeys(("source", "target", "count", "reshares", "retweets"), pl.Int32)
    | {"last": pl.Int64}
)
NO_NETWORK_REASON = "it needs a follows table, or interactions in the period"
PROFILE_BATCH_DAYS = 64  # a long study's profiles do not fit in memory at once


class Timeline(NamedTuple):
    """The days' pairs. Accounts are indexed by first appearance, so a new day changes no index."""

    accounts: pl.Series
    days: list[pl.DataFrame]  # in PAIR_SCHEMA
    account_counts: list[int]  # the accounts seen by the end of each day

    def get_pairs_before(self, day_index: int) -> tuple[int, pl.DataFrame]:
        """Return the account count and the pairs of the days before `day_index`."""
        account_count = self.account_counts[day_index - 1] if day_index else 0
        return account_count, pl.concat([PAIR_SCHEMA.to_frame(), *self.days[:day_index]])


class PooledNetwork(NamedTuple):
    graph: DirectedGraph
    profiles: pl.DataFrame  # a row for each node
    kind: str  # "follows" or "interactions"
    period: str  # "all" for follows, and otherwise like "2020-03-01/2020-03-31"


def index_names_across_days(tables: Iterable[pl.DataFrame]) -> tuple[pl.Series, list[IntArray]]:
    """Return the first columns' distinct names by first appearance, and each table's indices."""
    categorical = pl.Categorical(pl.Categories.random())  # hashes each name once
    columns = [table.to_series().cast(categorical) for table in tables]
    names = pl.concat([pl.Series("account", [], categorical), *columns]).unique(maintain_order=True)
    codes = names.to_physical().to_numpy()
    indices = np.empty(codes.max(initial=0) + 1, np.int32)
    indices[codes] = np.arange(len(codes))
    return names.cast(pl.String), [indices[column.to_physical().to_numpy()] for column in columns]


def read_timeline(inputs: StagePaths) -> Timeline:
    """Read the days' `accounts` and `pairs`."""
    accounts, day_indices = index_names_across_days(map(read_parquet, inputs.accounts))
    tables = []
    for path, indices in zip(inputs.pairs, day_indices, strict=True):
        pairs = read_parquet(path)
        tables.append(
            pairs.with_columns(source=indices[pairs["source"]], target=indices[pairs["target"]])
        )
    counts = np.maximum.accumulate([nodes.max(initial=-1) + 1 for nodes in day_indices], dtype=int)
    return Timeline(accounts, tables, counts.tolist())


def pool_timeline(timeline: Timeline, weight: str = "count") -> DirectedGraph:
    """Return the graph of all days and components; an edge sums its pairs' column `weight`."""
    order = timeline.accounts.arg_sort().to_numpy()
    pairs = timeline.get_pairs_before(len(timeline.days))[1]
    endpoints = np.argsort(order)[pairs.select("source", "target").to_numpy()]
    return build_directed_graph(
        timeline.accounts.gather(order), endpoints, pairs[weight].to_numpy()
    )


def read_profiles(inputs: StagePaths) -> pl.DataFrame:
    """Return each field's last value in the days' `profiles`, or else in `listed_profiles`."""
    profiles = read_parquet(inputs.listed_profiles)
    for paths in batched(inputs.profiles, PROFILE_BATCH_DAYS, strict=False):
        profiles = pl.concat([profiles, read_parquet(list(paths))], how="diagonal")
        profiles = profiles.group_by("account").agg(pl.all().last(ignore_nulls=True))
    return profiles.sort("account")


def read_account_profiles(inputs: StagePaths, accounts: pl.Series) -> pl.DataFrame:
    """Return the row of `read_profiles` for each of `accounts`, with every handle that is known."""
    profiles = read_profiles(inputs)
    return align_profiles(accounts, profiles).with_columns(find_handles(accounts, profiles))


def read_follows(inputs: StagePaths, profiles: pl.DataFrame, graph: GraphSettings) -> DirectedGraph:
    """Return the graph of `follows`, which may be empty. `profiles` resolves `leave_out`."""
    endpoints = pl.col("source", "target")
    follows = read_parquet(inputs.follows).select(resolve_reference(endpoints))
    is_excluded = pl.any_horizontal(endpoints.is_in(resolve_accounts(graph.leave_out, profiles)))
    follows = follows.filter((pl.col("source") != pl.col("target")) & ~is_excluded)
    return build_directed_graph(*index_accounts(follows))


def read_study_timeline(inputs: StagePaths, graph: GraphSettings) -> Timeline:
    """Return the days' timeline. If it has no interaction, the follows table is one further day.

    It needs the inputs of `read_profiles`, `read_follows` and `read_timeline`.
    """
    timeline = read_timeline(inputs)
    if len(timeline.accounts):
        return timeline
    follows = read_follows(inputs, read_profiles(inputs), graph)
    pairs = pl.DataFrame(follows.edges, ["source", "target"], orient="row")
    pairs = pairs.with_columns(count=1, reshares=0, retweets=0, last=0).cast(PAIR_SCHEMA)
    return Timeline(
        follows.accounts, [*timeline.days, pairs], [*timeline.account_counts, follows.node_count]
    )


def tabulate_labels(accounts: pl.Series, labels: IntArray, column: str) -> pl.DataFrame:
    """Return the table of `account` and `column` that `look_up_labels` reads."""
    return pl.DataFrame({"account": accounts, column: labels})


def look_up_labels(accounts: pl.Series, table: pl.DataFrame, column: str) -> IntArray:
    """Return the integer `column` of `table` for each of `accounts`; 0 where it has none."""
    labels = align_profiles(accounts, table.select("account", column))[column]
    return labels.fill_null(0).to_numpy(writable=True)


def read_network(inputs: StagePaths, settings: GraphSettings, use_follows: bool) -> PooledNetwork:
    """Return the follow graph if there is one and `use_follows`, or else the pooled interactions.

    It needs the inputs of `read_profiles`, `read_follows` and `read_timeline`.
    """
    profiles, days = read_profiles(inputs), list(inputs.days)
    graph, kind, period = read_follows(inputs, profiles, settings), "follows", "all"
    if days and not (graph.node_count and use_follows):
        graph, kind = pool_timeline(read_timeline(inputs)), "interactions"
        period = f"{days[0]}/{days[-1]}"
    return PooledNetwork(graph, align_profiles(graph.accounts, profiles), kind, period)
