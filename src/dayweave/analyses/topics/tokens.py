"""Tokenize a day's posts for the topic models.

The default model uses mentions as terms, but never displays them.
"""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl

from dayweave.text.tokens import extract_tokens


class TokenizedPosts(NamedTuple):
    """One day's tokens.

    `vocabulary` has each `word` and its frequency, `uses`. `posts` is in time order, and is lazy
    because all days together would not fit in memory. Its columns are:

    - `account`;
    - `words`: row indices into `vocabulary`;
    - `spoken`: whether any token is not a mention;
    - `age`: the post's rank among the account's posts, from 1 for the latest.
    """

    vocabulary: pl.DataFrame
    posts: pl.LazyFrame


def filter_posts(posts: pl.DataFrame, excluded_accounts: Collection[str]) -> pl.DataFrame:
    """Return `posts` without those by `excluded_accounts`, and without reposts that have no text.

    A Bluesky repost of another day's post has no text, and must not count towards `topics.posts`.
    """
    is_textless_repost = pl.col("text").is_null() & pl.col("root").is_not_null()
    return posts.filter(~is_textless_repost, ~pl.col("author").is_in(excluded_accounts))


def tokenize_posts(posts: pl.DataFrame) -> TokenizedPosts:
    """Tokenize `posts`, which is in time order and has the columns `author` and `text`."""
    table = posts.select(account="author", text=pl.col("text").fill_null(""))
    # Retweets repeat their text, so each distinct text is tokenized once.
    texts = table.group_by("text", maintain_order=True).len("uses")
    texts = texts.with_columns(words=extract_tokens(pl.col("text")))
    occurrences = texts.select("uses", word="words").explode("word").drop_nulls()
    vocabulary = occurrences.group_by("word").sum().sort("word")
    words = pl.col("words")
    texts = texts.select(
        "text",
        words.cast(pl.List(pl.Enum(vocabulary["word"]))).to_physical().cast(pl.List(pl.Int32)),
        spoken=words.list.eval(~pl.element().str.starts_with("@")).list.any(),
    )
    table = table.join(texts, on="text", maintain_order="left").drop("text")
    age = pl.col("account").cum_count(reverse=True).over("account")
    return TokenizedPosts(vocabulary, table.with_columns(age=age).lazy())
