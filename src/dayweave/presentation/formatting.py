"""Format counts and lists for use in sentences."""

import datetime
from collections.abc import Sequence
from itertools import groupby


def format_count(count: int, noun: str) -> str:
    """Return `count` with thousands separators, followed by `noun` in the singular or plural."""
    suffix = "" if count == 1 else "s"
    return f"{count:,} {noun}{suffix}"


def format_list(items: Sequence[str]) -> str:
    """Join `items` as "a, b and c"."""
    parts = [", ".join(items[:-1]), *items[-1:]]
    return " and ".join(part for part in parts if part)


def format_term(term: str) -> str:
    """Put `term` in the quotation marks by which the report links it, unless it is a #hashtag."""
    return term if term.startswith("#") else f"“{term}”"


def format_day_ranges(days: Sequence[str]) -> str:
    """Return the sorted ISO dates `days`, with each consecutive run as "FIRST to LAST"."""
    ranges = []
    for _, items in groupby(
        enumerate(days), lambda item: datetime.date.fromisoformat(item[1]).toordinal() - item[0]
    ):
        run = [day for _, day in items]
        ranges.append(f"{run[0]} to {run[-1]}" if len(run) > 1 else run[0])
    return ", ".join(ranges)
