"""Turn a day's bursting words into the terms and phrases that name its story."""

import string
from collections.abc import Collection, Iterable

import polars as pl

from dayweave.text.tokens import UNSPACED_SCRIPTS

MAX_PHRASE_WORDS = 3
MIN_STEM_LENGTH = 4
MAX_SUFFIX_LENGTH = 2  # of the shorter of two forms of one word
PHRASE_SEPARATOR = "_"  # a list is separated by spaces, and no word contains this


def build_phrases(
    words: Iterable[str], counts: pl.DataFrame, handles: Collection[str], max_count: int
) -> list[str]:
    """Return up to `max_count` phrases for the ranked `words`, with no word twice.

    `counts` has each `name` of the day, with its `previous` and `next`. A word grows into a phrase
    by the neighbors that adjoin most of its uses, except for `handles`.
    """
    previous_words, next_words = (
        dict(counts.select("name", side).drop_nulls().iter_rows()) for side in ("previous", "next")
    )
    used_words: list[str] = []
    phrases: list[str] = []
    for word in words:
        phrase = [word]
        for neighbors, end in ((next_words, -1), (previous_words, 0)):
            while len(phrase) < MAX_PHRASE_WORDS and phrase[end] in neighbors:
                neighbor = neighbors[phrase[end]]
                if neighbor in handles or neighbor in phrase or neighbor in used_words:
                    break
                phrase.insert(len(phrase) if end else 0, neighbor)
        # A hashtag often spells a phrase without spaces. The phrase is easier to read.
        hashtag = "".join(phrase)
        if len(phrase) > 1 and hashtag in phrases:
            phrases[phrases.index(hashtag)] = _join_words(phrase)
        elif any(_is_same_word(word, other) for other in used_words):
            continue
        else:
            phrases.append(_join_words(phrase))
        used_words += [*phrase, hashtag]
        if len(phrases) == max_count:
            break
    return phrases


def _join_words(words: list[str]) -> str:
    """Join `words` by PHRASE_SEPARATOR, unless their script has no spaces."""
    is_unspaced = (
        not words[0].isascii() and pl.Series(words).str.contains(f"^[{UNSPACED_SCRIPTS}]").all()
    )
    return ("" if is_unspaced else PHRASE_SEPARATOR).join(words)


def _is_same_word(first: str, second: str) -> bool:
    """Return whether `first` and `second` differ only in a suffix or a number, in any language."""
    first, second = first.rstrip(string.digits), second.rstrip(string.digits)
    prefix_length = max(MIN_STEM_LENGTH, min(len(first), len(second)) - MAX_SUFFIX_LENGTH)
    return first[:prefix_length] == second[:prefix_length]
