"""The leading accounts of camps and communities."""

import polars as pl

from dayweave.core.types import IntArray
from dayweave.graphs.pooled_arcs import NON_RETWEET_WEIGHT, PooledArcs

MAX_LEADERS = 20  # of each group


def rank_leaders(
    pooled: PooledArcs, groups: IntArray, profiles: pl.DataFrame, group_column: str
) -> pl.DataFrame:
    """Return the accounts that most of their own group retweet, or else address.

    Attention from other groups is left out, since it includes that of opponents. `groups` and
    `profiles` have a row for each node of `pooled`; group 0 is no group.
    """
    retweeter_counts, partner_counts = pooled.count_partners(groups)
    table = profiles.select(
        pl.Series(group_column, groups),
        "account",
        "handle",
        retweeted_by=retweeter_counts,
        addressed_by=partner_counts,
    ).filter(pl.col(group_column) > 0, pl.col("addressed_by") > 0)
    other_partners = pl.col("addressed_by") - pl.col("retweeted_by")
    weight = pl.col("retweeted_by") + NON_RETWEET_WEIGHT * other_partners
    table = table.sort(group_column, -weight, "account")
    table.insert_column(1, pl.int_range(1, pl.len() + 1).over(group_column).alias("rank"))
    return table.filter(pl.col("rank") <= MAX_LEADERS)
