"""One variant of a study, opened from Python."""

from __future__ import annotations  # so that signatures display without the deferred imports

import datetime
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from dayweave.analyses.variants.paths import PeriodPaths
from dayweave.analyses.variants.periods import (
    compute_boundaries,
    format_start,
    get_week_period,
)
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.core.errors import UserError
from dayweave.core.io import read_json
from dayweave.core.paths import StagePaths, StatePaths
from dayweave.core.settings import suggest_name

if TYPE_CHECKING:
    import igraph
    import pandas as pd

    from dayweave.api.period import TimeBound
    from dayweave.api.variant_pooling import VariantReader


class VariantStudy:
    """The results of one variant. `Study.open_variant` returns one.

    Like `Study`, every accessor raises UserError for a result that is missing or out of date.

    Attributes
    ----------
    name : str
    settings : VariantSettings
        With the `graph` settings that it inherits from the main study.
    """

    def __init__(self, root: Path, name: str, read_table: Callable[[str], pd.DataFrame]) -> None:
        provenance = StatePaths(root).provenance
        settings = read_json(provenance)["settings"] if provenance.exists() else {}
        variants = settings.get("variants", {})
        if not isinstance(name, str) or name not in variants:
            known_names = f"; it has {', '.join(variants)}" if variants else ""
            hint = suggest_name(str(name), variants) or known_names
            raise UserError(f"{root} has no variant {name}{hint}")
        self.name = name
        self.settings = VariantSettings.model_validate(variants[name])
        self._root = root
        self._timezone: str = settings["timezone"]
        self._read_table = read_table

    def __repr__(self) -> str:
        return f"<dayweave variant {self.name} of the study in {self._root}>"

    @property
    def metrics(self) -> pd.DataFrame:
        """The variant's `metrics.csv`, with a row for each window."""
        return self.table("metrics")

    @property
    def timeline(self) -> pd.DataFrame:
        """The variant's `timeline.csv`. It needs daily windows."""
        return self.table("timeline")

    @property
    def windows(self) -> list[str]:
        """The start of each window, like "2020-03-15T18:00:00+01:00", in order."""
        return self.metrics["start"].tolist()

    @property
    def days(self) -> list[str]:
        """The days on which a window starts, like "2020-03-15", in order."""
        return self.metrics["day"].unique().tolist()

    def table(self, name: str) -> pd.DataFrame:
        """Read a CSV or Parquet result by its path in the variant's directory, such as "events"."""
        if Path(name).stem in ("events", "expected", "timeline") and self.settings.window != "1d":
            raise UserError(
                f"variant {self.name} has no {name}: that needs the window 1d, "
                f"not {self.settings.window}"
            )
        return self._read_table(f"variants/{self.name}/{name}")

    def graph(self, start: str | datetime.date) -> igraph.Graph:
        """Read one window's directed graph.

        Parameters
        ----------
        start : str, datetime.date or datetime.datetime
            One of `windows`. Without an offset it is a local time, and a date is its midnight.

        Returns
        -------
        igraph.Graph
            Edges have a `weight`. A vertex's `name` is its account.
        """
        import igraph

        from dayweave.analyses.variants.windows import WindowPairs
        from dayweave.graphs.directed import select_components

        window_start = self._find_window(start)
        day = window_start.partition("T")[0]
        period = get_week_period(day) if self.settings.window == "1w" else day
        boundaries = compute_boundaries(period, self.settings.window, self._timezone)
        starts = [format_start(seconds, self._timezone) for seconds in boundaries]
        files = StagePaths(PeriodPaths(self._root, name=self.name, period=period).select())
        *_, whole_graph = WindowPairs.read(files).iterate_graphs(starts.index(window_start) + 1)
        graph = select_components(whole_graph, self.settings.graph.component)
        return igraph.Graph(
            graph.node_count,
            graph.edges.tolist(),
            directed=True,
            vertex_attrs={"name": graph.accounts.to_list()},
            edge_attrs={"weight": graph.weights.tolist()},
        )

    def read_posts(self, first: TimeBound = None, last: TimeBound = None) -> pd.DataFrame:
        """Like `Study.read_posts`, for the posts that the variant keeps."""
        return self._open_period(first, last).read_posts()

    def read_interactions(self, first: TimeBound = None, last: TimeBound = None) -> pd.DataFrame:
        """Like `Study.read_interactions`, for the posts and accounts that the variant keeps."""
        return self._open_period(first, last).read_interactions()

    def build_graph(self, first: TimeBound = None, last: TimeBound = None) -> igraph.Graph:
        """Like `Study.build_graph`, with the variant's settings, and no camps or positions."""
        return self._open_period(first, last).build_graph(None)

    def _open_period(self, first: TimeBound, last: TimeBound) -> VariantReader:
        from dayweave.api.variant_pooling import VariantReader

        days = self._read_table("audit_days")["day"].tolist()
        return VariantReader(self._root, days, first, last, self.settings)

    def _find_window(self, start: object) -> str:
        """Return the item of `windows` that `start` names."""
        windows = self.windows
        with suppress(ValueError, OverflowError):
            time = datetime.datetime.fromisoformat(str(start))
            time = time if time.tzinfo else time.replace(tzinfo=ZoneInfo(self._timezone))
            window_start = format_start(int(time.timestamp()), self._timezone)
            if window_start in windows:
                return window_start
        span = f"they start from {windows[0]} to {windows[-1]}" if windows else "it has none"
        raise UserError(f"variant {self.name} has no window that starts at {start}: {span}")
