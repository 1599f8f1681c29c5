"""Which accounts a report may name. Any other has one number, which pseudonyms.csv resolves."""

import hashlib
import re
from collections.abc import Iterable

import numpy as np
import polars as pl

from dayweave.core.schemas import align_profiles
from dayweave.presentation.blocks import ReportData
from dayweave.presentation.settings import ReportSettings

PSEUDONYM_PREFIX = "account "
UNKNOWN_ACCOUNT_LABEL = "an unknown account"
REDACTION = "…"
MIN_PRIVATE_LENGTH = 3  # a shorter handle is part of too many domains and phrases
MIN_PRIVATE_ID_LENGTH = 6  # a shorter id comes from a renumbered data set, and may be a year


def assign_pseudonyms(accounts: pl.DataFrame) -> pl.DataFrame:
    """Return `accounts`, which has `account` and `first_day`, with a `number` from 1, in its order.

    Earlier days have lower numbers, so a new day changes none. A day's new accounts are shuffled
    with the digest of all their ids as the seed: the numbers reveal no order of ids, and nobody
    can recompute one without every id of that day.
    """
    accounts = accounts.sort("first_day", "account", nulls_last=True)
    numbers, offset = [np.empty(0, np.int64)], 1
    for cohort in accounts.select("first_day", "account").partition_by("first_day"):
        digest = hashlib.sha256(cohort["account"].str.join("\n").item().encode()).digest()
        numbers.append(offset + np.random.default_rng(list(digest)).permutation(len(cohort)))
        offset += len(cohort)
    return accounts.with_columns(number=np.concatenate(numbers)).sort("number")


def select_name(report: ReportSettings) -> pl.Expr:
    """Return the name of a profile's account, or null if `report` does not allow naming it."""
    is_public = (pl.col("followers") >= report.least_followers) | report.name_everyone
    return pl.when(is_public).then(pl.coalesce("@" + pl.col("handle"), "id " + pl.col("account")))


def select_display_name(report: ReportSettings) -> pl.Expr:
    """Return the name of a profile's account, or else its pseudonym, such as "account 123"."""
    return pl.coalesce(select_name(report), PSEUDONYM_PREFIX + pl.col("number").cast(pl.String))


def get_display_names(accounts: pl.Series, study: ReportData) -> list[str]:
    """Return the name or the pseudonym of each of `accounts`."""
    profiles = study.profiles.filter(pl.col("account").is_in(accounts.implode()))
    name = select_display_name(study.settings.report).fill_null(UNKNOWN_ACCOUNT_LABEL)
    return align_profiles(accounts, profiles).select(name).to_series().to_list()


def list_private_words(
    profiles: pl.DataFrame, report: ReportSettings, common_items: pl.Series
) -> pl.Series:
    """Return the sorted, lowercase handles and ids of the `profiles` that may not be named.

    A handle that is only ever mentioned, with neither posts nor a follower count, is left out if
    it is a word of `common_items`: one mistaken "@vote" must not hide the term "vote".
    """
    handle = pl.col("handle").str.to_lowercase()
    is_named = select_name(report).is_not_null()
    is_only_mentioned = pl.col("followers").is_null() & (pl.col("posts").fill_null(0) == 0)
    is_common = handle.is_in(_split_words(common_items)["word"].implode()).fill_null(False)
    private = profiles.filter(~is_named, ~(is_only_mentioned & is_common))
    ids = private["account"].filter(private["account"].str.len_chars() >= MIN_PRIVATE_ID_LENGTH)
    words = pl.concat([private["handle"], ids]).drop_nulls().str.to_lowercase()
    named_handles = profiles.filter(is_named).select(handle).to_series()
    mask = (words.str.len_chars() >= MIN_PRIVATE_LENGTH) & ~words.is_in(named_handles.implode())
    return words.filter(mask).unique().sort()


def _split_words(items: pl.Series) -> pl.DataFrame:
    """Return each `index` of `items` with the item and each `word` of it but a top-level domain."""
    item = pl.col("item").fill_null("").str.to_lowercase().str.strip_chars_start("#@")
    stem = item.str.replace(r"\.\w+$", "")
    words = pl.concat_list(item, stem.str.extract_all(r"\w+"), stem.str.extract_all(r"[^\W_]+"))
    return items.to_frame("item").select(word=words).with_row_index().explode("word")


def find_private_items(items: pl.Series, study: ReportData) -> pl.Series:
    """Return a mask of the hashtags, terms or domains in `items` that hold a private word."""
    private_words = study.private_words
    if not len(items) or not len(private_words):
        return pl.Series([False] * len(items), dtype=pl.Boolean)
    table = _split_words(items)
    positions = private_words.search_sorted(table["word"]).clip(0, len(private_words) - 1)
    matches = table["index"].filter(private_words.gather(positions) == table["word"])
    return pl.int_range(len(items), dtype=pl.UInt32, eager=True).is_in(matches.implode())


def select_public_items(items: Iterable[str], study: ReportData) -> list[str]:
    """Return the `items` that `find_private_items` does not select."""
    series = pl.Series(list(items), dtype=pl.String)
    return series.filter(~find_private_items(series, study)).to_list()


def drop_private_rows(table: pl.DataFrame, column: str, study: ReportData) -> pl.DataFrame:
    """Return the rows of `table` whose `column` names no small account."""
    return table.filter(~find_private_items(table[column], study))


def drop_private_list_items(table: pl.DataFrame, column: str, study: ReportData) -> pl.DataFrame:
    """Return `table` without the items of its list `column` that name a small account."""
    items = table[column].explode().drop_nulls().unique()
    private_items = items.filter(find_private_items(items, study)).to_list()
    return table.with_columns(pl.col(column).list.filter(~pl.element().is_in(private_items)))


def redact_texts(texts: pl.Series, study: ReportData) -> pl.Series:
    """Replace each word or dotted name in `texts` that names a small account with REDACTION."""
    pattern = r"\w+(?:[.:@-]\w+)*"
    words = texts.str.extract_all(pattern).explode().drop_nulls().unique()
    private_words = set(words.filter(find_private_items(words, study)))

    def redact(match: re.Match[str]) -> str:
        return REDACTION if match[0] in private_words else match[0]

    redacted = [text and re.sub(pattern, redact, text) for text in texts]
    return pl.Series(texts.name, redacted, pl.String)


def describe_missing_names(profiles: pl.DataFrame, report: ReportSettings) -> str | None:
    """Return a sentence on how to get names, if `profiles` has no follower count to allow any."""
    if report.name_everyone or not len(profiles) or profiles["followers"].count():
        return None
    return (
        "No account is named, since the dumps have no follower counts. For names, add a profiles "
        "table with followers, or set report.name_everyone=true."
    )
