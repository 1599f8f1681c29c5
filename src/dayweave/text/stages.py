"""Write and read the terms of one day."""

from pathlib import Path

import polars as pl

from dayweave.core.io import read_parquet, write_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.posts import read_included_posts, select_retweets
from dayweave.graphs.settings import GraphSettings
from dayweave.text.terms import find_terms


def write_day_terms(
    inputs: StagePaths, outputs: StagePaths, *, graph: GraphSettings, timezone: str
) -> None:
    """Write one day's terms, without the accounts in `graph.leave_out`. Hours are in `timezone`."""
    posts = read_included_posts(inputs, graph, ["time", "text", "root"])
    posts = posts.with_columns(is_retweet=select_retweets(inputs))
    posts = posts.with_columns(hour=pl.col("time").dt.convert_time_zone(timezone).dt.hour())
    # Where no dump has an id for a handle, the handle is the account.
    profiles = read_parquet(inputs.profiles, ["account", "handle"])
    author_handles = profiles.filter(pl.col("account").is_in(posts["author"].implode()))["handle"]
    names = pl.concat([author_handles, posts["author"]])
    terms = find_terms(posts, names.drop_nulls().unique().str.to_lowercase().to_list())
    write_parquet(outputs.terms, terms.pairs)
    write_parquet(outputs.term_counts, terms.counts)


def read_account_terms(path: Path) -> pl.DataFrame:
    """Return the distinct `account` and `term` of the day whose `TermPaths.terms` is `path`.

    The rows are sorted by term and account. A day without text has none.
    """
    return read_parquet(path, ["account", "term"])
