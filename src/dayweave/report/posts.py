"""The most reshared posts of the accounts that may be named, by account and by day."""

import re
from itertools import batched
from typing import NamedTuple

import polars as pl

from dayweave.core.io import read_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.posts import read_included_posts
from dayweave.presentation.anonymization import REDACTION, redact_texts
from dayweave.presentation.blocks import ReportData

MAX_ACCOUNT_POSTS = 5
MAX_DAY_POSTS = 3
BATCH_DAYS = 16
MAX_TEXT_LENGTH = 400
MENTION = re.compile(r"@\w+(?:[.@-]\w+)*")
# The addresses of posts by the pattern of their ids. Renumbered ids are too short to match.
URL_TEMPLATES = {
    r"^(\d{10,19})$": "https://x.com/i/status/${1}",
    r"^at://([\w:.%-]+)/app\.bsky\.feed\.post/([\w.~-]+)$": "https://bsky.app/profile/${1}/post/${2}",
    r"^(?:wall)?(-?\d+_\d+)$": "https://vk.com/wall${1}",
    r"^(https://\S+)$": "${1}",  # Mastodon
}
SCHEMA = pl.Schema(
    {"account": pl.String, "post": pl.String, "day": pl.Int32, "count": pl.Int64, "text": pl.String}
)


class TopPosts(NamedTuple):
    """Tables whose `topPosts` list each post's `label`, `day`, `count`, `url` and `text`."""

    by_account: pl.DataFrame  # by `number`
    by_day: pl.DataFrame  # by the index `day`


def find_top_posts(inputs: StagePaths, study: ReportData, is_simulated: bool) -> TopPosts:
    """Rank posts by their reshares in the dumps. Simulated posts have no address."""
    named = study.profiles.drop_nulls("name").select("account", "number", label="name")
    totals, day_tables = SCHEMA.to_frame(), [SCHEMA.to_frame()]
    for batch in batched(
        enumerate(inputs.days.values() if len(named) else ()), BATCH_DAYS, strict=False
    ):
        posts = pl.concat(_count_reshares(files, index, study) for index, files in batch)
        posts = posts.join(named, on="account", how="semi")
        day_tables.append(_select_top(posts.filter(pl.col("count") > 0), "day", MAX_DAY_POSTS))
        totals = _merge_posts(pl.concat([totals, posts]))
        # A post's count can grow on any later day, so only those never reshared are dropped.
        unshared = _select_top(totals.filter(count=0), "account", MAX_ACCOUNT_POSTS)
        totals = pl.concat([totals.filter(pl.col("count") > 0), unshared])

    def group_posts(posts: pl.DataFrame, key: str) -> pl.DataFrame:
        posts = posts.join(named, on="account", maintain_order="left")
        url = pl.lit(None, pl.String) if is_simulated else _select_url()
        posts = posts.with_columns(_redact_post_texts(posts["text"], study), url=url)
        posts = posts.filter(pl.col("url").is_not_null() | pl.col("text").is_not_null())
        return posts.group_by(key).agg(topPosts=pl.struct("label", "day", "count", "url", "text"))

    by_account = group_posts(_select_top(totals, "account", MAX_ACCOUNT_POSTS), "number")
    return TopPosts(by_account, group_posts(pl.concat(day_tables), "day"))


def _count_reshares(files: StagePaths, day_index: int, study: ReportData) -> pl.DataFrame:
    """Return, in SCHEMA, the posts that were written or reshared on a day."""
    shows_text = study.settings.report.show_post_text
    columns = ["post", "root", *(["text"] if shows_text else [])]
    posts = read_included_posts(files, study.settings.graph, columns)
    text = pl.col("text").str.replace(r"^RT @\S+: ", "") if shows_text else pl.lit(None, pl.String)
    retweets = read_parquet(files.interactions, ["row", "target", "kind"]).filter(kind="retweet")
    retweets = retweets.select(pl.col("row").cast(pl.UInt32), "target")
    posts = posts.join(retweets, on="row", how="left", maintain_order="left")
    is_reshare = pl.col("target").is_not_null()
    posts = posts.filter(is_reshare | pl.col("root").is_null()).select(
        account=pl.coalesce("target", "author"),
        post=pl.when(is_reshare).then("root").otherwise("post"),
        day=day_index,
        count=is_reshare,
        text=text,
    )
    return _merge_posts(posts.drop_nulls("post").cast(SCHEMA))


def _merge_posts(posts: pl.DataFrame) -> pl.DataFrame:
    """Return a row per post, with its first day and first text: a retweet's may be truncated."""
    return posts.group_by("account", "post").agg(
        pl.min("day"), pl.sum("count"), pl.col("text").first(ignore_nulls=True)
    )


def _select_top(posts: pl.DataFrame, key: str, max_count: int) -> pl.DataFrame:
    posts = posts.sort("count", "day", "post", "account", descending=True)
    return posts.filter(pl.int_range(pl.len()).over(key) < max_count)


def _select_url() -> pl.Expr:
    post = pl.col("post")
    return pl.coalesce(
        pl.when(post.str.contains(pattern)).then(post.str.replace(pattern, template))
        for pattern, template in URL_TEMPLATES.items()
    )


def _redact_post_texts(texts: pl.Series, study: ReportData) -> pl.Series:
    """Remove the links from `texts`, and every mention of an account that may not be named."""
    if not texts.count():
        return texts
    texts = texts.str.replace_all(r"https?://\S+", "[link]")
    if not study.settings.report.name_everyone:
        names = set(study.profiles["name"].drop_nulls().str.to_lowercase())
        texts = pl.Series(
            texts.name,
            [
                text
                and MENTION.sub(
                    lambda match: match[0] if match[0].lower() in names else f"@{REDACTION}", text
                )
                for text in texts
            ],
            pl.String,
        )
    return redact_texts(texts, study).str.head(MAX_TEXT_LENGTH)
