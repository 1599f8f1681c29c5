"""Build a day's graph: its interactions, restricted to the components that are selected."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.core.io import read_parquet, write_json, write_parquet
from dayweave.core.paths import StagePaths
from dayweave.core.types import IntArray
from dayweave.graphs.directed import (
    DirectedGraph,
    extract_components,
    index_accounts,
    resolve_accounts,
)
from dayweave.graphs.settings import GraphSettings

UBIQUITOUS_FRACTION = 0.8  # of the posts that have a hashtag
MAX_COUNT = 2**31 - 1


class DayInteractions(NamedTuple):
    """A day's interactions of the selected kinds, without the accounts to leave out."""

    table: pl.DataFrame  # with the `rank` in `hashtags` of each post's most used hashtag
    posts: pl.DataFrame  # author, root and hashtags
    hashtags: list[str]  # from most to least used
    post_ranks: IntArray

    def filter_top_hashtags(self, count: int | None) -> pl.DataFrame:
        """Return the rows of `table` with one of the `count` most used hashtags; all for None."""
        if count is None:
            return self.table
        return self.table.filter(pl.col("rank") < min(count, len(self.hashtags)))


def read_day_interactions(inputs: StagePaths, graph: GraphSettings) -> DayInteractions:
    """Read the `interactions`, `posts` and `profiles` of `inputs`, and apply `graph`'s filters."""
    table = read_parquet(inputs.interactions, ["row", "time", "source", "target", "kind", "weight"])
    posts = read_parquet(inputs.posts, ["author", "root", "hashtags"])
    profiles = read_parquet(inputs.profiles) if graph.leave_out else pl.DataFrame()
    return select_day_interactions(table, posts, profiles, graph)


def select_day_interactions(
    table: pl.DataFrame, posts: pl.DataFrame, profiles: pl.DataFrame, graph: GraphSettings
) -> DayInteractions:
    """Apply `graph`'s filters to `table`, the interactions of `posts`."""
    table = table.filter(pl.col("kind").is_in(graph.kinds))
    if graph.leave_out:
        excluded = resolve_accounts(graph.leave_out, profiles)
        table = table.filter(~pl.any_horizontal(pl.col("source", "target").is_in(excluded)))
    hashtags, ranks = _rank_hashtags(posts)
    table = table.with_columns(rank=ranks[table["row"].to_numpy()])
    return DayInteractions(table, posts, hashtags, ranks)


def write_day_graph(
    day: DayInteractions, settings: GraphSettings, outputs: StagePaths
) -> tuple[DirectedGraph, dict[str, int]]:
    """Write the graph's files. Return the graph, and the counts of interactions and accounts."""
    interactions = day.filter_top_hashtags(settings.top_hashtags)
    accounts, pairs = index_accounts(interactions)
    graph = extract_components(
        accounts, pairs, settings.component, interactions["weight"].to_numpy()
    )
    write_parquet(outputs.accounts, _count_own_posts(accounts, interactions, day.posts))
    write_parquet(outputs.pairs, build_pair_table(interactions, pairs))

    leading_hashtags = _find_leading_hashtags(interactions, day)
    nodes = graph.accounts.to_frame().join(
        leading_hashtags, on="account", how="left", maintain_order="left"
    )
    nodes = nodes.with_columns(
        in_degree=graph.in_degrees, out_degree=graph.out_degrees, number=_draw_pseudonyms(graph)
    )
    write_parquet(outputs.nodes, nodes)
    sources, targets = graph.edges.T
    write_parquet(
        outputs.edges, pl.DataFrame({"source": sources, "target": targets, "weight": graph.weights})
    )
    counts = {"interactions": len(interactions), "accounts": len(accounts)}
    write_json(outputs.graph_counts, counts)
    return graph, counts


