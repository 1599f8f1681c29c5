"""Tables that describe the camps. `profiles` has a row for each account, as do the arrays."""

import numpy as np
import polars as pl

from dayweave.core.types import IntArray
from dayweave.graphs.pooled import Timeline
from dayweave.graphs.pooled_arcs import PooledArcs

MAX_BRIDGES = 100
MIN_BRIDGE_PARTNERS = 2  # in each camp


def tabulate_sizes(timeline: Timeline, camps: IntArray) -> pl.DataFrame:
    """Return each camp's accounts, those that act, and the interactions that they send."""
    sent_counts = np.zeros((3, 3))  # by the camps of the source and the target
    is_active = np.zeros(len(camps), bool)
    for pairs in timeline.days:
        sources, targets = pairs["source"].to_numpy(), pairs["target"].to_numpy()
        is_active[sources] = True
        cells = 3 * camps[sources] + camps[targets]
        sent_counts += np.bincount(cells, pairs["count"].to_numpy(), 9).reshape(3, 3)
    table = pl.DataFrame(
        {
            "camp": np.arange(3),
            "accounts": np.bincount(camps, minlength=3),
            "active_accounts": np.bincount(camps[is_active], minlength=3),
            "interactions": sent_counts.sum(axis=1).astype(np.int64),
            "within_share": sent_counts.diagonal(),
        }
    )
    table = table.with_columns((pl.col("within_share") / pl.col("interactions")).round(5))
    return table.filter(pl.col("camp") > 0, pl.col("accounts") > 0)


def rank_bridges(pooled: PooledArcs, camps: IntArray, profiles: pl.DataFrame) -> pl.DataFrame:
    """Return the accounts with the most partners in the camp where they have fewer."""
    adjacency = pooled.build_matrix().sign()
    partner_counts = {
        f"partners_{camp}": (adjacency @ (camps == camp)).astype(np.int64) for camp in (1, 2)
    }
    fewer = pl.min_horizontal(*partner_counts)
    return (
        profiles.select("account", "handle", camp=camps, **partner_counts)
        .filter(fewer >= MIN_BRIDGE_PARTNERS)
        .sort(-fewer, "account")
        .head(MAX_BRIDGES)
        .with_row_index("rank", 1)
    )


def count_labels(camps: IntArray, profiles: pl.DataFrame) -> pl.DataFrame:
    """Return the number of accounts for each camp and `label`, the most frequent first."""
    table = profiles.select("label", camp=camps).filter(pl.col("camp") > 0).drop_nulls()
    counts = table.group_by("camp", "label").len("accounts")
    return counts.sort("camp", "accounts", "label", descending=[False, True, False])
