"""The stage that counts one day's hashtags, domains and pairs of hashtags."""

import polars as pl

from dayweave.analyses.entities.domains import SHORTENERS, extract_domains
from dayweave.core.io import write_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.posts import read_included_posts, select_retweets
from dayweave.graphs.settings import GraphSettings

MAX_PAIRED_HASHTAGS = 30  # in one post, whose pairs grow as the square of its hashtags
POST_COUNTS = {
    "posts": pl.len().cast(pl.Int32),
    "retweets": pl.col("is_retweet").sum().cast(pl.Int32),
}


def write_day_entities(inputs: StagePaths, outputs: StagePaths, *, graph: GraphSettings) -> None:
    """Write one day's `entity_uses` and `day_pairs`, without the accounts in `graph.leave_out`."""
    posts = read_included_posts(inputs, graph, ["root", "text", "hashtags", "urls"])
    posts = posts.filter((pl.col("hashtags").list.len() > 0) | (pl.col("urls").list.len() > 0))
    posts = posts.with_columns(is_retweet=select_retweets(inputs))
    write_parquet(outputs.entity_uses, count_entity_uses(posts))
    write_parquet(outputs.day_pairs, count_hashtag_pairs(posts))


def count_entity_uses(posts: pl.DataFrame) -> pl.DataFrame:
    """Return `kind, item, account, posts, retweets, weight` for each item of each author.

    `posts` has `row, author, root, text, hashtags, urls, is_retweet`. `kind` is hashtag, domain or
    shortener. Each of the day's n retweets of a post weighs 1 / n, any other post 1, and `weight`
    is the maximum over the account's posts with the item.
    """
    content = pl.when("is_retweet").then(pl.coalesce("root", "text"))
    copy_count = pl.when(content.is_not_null()).then(pl.len().over(content)).otherwise(1)
    posts = posts.with_columns(weight=(1 / copy_count).cast(pl.Float32))
    columns = ("row", "author", "is_retweet", "weight")
    hashtags = posts.select(*columns, item="hashtags").explode("item").drop_nulls("item")
    links = posts.select(*columns, item="urls").explode("item").drop_nulls("item")
    links = links.with_columns(extract_domains(links["item"])).drop_nulls("item")
    is_shortener = pl.col("item").is_in(SHORTENERS)
    links = links.unique(["row", "item"]).with_columns(
        kind=pl.when(is_shortener).then(pl.lit("shortener")).otherwise(pl.lit("domain"))
    )
    return (
        pl.concat([hashtags.with_columns(kind=pl.lit("hashtag")), links])
        .group_by("kind", "item", account="author")
        .agg(**POST_COUNTS, weight=pl.col("weight").max())
        .sort("kind", "item", "account")
    )


def count_hashtag_pairs(posts: pl.DataFrame) -> pl.DataFrame:
    """Return `source, target, posts, retweets, account_days`, with `source` < `target`."""
    posts = posts.filter(pl.col("hashtags").list.len().is_between(2, MAX_PAIRED_HASHTAGS))
    uses = posts.select("row", "author", "is_retweet", source="hashtags").explode("source")
    return (
        uses.join(uses.select("row", target="source"), on="row")
        .filter(pl.col("source") < pl.col("target"))
        .group_by("source", "target")
        .agg(**POST_COUNTS, account_days=pl.col("author").n_unique().cast(pl.Int32))
        .sort("source", "target")
    )
