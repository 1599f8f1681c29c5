"""The tables that describe each group: its days, what it amplified, and a summary."""

import polars as pl

from dayweave.analyses.coordination.traces import normalize_url

MAX_AMPLIFIED_ITEMS = 10  # of each kind, for each group
POST_COLUMNS = ("day", "group", "row", "post", "account", "time", "traces")
DAY_COLUMNS = ("day", "group", "accounts", "posts", "share")
AMPLIFIED_COLUMNS = ("group", "kind", "item", "posts")
SUMMARY_COLUMNS = (
    "group", "size", "traces", "posts", "first_day", "last_day", "active_days", "peak_day",
    "peak_share", "p_adjusted", "camp", "camp_share",
)  # fmt: skip


def build_day_table(posts: pl.DataFrame, post_counts: dict[str, int]) -> pl.DataFrame:
    """Count the evidence `posts` by day and group. `post_counts` has all posts by day."""
    days = posts.group_by("day", "group").agg(accounts=pl.col("account").n_unique(), posts=pl.len())
    totals = pl.col("day").replace_strict(post_counts, return_dtype=pl.Int64)
    return days.with_columns(share=(pl.col("posts") / totals).round(6)).sort("day", "group")


def build_amplified_table(posts: pl.DataFrame) -> pl.DataFrame:
    """Return the most frequent reshared posts and accounts, links and hashtags in `posts`."""
    urls = pl.col("urls").list.eval(normalize_url(pl.element()))
    items = {
        "account": pl.concat_list("target"),
        "post": pl.concat_list("root"),
        "url": urls.list.unique(),
        "domain": urls.list.eval(pl.element().str.replace(r"[/?#].*", "")).list.unique(),
        "hashtag": pl.col("hashtags"),
    }
    uses = pl.concat(
        posts.select("group", kind=pl.lit(kind), item=expression).explode("item").drop_nulls()
        for kind, expression in items.items()
    )
    counts = uses.group_by("group", "kind", "item").len("posts")
    counts = counts.sort("group", "kind", "posts", "item", descending=[False, False, True, False])
    return counts.filter(pl.int_range(pl.len()).over("group", "kind") < MAX_AMPLIFIED_ITEMS)


def build_summary_table(
    members: pl.DataFrame, pairs: pl.DataFrame, days: pl.DataFrame, camps: pl.DataFrame
) -> pl.DataFrame:
    """Return SUMMARY_COLUMNS for each group of `members`. `camps` has `account` and `camp`.

    A group's `camp` is that of more than half of its members, and otherwise null.
    """
    sizes = members.group_by("group").len("size")
    tests = pairs.group_by("group").agg(
        pl.col("p_adjusted").min(), traces=pl.col("trace").unique().sort().str.join(" ")
    )
    activity = days.group_by("group").agg(
        pl.col("posts").sum(),
        first_day=pl.col("day").min(),
        last_day=pl.col("day").max(),
        active_days=pl.len(),
        peak_day=pl.col("day").get(pl.col("share").arg_max()),
        peak_share=pl.col("share").max(),
    )
    camp_sizes = (
        members.join(camps, on="account").group_by("group", "camp").len().join(sizes, on="group")
    )
    camp_shares = camp_sizes.select(
        "group", "camp", camp_share=(pl.col("len") / pl.col("size")).round(4)
    )
    summary = sizes
    for table in (tests, activity, camp_shares.filter(pl.col("camp_share") > 0.5)):
        summary = summary.join(table, on="group", how="left")
    return summary.select(SUMMARY_COLUMNS).sort("group")
