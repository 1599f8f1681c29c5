"""Read the days' cached files for the timeline, one small table at a time."""

from collections.abc import Sequence
from functools import cached_property
from itertools import batched

import numpy as np
import polars as pl

from dayweave.analyses.events.activity import DayActivity
from dayweave.analyses.events.gaps import HOUR_COLUMNS
from dayweave.analyses.events.transforms import (
    ALL_COMPONENTS_SUFFIX,
    DEGREE_METRICS,
    MONITORED_METRICS,
)
from dayweave.core.io import read_csv, read_json, read_parquet, scan_parquet
from dayweave.core.paths import StagePaths
from dayweave.core.types import FloatArray, IntArray
from dayweave.graphs.directed import DirectedGraph
from dayweave.graphs.pooled import PROFILE_BATCH_DAYS, index_names_across_days
from dayweave.graphs.posts import read_included_posts
from dayweave.graphs.settings import GraphSettings
from dayweave.metrics.stages import read_metrics
from dayweave.text.terms import MIN_TERM_ACCOUNTS

COUNT_FILES = {
    "terms": "term_counts",
    "hashtags": "hashtag_counts",
    "attention": "attention_counts",
}


class DayFiles:
    """The `inputs` of `write_events`. `graph` filters them, and a day is an index into `dates`."""

    def __init__(self, inputs: StagePaths, graph: GraphSettings) -> None:
        self._inputs = inputs
        self.graph_settings = graph
        self.dates = [path.parent.name for path in inputs.activity]
        self.activities: list[DayActivity] = [
            read_json(path, DayActivity) for path in inputs.activity
        ]
        self.accounts, self.day_authors = index_names_across_days(
            read_parquet(path, ["account"]) for path in inputs.authors
        )

    def read_daily_table(self) -> pl.DataFrame:
        """Return the days' metrics with all the further columns that `EventDetector` can use."""
        hourly_counts = [activity.hourly_posts for activity in self.activities]
        hours = pl.DataFrame(hourly_counts, dict.fromkeys(HOUR_COLUMNS, pl.Int64), orient="row")
        half_samples = [read_json(path) for path in self._inputs.half_sample_metrics]
        half_sample_columns = [
            pl.Series(f"{metric}_halved", [row.get(metric) for row in half_samples], pl.Float64)
            for metric in MONITORED_METRICS
        ]
        names = [name + ALL_COMPONENTS_SUFFIX for name in ("nodes", "edges", *DEGREE_METRICS)]
        structure_columns = [
            pl.Series(name, [day.structure.get(name) for day in self.activities], pl.Float64)
            for name in names
        ]
        metrics = read_metrics(self._inputs)
        return metrics.with_columns(*hours, *half_sample_columns, *structure_columns)

    def read_counts(self, signal: str, index: int, columns: list[str]) -> pl.DataFrame:
        """Return `columns` of the day's counts for `signal`, whose first column is `name`."""
        path = getattr(self._inputs, COUNT_FILES[signal])[index]
        if signal != "terms":
            return read_parquet(path, columns)
        return read_parquet(path, ["term", *columns[1:]]).rename({"term": "name"})

    def read_author_posts(self, index: int) -> IntArray:
        """Return the number of posts of each account in `day_authors[index]`."""
        return read_parquet(self._inputs.authors[index], ["posts"]).to_series().to_numpy()

    def get_tables(self, index: int) -> StagePaths:
        """Return the paths of the day's posts, interactions and profiles."""
        names = "posts", "interactions", "profiles"
        return StagePaths({name: getattr(self._inputs, name)[index] for name in names})

    def read_posts(self, index: int, columns: list[str]) -> pl.DataFrame:
        """Return `row`, `author` and `columns` of the day's posts. Few days may be read so."""
        return read_included_posts(self.get_tables(index), self.graph_settings, columns)

    def read_graph(self, index: int) -> DirectedGraph:
        """Return the day's graph with all components."""
        pairs = read_parquet(self._inputs.pairs[index], ["source", "target", "count"])
        accounts = read_parquet(self._inputs.accounts[index], ["account"]).to_series()
        return DirectedGraph(accounts, pairs.drop("count").to_numpy(), pairs["count"].to_numpy())

    def read_term_users(self, index: int, terms: Sequence[str]) -> pl.Series:
        """Return the accounts that used any of `terms` on the day."""
        pairs = scan_parquet(self._inputs.terms[index]).filter(pl.col("term").is_in(terms))
        return pairs.select(pl.col("account").unique()).collect().to_series()

    def find_handles(self) -> frozenset[str]:
        """Return the frequent words that are handles in the study as a whole.

        They are those of its authors and its profiles table, and those that the days mostly mark.
        """
        totals = pl.DataFrame(schema={"term": pl.String, "balance": pl.Int64})
        balance = pl.col("accounts").cast(pl.Int64) * (2 * pl.col("is_handle").cast(pl.Int64) - 1)
        for paths in batched(self._inputs.term_counts, PROFILE_BATCH_DAYS, strict=False):
            counts = scan_parquet(list(paths)).filter(pl.col("accounts") >= MIN_TERM_ACCOUNTS)
            totals = pl.concat([totals, counts.select("term", balance=balance).collect()])
            totals = totals.group_by("term").sum()
        if totals.is_empty():
            return frozenset()
        handle = pl.col("handle").str.to_lowercase()
        is_word = handle.is_in(totals["term"].implode())
        is_author = pl.col("account").is_in(self.accounts.implode())
        handles = [*totals.filter(pl.col("balance") >= 0)["term"]]
        for paths in batched(self._inputs.profiles, PROFILE_BATCH_DAYS, strict=False):
            profiles = read_parquet(list(paths), ["account", "handle"]).filter(is_word)
            handles += profiles.filter(is_author).select(handle.unique()).to_series().to_list()
        if hasattr(self._inputs, "listed_profiles"):
            profiles = read_parquet(self._inputs.listed_profiles, ["handle"])
            handles += profiles.filter(is_word).select(handle).to_series().to_list()
        return frozenset(handles)

    @cached_property
    def camp_members(self) -> pl.DataFrame:
        """Each `account` and its `camp`, with no rows if the study has no camps."""
        if not hasattr(self._inputs, "camp_members"):
            return pl.DataFrame(schema={"account": pl.String, "camp": pl.Int8})
        return read_parquet(self._inputs.camp_members, ["account", "camp"])

    def read_group_posts(self) -> pl.DataFrame:
        """Return the `day`, `group` and `row` of the joint posts of coordinated groups."""
        schema = pl.Schema({"day": pl.String, "group": pl.Int64, "row": pl.UInt32})
        if not hasattr(self._inputs, "group_posts"):
            return schema.to_frame()
        return read_csv(self._inputs.group_posts).select(schema.names()).cast(schema).unique()

    def read_mixing(self) -> tuple[FloatArray, FloatArray]:
        """Return each day's fraction of interactions between camps, and the number it is of."""
        if self.camp_members.is_empty():
            return np.full(len(self.dates), np.nan), np.zeros(len(self.dates))
        days = pl.Series("day", self.dates, pl.String).to_frame()
        daily = days.join(read_csv(self._inputs.camp_daily), "day", "left", maintain_order="left")
        fractions, counts = daily.select("between_share", "interactions").cast(pl.Float64)
        return fractions.to_numpy(), counts.to_numpy()
