"""Count one day's activity, on all of its posts and components, for the timeline."""

import math

import msgspec
import numpy as np
import polars as pl

from dayweave.analyses.events.transforms import ALL_COMPONENTS_SUFFIX
from dayweave.core.types import IntArray
from dayweave.metrics.exponents import count_degrees, fit_likelihood
from dayweave.text.terms import HOURS_PER_DAY, MIN_COUNTED_ACCOUNTS, pack_hourly_counts

MAX_RESHARED_POSTS = 5
MAX_HOURLY_POSTS = 5  # so that one prolific account cannot make an hour stand out
DIGITS = 6


class DayActivity(msgspec.Struct):
    """The totals of one day. Hours are local."""

    hourly_posts: list[int]
    hourly_capped_posts: list[int]  # at most MAX_HOURLY_POSTS of each account
    has_clock_times: bool
    reshared_posts: list[str]  # by descending number of accounts that reshared them
    structure: dict[str, float | None]  # see `measure_all_components`


def get_local_hour(timezone: str) -> pl.Expr:
    """Return the hour of the column `time` in `timezone`."""
    return pl.col("time").dt.convert_time_zone(timezone).dt.hour()


def summarize_posts(posts: pl.DataFrame, edges: IntArray) -> DayActivity:
    """Return the totals of `posts`, with `author`, `time`, `hour` and `root`, and of `edges`."""
    reshares = posts.drop_nulls("root").group_by("root").agg(count=pl.col("author").n_unique())
    reshares = reshares.filter(pl.col("count") >= MIN_COUNTED_ACCOUNTS)
    reshares = reshares.sort("count", "root", descending=[True, False])
    return DayActivity(
        hourly_posts=np.bincount(posts["hour"], minlength=HOURS_PER_DAY).tolist(),
        hourly_capped_posts=count_capped_posts(posts).tolist(),
        has_clock_times=posts["time"].n_unique() > 1,
        reshared_posts=reshares["root"].head(MAX_RESHARED_POSTS).to_list(),
        structure=measure_all_components(edges),
    )


def count_capped_posts(posts: pl.DataFrame) -> IntArray:
    """Count `posts` by `hour`, with at most MAX_HOURLY_POSTS of each `author`."""
    position = pl.int_range(pl.len()).over("author", "hour")
    return np.bincount(posts.filter(position < MAX_HOURLY_POSTS)["hour"], minlength=HOURS_PER_DAY)


def measure_all_components(edges: IntArray) -> dict[str, float | None]:
    """Return `nodes`, `edges` and the DEGREE_METRICS of the distinct directed `edges`.

    The names have ALL_COMPONENTS_SUFFIX.
    """
    sources, targets = edges.astype(np.int64).T
    metrics: dict[str, float] = {"nodes": len(np.unique(edges)), "edges": len(edges)}
    if len(edges):
        in_degrees = np.bincount(targets)
        metrics |= {
            "gamma_in": fit_likelihood(*count_degrees(in_degrees)).gamma,
            "gamma_out": fit_likelihood(*count_degrees(np.bincount(sources))).gamma,
            "reciprocity": np.isin(sources << 32 | targets, targets << 32 | sources).mean(),
            "hub_share": in_degrees.max() / len(edges),
        }
    return {
        name + ALL_COMPONENTS_SUFFIX: round(float(value), DIGITS) if math.isfinite(value) else None
        for name, value in metrics.items()
    }


def count_uses(uses: pl.DataFrame) -> pl.DataFrame:
    """Return each `name` in `uses` with its `accounts`, `weight` and `hours`, as for a term.

    `uses` has the columns `name`, `account` and `hour`.
    """
    uses = uses.select("name", "account", "hour").unique()
    counts = uses.group_by("name").agg(accounts=pl.col("account").n_unique().cast(pl.Int32))
    counts = counts.filter(pl.col("accounts") >= MIN_COUNTED_ACCOUNTS).sort("name")
    cells = uses.join(counts.select("name").with_row_index("index"), on="name")
    hours = pack_hourly_counts(cells["index"].to_numpy(), cells["hour"].to_numpy(), len(counts))
    return counts.with_columns(weight=pl.col("accounts").cast(pl.Float32), hours=hours)
