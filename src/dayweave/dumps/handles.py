"""Extract what a dump says about ids and handles, for the index to resolve across the study."""

from typing import Any

import polars as pl

from dayweave.dumps.accounts import make_handle_reference
from dayweave.dumps.records import SEPARATOR, UNKNOWN_ACCOUNT
from dayweave.dumps.snowflake import MIN_ID_LENGTH

TIME_TYPE: Any = pl.Datetime("us", "UTC")
# `name` is the reference "@handle" in lower case. The times are null if no post dates the pair.
PAIR_SCHEMA = pl.Schema(
    {
        "name": pl.String,
        "account": pl.String,
        "handle": pl.String,
        "day": pl.Date,
        "first": TIME_TYPE,
        "last": TIME_TYPE,
    }
)
REFERENCE_SCHEMA = pl.Schema({"day": pl.Date, "name": pl.String})
POST_COLUMN_BY_AUTHOR_COLUMN = {
    "author": "post",
    "retweet": "root",
    "quote": "quoted_post",
    "reply": "replied_post",
}


def extract_handle_tables(posts: pl.DataFrame, profiles: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Return the tables that a batch's normalized `posts` and its `profiles` add to the dump's.

    - `pairs`: each id with its handle, dated by the posts of the same page.
    - `references`: the handles that each day's posts use without an id.
    - `handle_claims`, `id_claims`: authors of posts that are known only by handle, or only by id.
      Two claims about one post, from any dumps, are one more pair.
    """
    pairs = _extract_pairs(posts, profiles)
    claims = extract_claims(posts, "day", "time")
    is_handle = pl.col("reference").str.starts_with("@")
    has_handle = pl.col("reference").is_in(pairs["account"].implode())
    return {
        "pairs": pairs,
        "references": _extract_references(posts),
        "handle_claims": claims.filter(is_handle),
        "id_claims": claims.filter(~is_handle).filter(~has_handle),
    }


def extract_claims(posts: pl.DataFrame, *extra_columns: str) -> pl.DataFrame:
    """Return `post`, `reference` and `extra_columns` for each author that `posts` attribute.

    Post ids shorter than MIN_ID_LENGTH are omitted, because they may not be unique across dumps.
    """
    claims = pl.concat(
        posts.select(pl.col(post).alias("post"), pl.col(author).alias("reference"), *extra_columns)
        for author, post in POST_COLUMN_BY_AUTHOR_COLUMN.items()
    )
    has_global_id = pl.col("post").str.len_bytes() >= MIN_ID_LENGTH
    return claims.filter(pl.col("reference") != UNKNOWN_ACCOUNT, has_global_id)


def join_claims(handle_claims: pl.LazyFrame, id_claims: pl.LazyFrame) -> pl.LazyFrame:
    """Return the `handle_claims` whose post has exactly one id in `id_claims`, as `account`."""
    authors = id_claims.select("post", account="reference").unique()
    return handle_claims.join(authors.unique("post", keep="none"), on="post")


def _extract_pairs(posts: pl.DataFrame, profiles: pl.DataFrame) -> pl.DataFrame:
    pairs = profiles.lazy().filter(pl.col("handle") != "", ~pl.col("account").str.starts_with("@"))
    page_times = (
        posts.lazy()
        .group_by("page", "day")
        .agg(first=pl.col("time").min(), last=pl.col("time").max())
    )
    pairs = (
        pairs.join(page_times, on="page", how="left")
        .group_by("account", "handle", "day")
        .agg(pl.col("first").min(), pl.col("last").max())
    )
    pairs = pairs.with_columns(name=make_handle_reference(pl.col("handle")))
    return pairs.select(*PAIR_SCHEMA).collect(engine="streaming")


def _extract_references(posts: pl.DataFrame) -> pl.DataFrame:
    # A retweet's other targets are its original's, and yield no interaction.
    own_posts = posts.select("day", "quote", "reply", "mentions").filter(posts["retweet"].is_null())
    mentions = own_posts.filter(pl.col("mentions").str.contains("@", literal=True))
    tables = [
        *(posts.select("day", name=column) for column in ("author", "retweet", "via")),
        *(own_posts.select("day", name=column) for column in ("quote", "reply")),
        mentions.select("day", name=pl.col("mentions").str.split(SEPARATOR)).explode("name"),
    ]
    return pl.concat(tables).filter(pl.col("name").str.starts_with("@")).unique()
