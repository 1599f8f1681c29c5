"""Say which surges and events owe much to a coordinated group, and what is left without it."""

from typing import Any

import numpy as np
import polars as pl

from dayweave.analyses.events.activity import count_capped_posts, get_local_hour
from dayweave.analyses.events.day_files import DayFiles
from dayweave.analyses.events.drivers import measure_edges
from dayweave.analyses.events.signals import StudyCounts
from dayweave.graphs.directed import build_directed_graph, index_accounts
from dayweave.graphs.stages import read_day_interactions
from dayweave.metrics.settings import MetricSettings
from dayweave.text.tokens import extract_tokens

MIN_EXPLAINED_FRACTION = 1 / 3  # of the distance between a finding's value and the expected one
MIN_GROUP_RATIO = 2  # of a group's posts to its usual number, which the expected value includes
GROUP_SCHEMA = pl.Schema({"group": pl.Int64, "without_group": pl.Float64})


def add_group_columns(
    findings: pl.DataFrame,
    files: DayFiles,
    counts: StudyCounts,
    metrics: MetricSettings,
    timezone: str,
) -> pl.DataFrame:
    """Return `findings` with the columns of GROUP_SCHEMA, null unless a group explains much.

    A day is measured again, under `metrics` and in `timezone`, without the coordinated posts of the
    group that most exceeded its usual number of them.
    """
    group_posts = files.read_group_posts()
    rows: list[tuple[int | None, float | None]] = [(None, None)] * len(findings)
    tested = findings.with_row_index().filter(pl.col("kind").is_in(["event", "surge"]))
    for (day,), day_findings in tested.group_by("day"):
        index = files.dates.index(day)
        group = _select_group(group_posts, files, counts, index)
        if group is None:
            continue
        removed_rows = group_posts.filter(day=day, group=group)["row"]
        day_tables = _DayTables(files, counts, index, timezone, metrics)
        is_retained = ~pl.col("row").is_in(removed_rows.implode())
        for finding in day_findings.iter_rows(named=True):
            change = day_tables.measure(finding, is_retained) - day_tables.measure(finding)
            if change / (finding["expected"] - finding["value"]) >= MIN_EXPLAINED_FRACTION:
                rows[finding["index"]] = group, finding["value"] + change
    return findings.hstack(pl.DataFrame(rows, GROUP_SCHEMA, orient="row"))


def _select_group(
    group_posts: pl.DataFrame, files: DayFiles, counts: StudyCounts, index: int
) -> int | None:
    """Return the group whose `group_posts` most exceed their usual number on the day at `index`."""
    nearby_days = [files.dates[other] for other in counts.calendar.select_comparable(index)]
    own_counts = group_posts.filter(day=files.dates[index]).group_by("group").len()
    nearby_posts = group_posts.filter(pl.col("day").is_in(nearby_days))
    nearby_counts = {
        (group, day): count
        for group, day, count in nearby_posts.group_by("group", "day").len().rows()
    }
    excesses = {}
    for group, count in own_counts.sort("group").rows():
        baseline_count = np.median(
            [nearby_counts.get((group, day), 0) for day in nearby_days] or [0]
        )
        if count >= MIN_GROUP_RATIO * baseline_count:
            excesses[group] = count - baseline_count
    return max(excesses, key=excesses.__getitem__, default=None)


class _DayTables:
    """The posts and interactions of the day at `index`, on which findings are measured again."""

    def __init__(
        self,
        files: DayFiles,
        counts: StudyCounts,
        index: int,
        timezone: str,
        metrics: MetricSettings,
    ) -> None:
        posts = files.read_posts(index, ["time", "text", "hashtags"])
        self._posts = posts.with_columns(hour=get_local_hour(timezone))
        self._graph = files.graph_settings
        self._interactions = read_day_interactions(files.get_tables(index), self._graph)
        self._leaders = {signal: days[index].leaders for signal, days in counts.bursts.items()}
        self._metrics = metrics

    def measure(self, finding: dict[str, Any], is_retained: pl.Expr | bool = True) -> float:
        """Return the metric of `finding` on the posts for which `is_retained` holds, or NaN."""
        metric = finding["metric"]
        posts = self._posts.filter(is_retained)
        if metric == "posts":
            return len(posts)
        if metric == "hourly_posts":
            start, stop = finding["hours"]
            return int(count_capped_posts(posts)[max(start, 0) : stop].sum())
        if metric == "attention":
            interactions = self._interactions.table.filter(is_retained)
            return interactions.filter(target=self._leaders[metric][0].name)["source"].n_unique()
        if metric in self._leaders:
            names = pl.col("hashtags") if metric == "hashtags" else extract_tokens(pl.col("text"))
            has_name = names.list.contains(self._leaders[metric][0].name)
            return posts.filter(has_name)["author"].n_unique()
        interactions = self._interactions.filter_top_hashtags(self._graph.top_hashtags)
        accounts, edges, _ = build_directed_graph(*index_accounts(interactions.filter(is_retained)))
        value = measure_edges(accounts, edges, self._graph.component, self._metrics).get(metric)
        return np.nan if value is None else value
