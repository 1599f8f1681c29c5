"""Explain why items of a variant's filter match no post."""

import difflib
from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from dayweave.core.io import scan_parquet
from dayweave.presentation.formatting import format_count, format_list

MAX_SUGGESTIONS = 3
MAX_CANDIDATES = 50_000  # the most frequent values, among which the nearest are searched
COLUMNS_BY_KEY = {"hashtags": "hashtags", "languages": "language", "terms": "text"}


def describe_unmatched_items(
    unmatched_items: Mapping[str, Sequence[str]], post_paths: list[Path]
) -> list[str]:
    """Return a clause for each filter key in `unmatched_items`, from the days' `post_paths`.

    The report shows the clauses, so they name no account.
    """
    clauses = []
    for key, items in unmatched_items.items():
        if key == "accounts":
            clauses.append(f"{format_count(len(items), 'account')} of the filter wrote no post")
            continue
        values = scan_parquet(post_paths).select(value=COLUMNS_BY_KEY[key])
        values = (values.explode("value") if key == "hashtags" else values).drop_nulls()
        if values.head(1).collect(engine="streaming").is_empty():
            clauses.append(f"the dumps have no {'text' if key == 'terms' else key}")
            continue
        clause = f"no post has the {key if items[1:] else key[:-1]} {format_list(items)}"
        if key != "terms":
            clause += f" ({_suggest_values(items, values)})"
        clauses.append(clause)
    return clauses


def _suggest_values(items: Sequence[str], values: pl.LazyFrame) -> str:
    """Name the `values` nearest to each of `items`, or else the most frequent."""
    counts = values.group_by("value").len().sort("len", "value", descending=[True, False])
    candidates = counts.head(MAX_CANDIDATES).collect(engine="streaming")["value"].to_list()
    nearest = dict.fromkeys(
        value
        for item in items
        for value in difflib.get_close_matches(item, candidates, MAX_SUGGESTIONS, cutoff=0.5)
    )
    if nearest:
        return f"nearest: {', '.join(nearest)}"
    return f"most frequent: {', '.join(candidates[:MAX_SUGGESTIONS])}"
