"""Read a day's posts without those of the accounts in `graph.leave_out`."""

import polars as pl

from dayweave.core.io import read_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.directed import resolve_accounts
from dayweave.graphs.settings import GraphSettings


def read_included_posts(
    inputs: StagePaths, graph: GraphSettings, columns: list[str]
) -> pl.DataFrame:
    """Return `row`, `author` and `columns` of the `posts` of `inputs`.

    The posts of the accounts in `graph.leave_out` are dropped, and so are the retweets of them.
    That needs the inputs `profiles` and `interactions`.
    """
    posts = read_parquet(inputs.posts, ["author", *columns]).with_row_index("row")
    if not graph.leave_out:
        return posts
    excluded = resolve_accounts(graph.leave_out, read_parquet(inputs.profiles))
    interactions = read_parquet(inputs.interactions, ["row", "target", "kind"])
    retweets = interactions.filter(pl.col("target").is_in(excluded), kind="retweet")
    is_excluded_retweet = pl.col("row").is_in(retweets["row"].implode())
    return posts.filter(~pl.col("author").is_in(excluded), ~is_excluded_retweet)


def select_retweets(inputs: StagePaths) -> pl.Expr:
    """Return whether a post is a retweet, from its `row`, `root` and `text` and `interactions`.

    A retweet of the account's own post has no interaction, and some formats have no `root`.
    """
    rows = read_parquet(inputs.interactions, ["row", "kind"]).filter(kind="retweet")["row"]
    has_prefix = pl.col("text").str.starts_with("RT @").fill_null(False)
    return pl.col("row").is_in(rows.implode()) | pl.col("root").is_not_null() | has_prefix
