"""Count each post once, however many records hold it."""

import polars as pl

from dayweave.dumps.accounts import resolve_reference
from dayweave.dumps.records import SEPARATOR
from dayweave.dumps.snowflake import get_plausible_id_time

MIN_UNIQUE_ID_LENGTH = 8  # a shorter id may be a row number, which other files use for other posts
POST_COLUMNS = (
    "post", "time", "author", "text", "hashtags", "root", "root_time", "via", "language", "urls",
)  # fmt: skip
IDENTIFYING_COLUMNS = (
    "author", "time", "retweet", "quote", "reply", "mentions", "root", "via", "text", "weight",
)  # fmt: skip


def add_post_keys(records: pl.DataFrame) -> pl.DataFrame:
    """Add to `records` the column `key`, which is equal for all records of one post.

    A record without a post id is identified by IDENTIFYING_COLUMNS. If it has no time of day, equal
    rows of one dump are different posts. A mention with the source, target and exact time of a
    retweet or reply is another record of that post.
    """
    second = pl.col("time").dt.epoch("s").cast(pl.String)
    qualified_id = pl.concat_str("post", "author", second, separator=SEPARATOR)
    is_short = pl.col("post").str.len_bytes() < MIN_UNIQUE_ID_LENGTH
    id_key = pl.when(is_short).then(qualified_id).otherwise(_qualify_colliding_ids(records))
    # Not every source has a Bluesky repost's URI, but an account can repost each post only once.
    is_bluesky_repost = pl.col("root").str.starts_with("at://")
    repost_key = pl.concat_str("author", "root", separator=SEPARATOR)
    id_key = pl.when(is_bluesky_repost).then(repost_key).otherwise(id_key)
    if not records["post"].null_count():
        return records.with_columns(key=id_key)
    fields = (
        pl.col(name).to_physical().cast(pl.String).fill_null("") for name in IDENTIFYING_COLUMNS
    )
    has_no_id = pl.col("post").is_null()
    records = records.with_columns(
        key=pl.coalesce(id_key, pl.concat_str(pl.lit(""), *fields, separator=SEPARATOR)),
        response_target=pl.when(has_no_id, ~pl.col("is_date_only")).then(
            pl.coalesce("retweet", "reply")
        ),
    )
    if records["is_date_only"].any():
        occurrence = pl.when(has_no_id, "is_date_only").then(
            pl.int_range(pl.len()).over("dump", "key")
        )
        records = records.with_columns(
            key=pl.concat_str("key", occurrence, separator=SEPARATOR, ignore_nulls=True)
        )
    responses = (
        records.drop_nulls("response_target")
        .group_by("author", "time", mentions="response_target")
        .agg(response_key=pl.col("key").min())
    )
    is_mention = pl.all_horizontal(pl.col("post", "retweet", "quote", "reply").is_null())
    joined = records.join(responses, on=["author", "time", "mentions"], how="left")
    key = pl.coalesce(pl.when(is_mention).then("response_key"), "key")
    return joined.with_columns(key=key).drop("response_target", "response_key")


def _qualify_colliding_ids(records: pl.DataFrame) -> pl.Expr:
    """Return the post id, with the author where `records` give one id to different authors.

    An id and a handle may be one author, and so may two handles if the id is verifiably X's.
    """
    post, author = pl.col("post"), pl.col("author")
    copies = records.select("post", "author", "time").filter(
        post.is_not_null(), post.is_duplicated()
    )
    is_handle = author.str.starts_with("@")
    copies = copies.filter(~is_handle | get_plausible_id_time(post, pl.col("time")).is_null())
    author_counts = copies.group_by("post", is_handle=is_handle).agg(author.n_unique())
    colliding_ids = author_counts.filter(author > 1)["post"].implode()
    qualified_id = pl.concat_str(post, author, separator=SEPARATOR)
    return pl.when(post.is_in(colliding_ids)).then(qualified_id).otherwise(post)


def merge_duplicates(records: pl.DataFrame) -> pl.DataFrame:
    """Return one row per `key` in time order, with its `row` index and the first `dump` it is in.

    Of records that differ, the most complete wins. The first would depend on the files' names.
    The time is the one nearest to that in the post's id, if it has one.
    """
    id_distance = (pl.col("time") - get_plausible_id_time(pl.col("post"), pl.col("time"))).abs()
    columns = ["key", "dump", *POST_COLUMNS, "weight"]
    is_duplicated = records["key"].is_duplicated()
    completeness_order = [
        pl.col("author").str.starts_with("@"),
        *(-pl.col(name).str.len_bytes().cast(pl.Int64) for name in ("hashtags", "text", "urls")),
        *POST_COLUMNS,
    ]
    merged = (
        records.filter(is_duplicated)
        .sort(completeness_order, nulls_last=True)
        .with_columns(id_distance=id_distance)
        .group_by("key")
        .agg(
            pl.col("dump").min(),
            pl.col("weight").max(),
            pl.col("time").sort_by("is_date_only", "id_distance", "time", nulls_last=True).first(),
            pl.col([name for name in POST_COLUMNS if name != "time"]).drop_nulls().first(),
        )
    )
    posts = pl.concat([records.select(columns).filter(~is_duplicated), merged.select(columns)])
    posts = posts.with_columns(resolve_reference(pl.col("author", "via"))).sort("time", "key")
    return _inherit_from_originals(posts).with_row_index("row")


def _inherit_from_originals(posts: pl.DataFrame) -> pl.DataFrame:
    """Give retweets, whose text is truncated or absent, their original's content."""
    originals = posts.select(
        root="post",
        root_hashtags=pl.when(pl.col("hashtags") != "").then("hashtags"),
        root_text="text",
        root_language="language",
        root_urls=pl.when(pl.col("urls") != "").then("urls"),
    ).unique("root", keep="none")
    posts = posts.join(originals, on="root", how="left", maintain_order="left")
    hashtags = pl.coalesce("root_hashtags", "hashtags").str.extract_all(f"[^{SEPARATOR}]+")
    urls = pl.coalesce("root_urls", "urls", pl.lit("")).str.extract_all(f"[^{SEPARATOR}]+")
    return posts.with_columns(
        text=pl.coalesce("text", "root_text"),
        hashtags=hashtags.list.unique(maintain_order=True),
        language=pl.coalesce("root_language", "language"),
        urls=urls.list.unique(maintain_order=True),
    ).drop("root_hashtags", "root_text", "root_language", "root_urls")
