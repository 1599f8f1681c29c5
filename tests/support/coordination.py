"""Tables of actions for the tests and the benchmark of `coordination`."""

import numpy as np
import polars as pl

from dayweave.analyses.coordination.detection import detect_coordination
from dayweave.analyses.coordination.settings import CoordinationSettings
from dayweave.analyses.coordination.similarity import KEY_COUNT

RESHARE_SCHEMA = dict.fromkeys(("account", "object", "second", "root_second"), pl.Int64)
FIRST_PLANTED_ACCOUNT = 10**9


def detect_groups(table, trace="reshare", **settings):
    """Return the Detection of `table`, with RESHARE_SCHEMA, and its groups as sets of accounts."""
    actions = table.sort("second", maintain_order=True).select(
        pl.col("account").cast(pl.String),
        "second",
        trace=pl.lit(trace),
        row=pl.int_range(pl.len(), dtype=pl.UInt32),
        delay=(pl.col("second") - pl.col("root_second")).cast(pl.Int32),
        keys=pl.concat_list(
            [pl.col("object").cast(pl.UInt64)] * (KEY_COUNT if trace == "text" else 1)
        ),
    )
    detection = detect_coordination(actions.lazy(), CoordinationSettings(**settings), seed=0)
    groups = detection.members.partition_by("group")
    return detection, [set(group["account"].cast(pl.Int64)) for group in groups]


def plant_campaigns(reshares, sizes, object_count, rng):
    """Add campaigns of `sizes` to `reshares`. Return the table, and each campaign's accounts.

    A campaign reshares `object_count` random objects, each from the time of a random reshare of
    it, with a turnout of 80% and up to 60 seconds of jitter.
    """
    objects = reshares["object"].unique().sort().to_numpy()
    rows, campaigns = [], []
    for size in sizes:
        accounts = FIRST_PLANTED_ACCOUNT + sum(map(len, campaigns)) + np.arange(size)
        campaigns.append(set(accounts.tolist()))
        for root in rng.choice(objects, object_count, replace=False).tolist():
            cascade = reshares.filter(object=root)
            _, _, second, root_second = cascade.row(int(rng.integers(len(cascade))))
            rows += [
                (account, root, second + int(rng.integers(61)), root_second)
                for account in accounts[rng.random(size) < 0.8].tolist()
            ]
    return pl.concat([reshares, pl.DataFrame(rows, RESHARE_SCHEMA, orient="row")]), campaigns


def shuffle_times(reshares, rng):
    """Return `reshares` with each object's times dealt at random to its sharers."""
    table = reshares.with_columns(order=rng.random(len(reshares)))
    return table.with_columns(pl.col("second").sort_by("order").over("object")).drop("order")


def read_cascades(path):
    """Read a table with `source`, `root`, `time` and `root_time` in seconds as RESHARE_SCHEMA."""
    return pl.read_csv(path).select(
        account="source", object="root", second="time", root_second="root_time"
    )
