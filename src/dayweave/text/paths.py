"""The files of the internal target `terms`."""

from pathlib import Path

from dayweave.core.paths import PathGroup


class TermPaths(PathGroup):
    terms = Path("days/{day}/terms.parquet")
    term_counts = Path("days/{day}/term_counts.parquet")
