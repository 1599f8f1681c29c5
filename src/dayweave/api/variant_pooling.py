"""Read what a variant keeps of several days at once."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from dayweave.analyses.variants.periods import compute_boundaries, divide_into_periods
from dayweave.analyses.variants.selection import (
    SelectedDay,
    concatenate_graph_interactions,
    select_period,
)
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.api.pooling import PeriodReader
from dayweave.core.paths import IndexPaths, StagePaths


class VariantReader(PeriodReader):
    """A PeriodReader of the posts and interactions that `variant` selects."""

    def __init__(
        self, root: Path, days: list[str], first: object, last: object, variant: VariantSettings
    ) -> None:
        super().__init__(root, days, first, last)
        self._variant = variant

    def _read_tables(self, name: str) -> pl.DataFrame:
        tables = [getattr(day, name).drop("window") for day in self._select_days(self._period.days)]
        return self._period.filter_rows(pl.concat([self._read_no_rows(name), *tables]))

    def _read_graph_interactions(self, days: Sequence[str]) -> pl.DataFrame:
        tables = [
            concatenate_graph_interactions([day], self._variant) for day in self._select_days(days)
        ]
        return pl.concat(tables) if tables else self._read_no_rows("interactions")

    def _select_days(self, days: Sequence[str]) -> Iterator[SelectedDay]:
        """Yield those of `days` that the variant has. A week is selected whole, as by its job."""
        variant, settings = self._variant, self._settings
        for period, period_days in divide_into_periods(self._all_days, variant).items():
            if set(period_days).isdisjoint(days):
                continue
            names = "posts", "interactions", "profiles"
            inputs = StagePaths({name: self._list_paths(name, period_days) for name in names})
            inputs.listed_profiles = IndexPaths(self._root).listed_profiles
            boundaries = compute_boundaries(period, variant.window, settings["timezone"])
            selected = select_period(
                inputs, variant, boundaries, settings["seed"], all_columns=True
            )
            for day, tables in zip(period_days, selected, strict=True):
                if day in days:
                    yield tables
