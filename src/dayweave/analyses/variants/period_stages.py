"""The stage that builds one period of a variant: a day with all its windows, or a week."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dayweave.analyses.variants.periods import compute_boundaries, format_start
from dayweave.analyses.variants.selection import (
    SelectedDay,
    concatenate_graph_interactions,
    select_period,
)
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.analyses.variants.status import PeriodWindows
from dayweave.analyses.variants.windows import WindowPairs, count_components
from dayweave.core.io import write_json, write_parquet
from dayweave.core.kinds import KIND_COLUMNS
from dayweave.core.paths import StagePaths
from dayweave.graphs.directed import select_components
from dayweave.metrics.settings import MetricSettings
from dayweave.metrics.stages import METRIC_SCHEMA, round_values
from dayweave.metrics.structure import measure_structure

WINDOW_SCHEMA = pl.Schema(
    [("start", pl.String), *METRIC_SCHEMA.items(), ("accounts", pl.Int64), ("components", pl.Int64)]
)


class BuiltPeriod(NamedTuple):
    days: list[SelectedDay]
    interactions: pl.DataFrame  # those in the graphs
    rows: list[dict[str, Any]]  # of WINDOW_SCHEMA


def write_period(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    period: str,
    variant: VariantSettings,
    metrics: MetricSettings,
    timezone: str,
    seed: int,
) -> BuiltPeriod:
    """Write the pairs and the metrics of each window of `period`."""
    boundaries = compute_boundaries(period, variant.window, timezone)
    days = select_period(inputs, variant, boundaries, seed)
    interactions = concatenate_graph_interactions(days, variant)
    pairs = WindowPairs.aggregate(interactions)
    write_parquet(outputs.accounts, pairs.accounts.to_frame())
    write_parquet(outputs.pairs, pairs.pairs)

    window_count = len(boundaries) - 1
    counts = _count_by_window(days, interactions, window_count)
    rows = []
    for index, whole_graph in enumerate(pairs.iterate_graphs(window_count)):
        graph = select_components(whole_graph, variant.graph.component)
        start = format_start(boundaries[index], timezone)
        row = counts[index] | {
            "start": start,
            "day": start.partition("T")[0],
            "accounts": whole_graph.node_count,
            "components": count_components(whole_graph.to_undirected()),
        }
        row |= measure_structure(graph, whole_graph.node_count, metrics).columns
        rows.append(round_values({name: row.get(name) for name in WINDOW_SCHEMA}))
    write_json(outputs.windows, PeriodWindows(rows, _merge_matched_items(days)))
    return BuiltPeriod(days, interactions, rows)


def _count_by_window(
    days: Sequence[SelectedDay], graph_interactions: pl.DataFrame, window_count: int
) -> list[dict[str, Any]]:
    """Return each window's numbers of posts, of interactions by kind, and of those in its graph."""
    interactions = pl.concat(day.interactions.select("window", "kind") for day in days)
    tables = {
        "posts": pl.concat(day.posts.select("window") for day in days),
        "interactions": graph_interactions,
    } | {column: interactions.filter(kind=kind) for kind, column in KIND_COLUMNS.items()}
    counts = {
        name: np.bincount(table["window"].to_numpy(), minlength=window_count)
        for name, table in tables.items()
    }
    return pl.DataFrame(counts).to_dicts()


def _merge_matched_items(days: Sequence[SelectedDay]) -> dict[str, list[str]]:
    matched_items = defaultdict(set)
    for day in days:
        for key, items in day.matched_items.items():
            matched_items[key].update(items)
    return {key: sorted(items) for key, items in matched_items.items()}
