"""Find the terms of a day's posts: which accounts used them, when, and in which phrases."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from dayweave.core.types import BoolArray, FloatArray, IntArray
from dayweave.text.languages import find_stop_word_uses
from dayweave.text.tokens import PLATFORM_STOP_WORDS, extract_tokens, has_valid_length

MIN_TERM_ACCOUNTS = 5  # a term of fewer accounts is never shown, since it could identify them
MIN_COUNTED_ACCOUNTS = 2  # most of a day's words have one account, and would double the counts
MIN_PHRASE_FRACTION = 0.5  # of a word's weight that must be next to the same word
# Of a word's mentions to its plain uses, for it to be a handle. One stray "@people" is not enough.
MIN_MENTION_RATIO = 0.1
MAX_HOURLY_COUNT = 2**16 - 1
HOURS_PER_DAY = 24


class DayTerms(NamedTuple):
    """The terms of one day.

    `pairs` has the distinct `account` and `term`, and a `weight` of at most 1. The n accounts that
    retweet one text get 1 / n each from it. `counts` has a row for each word of at least
    MIN_COUNTED_ACCOUNTS accounts that is not a stop word, with these columns:

    - `term`, and the number of `accounts` that used it;
    - `weight`: like `accounts`, but n copies of one text count as sqrt(n);
    - `is_handle`: such a word is not a term, but a baseline must count it on every day;
    - `previous`, `next`: the word that adjoins most of its uses, if there is one;
    - `hours`: the number of accounts that used it in each local hour.
    """

    pairs: pl.DataFrame
    counts: pl.DataFrame


def find_terms(posts: pl.DataFrame, handles: Collection[str] = ()) -> DayTerms:
    """Return the terms of `posts`, which has the columns `author`, `text` and `hour`.

    It may also have `is_retweet`.
    `handles` are lowercase and have no @. A word that the posts often mention is a handle too.
    """
    posts = posts.drop_nulls("text")
    accounts, authors = _index_values(posts["author"])
    # Retweets repeat their text, so each distinct text is tokenized once.
    texts, post_texts = _index_values(posts["text"])
    tokens = texts.to_frame().select(word=extract_tokens(pl.col("text"))).with_row_index("text")
    tokens = tokens.explode("word").drop_nulls()
    words, token_words = _index_values(tokens["word"])
    token_texts = tokens["text"].to_numpy()
    text_words = _build_incidence(token_texts, token_words, (len(texts), len(words)))
    account_texts = _build_incidence(authors, post_texts, (len(accounts), len(texts)))
    mention_counts = _count_mentions(words, account_texts.sum(axis=0) @ text_words)
    text_words.data[~_find_content_uses(words, text_words)] = 0
    text_words.eliminate_zeros()
    text_weights = np.sqrt(account_texts.sum(axis=0, dtype=np.float64))
    use_weights = np.ones(len(texts), np.float32)
    if "is_retweet" in posts.columns:
        retweeted = post_texts[posts["is_retweet"].to_numpy()]
        use_weights[retweeted] = text_weights[retweeted] ** -2
    word_accounts = (account_texts.multiply(use_weights).tocsr() @ text_words).tocsc()
    account_counts = np.diff(word_accounts.indptr)
    word_weights = text_weights @ text_words
    is_mentioned = mention_counts >= np.maximum(MIN_MENTION_RATIO * account_counts, 1)
    is_handle = words.is_in(handles).to_numpy() | is_mentioned

    pair_words = np.repeat(np.arange(len(words)), account_counts)
    is_term = ~is_handle[pair_words]
    pairs = pl.DataFrame(
        {
            "account": accounts.gather(word_accounts.indices[is_term]),
            "term": words.gather(pair_words[is_term]),
            "weight": word_accounts.data[is_term].clip(max=1),
        }
    )

    counted = np.flatnonzero(account_counts >= MIN_COUNTED_ACCOUNTS)
    slots = authors * HOURS_PER_DAY + posts["hour"].to_numpy()
    slot_texts = _build_incidence(slots, post_texts, (len(accounts) * HOURS_PER_DAY, len(texts)))
    slot_words = (slot_texts @ text_words[:, counted]).tocoo()
    is_phrase_word = (account_counts >= MIN_TERM_ACCOUNTS) & ~is_handle
    adjacent_weights = _weigh_adjacent_words(token_texts, token_words, text_weights, is_phrase_word)
    counts = pl.DataFrame(
        {
            "term": words.gather(counted),
            "accounts": account_counts[counted].astype(np.int32),
            "weight": np.minimum(account_counts, word_weights)[counted].astype(np.float32),
            "is_handle": is_handle[counted],
            "previous": _find_neighbors(adjacent_weights.T.tocsr(), word_weights, words)[counted],
            "next": _find_neighbors(adjacent_weights, word_weights, words)[counted],
            "hours": pack_hourly_counts(
                slot_words.col, slot_words.row % HOURS_PER_DAY, len(counted)
            ),
        }
    )
    return DayTerms(pairs, counts)


def pack_hourly_counts(rows: IntArray, hours: IntArray, row_count: int) -> pl.Series:
    """Count the pairs of `rows` and `hours`, as a column of `row_count` arrays of 24 counts."""
    cells = rows.astype(np.int64) * HOURS_PER_DAY + hours
    counts = np.bincount(cells, minlength=row_count * HOURS_PER_DAY).clip(max=MAX_HOURLY_COUNT)
    array_type = pl.Array(pl.UInt16, HOURS_PER_DAY)
    return pl.Series(counts.astype(np.uint16).reshape(-1, HOURS_PER_DAY), dtype=array_type)


def _index_values(values: pl.Series) -> tuple[pl.Series, IntArray]:
    """Return the sorted distinct `values`, and the index of each value among them."""
    distinct_values = values.unique().sort()
    indices = values.cast(pl.Enum(distinct_values)).to_physical().to_numpy().astype(np.int64)
    return distinct_values, indices


def _build_incidence(rows: IntArray, columns: IntArray, shape: tuple[int, int]) -> csr_array:
    """Return the matrix of `shape` that is 1 at each distinct pair of `rows` and `columns`."""
    matrix = csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)
    matrix.data[:] = 1
    return matrix


def _count_mentions(words: pl.Series, use_counts: FloatArray) -> FloatArray:
    """Return, for each of `words`, the entry of `use_counts` for that word after an @, or 0."""
    is_mention = words.str.starts_with("@")
    handles = words.filter(is_mention).str.strip_prefix("@")
    counts = pl.Series(use_counts[is_mention.to_numpy()], dtype=pl.Float64)
    return words.replace_strict(handles, counts, default=0.0).to_numpy()


def _find_content_uses(words: pl.Series, text_words: csr_array) -> BoolArray:
    """Return a mask of the entries of `text_words` that are neither stop words nor mentions."""
    word = pl.col("word")
    is_valid = (
        has_valid_length(word) & ~word.str.starts_with("@") & ~word.is_in(PLATFORM_STOP_WORDS)
    )
    is_valid_word = words.to_frame().select(is_valid).to_series().to_numpy()
    return is_valid_word[text_words.indices] & ~find_stop_word_uses(words.to_list(), text_words)


def _weigh_adjacent_words(
    token_texts: IntArray, token_words: IntArray, text_weights: FloatArray, is_selected: BoolArray
) -> csr_array:
    """Return the sum of `text_weights` for each ordered pair of adjacent words in `is_selected`."""
    first_words, second_words = token_words[:-1], token_words[1:]
    mask = token_texts[:-1] == token_texts[1:]
    mask &= is_selected[first_words] & is_selected[second_words] & (first_words != second_words)
    coordinates = first_words[mask], second_words[mask]
    return csr_array((text_weights[token_texts[1:][mask]], coordinates), (len(is_selected),) * 2)


def _find_neighbors(
    adjacent_weights: csr_array, word_weights: FloatArray, words: pl.Series
) -> pl.Series:
    """Return, for each of `words`, the column with most of its `word_weights`, or else null."""
    entries = adjacent_weights.tocoo()
    mask = entries.data > MIN_PHRASE_FRACTION * word_weights[entries.row]
    neighbors = np.full(len(words), -1)
    np.maximum.at(neighbors, entries.row[mask], entries.col[mask])
    return words.gather(pl.Series(neighbors).replace(-1, None))
