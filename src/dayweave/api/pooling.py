"""Read the posts, the interactions or the graph of several days at once."""

from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import polars as pl
import pyarrow as pa

from dayweave.api.period import Period, select_period
from dayweave.core.io import read_json, read_parquet, scan_parquet
from dayweave.core.paths import DayPaths, IndexPaths, StagePaths, StatePaths
from dayweave.graphs.directed import index_accounts
from dayweave.graphs.edge_counts import COUNT_COLUMNS, count_edges, sum_edges
from dayweave.graphs.handles import append_handles, find_handles
from dayweave.graphs.settings import GraphSettings
from dayweave.graphs.stages import read_day_interactions

if TYPE_CHECKING:
    import igraph

BATCH_DAYS = 64
HANDLE_COLUMNS = ["account", "handle"]
VERTEX_COLUMNS = ("followers", "camp", "community", "x", "y")  # of accounts.parquet


class PeriodReader:
    """Reads the `days` of the results at `root` from `first` to `last`, which it validates."""

    def __init__(self, root: Path, days: list[str], first: object, last: object) -> None:
        self._root = root
        self._all_days = days
        self._settings = read_json(StatePaths(root).provenance)["settings"]
        self._period: Period = select_period(days, first, last, self._settings["timezone"])

    def read_posts(self) -> pd.DataFrame:
        posts = self._read_tables("posts")
        handles = find_handles(posts["author"], self._read_handles(posts["author"]))
        return _convert_to_pandas(posts.insert_column(posts.columns.index("author") + 1, handles))

    def read_interactions(self) -> pd.DataFrame:
        table = self._read_tables("interactions").drop("row")
        handles = self._read_handles(pl.concat([table["source"], table["target"]]))
        return _convert_to_pandas(append_handles(table, handles))

    def build_graph(self, accounts_path: Path | None) -> igraph.Graph:
        """Return the pooled graph, with VERTEX_COLUMNS from `accounts_path` if it is given."""
        import igraph

        edges = count_edges(self._read_no_rows("interactions"))
        for days in batched(self._period.days, BATCH_DAYS, strict=False):
            interactions = self._period.filter_rows(self._read_graph_interactions(days))
            edges = sum_edges([edges, count_edges(interactions)])
        edges = edges.sort("source", "target")
        accounts, endpoints = index_accounts(edges)
        vertices = append_handles(accounts.to_frame(), self._read_handles(accounts))
        if accounts_path:
            attributes = read_parquet(accounts_path, ["account", *VERTEX_COLUMNS])
            vertices = vertices.join(attributes, on="account", how="left", maintain_order="left")
        return igraph.Graph(
            len(accounts),
            endpoints.tolist(),
            directed=True,
            vertex_attrs=vertices.rename({"account": "name"}).to_dict(as_series=False),
            edge_attrs=edges.select(COUNT_COLUMNS).to_dict(as_series=False),
        )

    def _read_graph_interactions(self, days: Sequence[str]) -> pl.DataFrame:
        """Return the interactions of `days` that the study's `graph` settings keep."""
        settings = GraphSettings(**self._settings["graph"])
        files = (StagePaths(DayPaths(self._root, day).select()) for day in days)
        tables = (read_day_interactions(day_files, settings) for day_files in files)
        return pl.concat(table.filter_top_hashtags(settings.top_hashtags) for table in tables)

    def _list_paths(self, name: str, days: list[str]) -> list[Path]:
        template = DayPaths.get_templates()[name]
        return [self._root / template.format(day=day) for day in days]

    def _read_no_rows(self, name: str) -> pl.DataFrame:
        return scan_parquet(self._list_paths(name, self._all_days[:1])).head(0).collect()

    def _read_tables(self, name: str) -> pl.DataFrame:
        """Return the period's rows of the days' table `name`."""
        if not self._period.days:
            return self._read_no_rows(name)
        return self._period.filter_rows(read_parquet(self._list_paths(name, self._period.days)))

    def _read_handles(self, accounts: pl.Series) -> pl.DataFrame:
        """Return rows of `account` and `handle` for `accounts`, where a later row overrides.

        The latest handle within the period wins, and then that of the profiles table. The other
        days are read only for ids that still have none.
        """
        tables = [read_parquet(IndexPaths(self._root).listed_profiles, HANDLE_COLUMNS)]
        if self._period.days:
            tables.append(
                read_parquet(self._list_paths("profiles", self._period.days), HANDLE_COLUMNS)
            )
        other_days = sorted(set(self._all_days) - set(self._period.days))
        if other_days:
            missing = accounts.filter(find_handles(accounts, pl.concat(tables)).is_null()).unique()
            if len(missing):
                profiles = scan_parquet(self._list_paths("profiles", other_days))
                profiles = profiles.select(HANDLE_COLUMNS).drop_nulls()
                tables.append(profiles.filter(pl.col("account").is_in(missing.implode())).collect())
        return pl.concat(tables)


def _convert_to_pandas(table: pl.DataFrame) -> pd.DataFrame:
    """Return `table.to_pandas()` in half the CPU time, by converting in the calling thread."""
    level = pl.CompatLevel.oldest()
    columns = {column.name: column.to_arrow(compat_level=level) for column in table}
    return pa.table(columns).to_pandas(use_threads=False)
