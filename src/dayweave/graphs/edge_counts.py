"""Count the interactions of each ordered pair of accounts, by kind."""

import polars as pl

from dayweave.core.kinds import KIND_COLUMNS

COUNT_COLUMNS = ("weight", *KIND_COLUMNS.values())


def count_edges(interactions: pl.DataFrame) -> pl.DataFrame:
    """Return `source`, `target` and COUNT_COLUMNS for each pair in `interactions`, unsorted."""
    weight = pl.col("weight")
    by_kind = {name: weight * (pl.col("kind") == kind) for kind, name in KIND_COLUMNS.items()}
    return sum_edges([interactions.select("source", "target", weight, **by_kind)])


def sum_edges(tables: list[pl.DataFrame]) -> pl.DataFrame:
    """Return the sums of COUNT_COLUMNS by pair over `tables`, unsorted."""
    return pl.concat(tables).group_by("source", "target").agg(pl.sum(*COUNT_COLUMNS))
