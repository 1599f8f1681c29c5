"""Cache the counts of one day, so that a new day does not read the other days' posts again."""

import polars as pl

from dayweave.analyses.events.activity import count_uses, get_local_hour, summarize_posts
from dayweave.core.io import read_parquet, write_json, write_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.posts import read_included_posts
from dayweave.graphs.settings import GraphSettings
from dayweave.graphs.stages import read_day_interactions


def write_day_activity(
    inputs: StagePaths, outputs: StagePaths, *, graph: GraphSettings, timezone: str
) -> None:
    """Write one day's totals, authors, hashtags and targets, under `graph` and in `timezone`."""
    hour = get_local_hour(timezone)
    posts = read_included_posts(inputs, graph, ["time", "root", "hashtags"]).with_columns(hour=hour)
    edges = read_parquet(inputs.pairs, ["source", "target"]).to_numpy()
    write_json(outputs.activity, summarize_posts(posts, edges))
    authors = posts.group_by(account="author").agg(posts=pl.len().cast(pl.Int32))
    write_parquet(outputs.authors, authors.sort("account"))
    hashtags = posts.select("hour", account="author", name="hashtags").explode("name")
    write_parquet(outputs.hashtag_counts, count_uses(hashtags.drop_nulls()))
    interactions = read_day_interactions(inputs, graph).table
    attention = interactions.select(hour=hour, account="source", name="target")
    write_parquet(outputs.attention_counts, count_uses(attention))
