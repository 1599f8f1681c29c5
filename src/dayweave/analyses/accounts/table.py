"""The columns of accounts.parquet that count activity and centrality."""

from collections.abc import Iterable
from itertools import batched

import igraph
import numpy as np
import polars as pl

from dayweave.graphs.adjacency import build_adjacency
from dayweave.graphs.pooled import PROFILE_BATCH_DAYS, Timeline
from dayweave.graphs.pooled_arcs import PooledArcs

POST_COUNT_SCHEMA = pl.Schema(
    {"account": pl.String, "first_day": pl.String, "last_day": pl.String, "posts": pl.Int64}
)


def count_posts(authors_by_day: Iterable[tuple[str, pl.Series]]) -> pl.DataFrame:
    """Return POST_COUNT_SCHEMA for each author, from each day with the authors of its posts."""
    totals = POST_COUNT_SCHEMA.to_frame()
    for batch in batched(authors_by_day, PROFILE_BATCH_DAYS, strict=False):
        tables = [
            authors.rename("account")
            .value_counts(name="posts")
            .with_columns(first_day=pl.lit(day), last_day=pl.lit(day))
            for day, authors in batch
        ]
        totals = merge_activity([totals, *tables])
    return totals


def merge_activity(tables: list[pl.DataFrame]) -> pl.DataFrame:
    """Return one row per `account` of `tables`: its first and last day, and each count's sum."""
    counts = pl.exclude("first_day", "last_day")
    return (
        pl.concat(tables, how="diagonal_relaxed")
        .group_by("account")
        .agg(pl.col("first_day").min(), pl.col("last_day").max(), counts.sum())
    )


def count_interactions(days: list[str], timeline: Timeline) -> pl.DataFrame:
    """Return each account's first and last of the `days`, and its interactions on them."""
    account_count = len(timeline.accounts)
    first_indices, last_indices = np.full((2, account_count), len(days))
    counts = np.zeros((2, account_count), np.int64)
    for index, pairs in enumerate(timeline.days[: len(days)]):
        endpoints = pairs.select("source", "target").to_numpy().T
        first_indices[endpoints] = np.minimum(first_indices[endpoints], index)
        last_indices[endpoints] = index
        for totals, nodes in zip(counts, endpoints, strict=True):
            np.add.at(totals, nodes, pairs["count"].to_numpy().astype(np.int64))
    day_names = pl.Series([*days, None], dtype=pl.String)
    return timeline.accounts.to_frame().with_columns(
        first_day=day_names.gather(first_indices),
        last_day=day_names.gather(last_indices),
        sent=counts[0],
        received=counts[1],
    )


def compute_centralities(pooled: PooledArcs) -> pl.DataFrame:
    """Return each node's PageRank on the unweighted arcs, and its core number without direction."""
    pagerank = igraph.Graph(pooled.node_count, pooled.arcs, directed=True).pagerank()
    edges = build_adjacency(pooled.node_count, pooled.arcs).list_edges()
    core_numbers = igraph.Graph(pooled.node_count, edges).coreness()
    table = pl.DataFrame(
        [pagerank, core_numbers], {"pagerank": float, "core_number": int}, orient="col"
    )
    # The solver's last digits depend on the number of threads.
    return table.with_columns(pl.col("pagerank").round_sig_figs(6))
