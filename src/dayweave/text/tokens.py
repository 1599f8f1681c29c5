"""Split text into words and mentions, dropping URLs and email addresses.

A mention retains its @. A hashtag is a word.
"""

import polars as pl

MIN_WORD_LENGTH = 3  # in characters, except in scripts of three or more UTF-8 bytes per character
MAX_WORD_LENGTH = 40
PLATFORM_STOP_WORDS = ("rt", "via", "amp")
# Word boundaries are ASCII: with Unicode ones, any other character selects a slower regex engine.
IGNORED_PATTERN = "|".join(
    [
        r"(?:https?:|www\.)\S*",  # a URL
        r"[a-z0-9_.+-]+@[\w-]+\.[\w.-]+",  # an email address
        # A URL without a scheme.
        r"(?:^|[^@\w.-])[a-z0-9.-]+\.(?:[a-z]{2,}/\S*|(?:com|org|net|gov|edu|social|ru)(?-u:\b))",
        r"&#?\w+;",  # an HTML entity
        r"@?\w*…\s*$",  # the partial token at the end of a truncated retweet
    ]
)
VK_MENTION_PATTERN = r"\[([\w.]+)(?::[\w-]+)?\|[^\]]*\]"
MENTION_PATTERN = r"@[a-z0-9_-]+(?:\.[a-z0-9_-]+(?-u:\b))*"
# Text in these scripts has no spaces, and is split into pairs of characters.
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
WORD_PATTERN = (
    rf"[{UNSPACED_SCRIPTS}]{{2}}"
    r"|\d+[a-z]{4}[a-z\d]*"  # such as the hashtag "2020census", but not "10am" or "21st"
    rf"|[\p{{L}}--[{UNSPACED_SCRIPTS}]][\p{{L}}\p{{M}}\d--[{UNSPACED_SCRIPTS}]]+"
)


def extract_tokens(text: pl.Expr) -> pl.Expr:
    """Return the list of lowercase words and mentions in each string of `text`."""
    return (
        text.str.to_lowercase()
        .str.replace_all(IGNORED_PATTERN, " ")
        .str.replace_all(VK_MENTION_PATTERN, " @$1 ")
        .str.normalize("NFKC")  # maps styled letters, such as mathematical bold, to plain ones
        .str.to_lowercase()
        .str.replace_all("\u0451", "\u0435")  # the diaeresis is optional in Russian
        .str.extract_all(f"{MENTION_PATTERN}|{WORD_PATTERN}")
    )


def has_valid_length(word: pl.Expr) -> pl.Expr:
    """Return whether `word` is between MIN_WORD_LENGTH and MAX_WORD_LENGTH."""
    length = word.str.len_chars()
    is_long_enough = (length >= MIN_WORD_LENGTH) | (word.str.len_bytes() >= 3 * length)
    return is_long_enough & (length <= MAX_WORD_LENGTH)