def _rank_hashtags(posts: pl.DataFrame) -> tuple[list[str], IntArray]:
    """Return the hashtags by descending use, and each post's best rank (their count if none)."""
    uses = posts.select("hashtags").with_row_index("row").explode("hashtags").drop_nulls()
    ranking = (
        uses.group_by("hashtags")
        .len()
        .sort("len", "hashtags", descending=[True, False])
        .with_row_index("rank")
    )
    ranked_uses = uses.join(ranking, on="hashtags")
    best_ranks = np.full(len(posts), len(ranking))
    np.minimum.at(best_ranks, ranked_uses["row"].to_numpy(), ranked_uses["rank"].to_numpy())
    return ranking["hashtags"].to_list(), best_ranks


def _count_own_posts(
    accounts: pl.Series, interactions: pl.DataFrame, posts: pl.DataFrame
) -> pl.DataFrame:
    """Return each account's original posts: those written, or those retweeted if that is more."""
    posts = posts.select("author", "root").with_row_index("row")
    retweets = interactions.filter(kind="retweet").select("row", account="target")
    originals = posts.filter(pl.col("root").is_null()).join(retweets, on="row", how="anti")
    written = originals.group_by(account="author").len("written")
    retweeted = retweets.join(posts, on="row").group_by("account").agg(pl.col("root").n_unique())
    table = accounts.to_frame()
    for counts in (written, retweeted):
        table = table.join(counts, on="account", how="left", maintain_order="left")
    return table.select("account", posts=pl.max_horizontal("written", "root", 0).cast(pl.Int32))


def build_pair_table(
    interactions: pl.DataFrame, pairs: IntArray, keys: Sequence[str] = ()
) -> pl.DataFrame:
    """Aggregate `interactions` by the columns `keys` and by ordered pair, in every component."""
    reshare_weight = pl.col("weight") * pl.col("kind").is_in(["retweet", "quote"])
    retweet_weight = pl.col("weight") * (pl.col("kind") == "retweet")
    indexed = interactions.with_columns(source=pairs[:, 0], target=pairs[:, 1])
    return (
        indexed.group_by(*keys, pl.col("source", "target").cast(pl.Int32))
        .agg(
            count=pl.col("weight").sum().clip(0, MAX_COUNT).cast(pl.Int32),
            reshares=reshare_weight.sum().clip(0, MAX_COUNT).cast(pl.Int32),
            retweets=retweet_weight.sum().clip(0, MAX_COUNT).cast(pl.Int32),
            last=pl.col("time").max().dt.epoch("s"),
        )
        .sort(*keys, "source", "target")
    )


def _draw_pseudonyms(graph: DirectedGraph) -> IntArray:
    """Return a permutation of 1 to n, seeded by the digest of all the graph's accounts.

    Node indices would tell a report's reader which ids or handles a node sorts between.
    """
    digest = hashlib.sha256("\n".join(graph.accounts).encode()).digest()
    return 1 + np.random.default_rng(list(digest)).permutation(graph.node_count)


def _find_leading_hashtags(interactions: pl.DataFrame, day: DayInteractions) -> pl.DataFrame:
    """Return the hashtag under which each account has the most `interactions`.

    A hashtag that nearly every post has, such as the collection's search term, is ignored.
    """
    hashtags, ranks = day.hashtags, day.post_ranks
    tagged_count = (ranks < len(hashtags)).sum()
    if len(hashtags) > 1 and (ranks == 0).sum() > UBIQUITOUS_FRACTION * tagged_count:
        other_hashtags = pl.col("hashtags").list.filter(pl.element() != hashtags[0])
        hashtags, ranks = _rank_hashtags(day.posts.select(other_hashtags))
    tagged = interactions.with_columns(rank=ranks[interactions["row"].to_numpy()])
    tagged = tagged.filter(pl.col("rank") < len(hashtags))
    uses = pl.concat(tagged.select("rank", account=column) for column in ("source", "target"))
    leading = (
        uses.group_by("account", "rank")
        .len()
        .sort("len", "rank", descending=[True, False])
        .unique("account", keep="first")
    )
    return leading.select(
        "account", hashtag=pl.Series(hashtags, dtype=pl.String).gather(leading["rank"])
    )
