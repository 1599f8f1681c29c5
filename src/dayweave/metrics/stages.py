"""Build and measure one day's graph, and combine the days into `metrics.csv`."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from dayweave.core.io import read_json, write_csv, write_json
from dayweave.core.kinds import KIND_COLUMNS
from dayweave.core.paths import StagePaths
from dayweave.core.types import IntArray
from dayweave.days.manifest import DayCounts
from dayweave.graphs.directed import index_accounts
from dayweave.graphs.settings import GraphSettings
from dayweave.graphs.stages import read_day_interactions, write_day_graph
from dayweave.metrics.convergence import compute_convergence_table
from dayweave.metrics.exponents import Exponents, count_degrees
from dayweave.metrics.settings import MetricSettings
from dayweave.metrics.structure import FIT_NAMES_BY_SUFFIX, measure_half_sample, measure_structure

DIGITS = 6  # far below any standard error, and above where two machines' logarithms differ
DIRECTIONS = ("in", "out")
METRIC_SCHEMA = pl.Schema(
    {"day": pl.String}
    | dict.fromkeys(("posts", *KIND_COLUMNS.values(), "nodes", "edges"), pl.Int64)
    | {"giant_share": pl.Float64}
    | {
        f"gamma_{direction}{fit}": pl.Float64
        for fit in FIT_NAMES_BY_SUFFIX
        for direction in DIRECTIONS
    }
    | {"mean_path": pl.Float64, "path_sd": pl.Float64, "diameter": pl.Int64}
    | dict.fromkeys(("diameter_top10", "diameter_top10_sd", "reciprocity"), pl.Float64)
    | {"hub_share": pl.Float64, "interactions": pl.Int64}
    | {
        f"gamma_{direction}{fit}_se": pl.Float64
        for fit in FIT_NAMES_BY_SUFFIX
        for direction in DIRECTIONS
    }
    | {f"gamma_{direction}_tail_kmin": pl.Int64 for direction in DIRECTIONS}
    | {f"gamma_{direction}_tail_ks": pl.Float64 for direction in DIRECTIONS}
    | {"paths": pl.String, "mean_path_se": pl.Float64}
)


def build_and_measure_graph(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    graph: GraphSettings,
    metrics: MetricSettings,
    seed: int,
) -> None:
    """Write one day's graph, its metrics and distributions, and the metrics of a half sample."""
    interactions = read_day_interactions(inputs, graph)
    day_graph, graph_counts = write_day_graph(interactions, graph, outputs)
    columns, degrees, fits, paths = measure_structure(day_graph, graph_counts["accounts"], metrics)
    counts = read_json(inputs.counts, DayCounts)
    row = {"day": inputs.counts.parent.name, "posts": counts.posts}
    row |= counts.interactions | graph_counts | columns
    write_json(outputs.metrics, round_values({name: row.get(name) for name in METRIC_SCHEMA}))

    tables = [
        _build_degree_table(direction, degrees[direction], fits[direction])
        for direction in DIRECTIONS
    ]
    write_csv(outputs.degrees, pl.concat(tables))
    path_lengths = pl.DataFrame({"pairs": paths.histogram}).with_row_index("length")
    write_csv(outputs.path_lengths, path_lengths.slice(1))

    # The convergence check goes past graph.top_hashtags, to show whether that many are enough.
    accounts, pairs = index_accounts(interactions.table)
    ranks = interactions.table["rank"].to_numpy()
    convergence = compute_convergence_table(
        accounts, pairs, ranks, interactions.hashtags[: metrics.settling_hashtags], graph.component
    )
    write_csv(outputs.convergence, convergence.with_columns(pl.col(pl.Float64).round(DIGITS)))
    if graph.top_hashtags:
        pairs = pairs[ranks < min(graph.top_hashtags, len(interactions.hashtags))]
    half_sample = measure_half_sample(accounts, pairs, graph.component, seed, metrics)
    write_json(outputs.half_sample_metrics, round_values(half_sample))


def read_metrics(inputs: StagePaths) -> pl.DataFrame:
    """Return a row for each day's `metrics` file in `inputs`."""
    return pl.DataFrame([read_json(path) for path in inputs.metrics], METRIC_SCHEMA)


def write_metrics_table(inputs: StagePaths, outputs: StagePaths) -> None:
    write_csv(outputs.table, read_metrics(inputs))


def round_values(row: Mapping[str, object]) -> dict[str, Any]:
    """Return `row` with its floats rounded to DIGITS, and None for NaN."""
    return {name: _round_value(value) for name, value in row.items()}


def _round_value(value: object) -> object:
    if isinstance(value, float):
        return None if math.isnan(value) else round(value, DIGITS)
    return value


def _build_degree_table(direction: str, degrees: IntArray, fits: Exponents) -> pl.DataFrame:
    """Return the fraction of nodes with each positive degree, beside each of `fits`' values."""
    values, counts = count_degrees(degrees)
    columns = {"degree": values, "nodes": counts, "share": counts / (counts.sum() or 1)}
    for name in FIT_NAMES_BY_SUFFIX.values():
        fit = getattr(fits, name)
        columns[name] = np.where(values >= (fit.kmin or 1), fit.scale * values**-fit.gamma, np.nan)
    table = pl.DataFrame(columns).with_columns(
        pl.col(pl.Float64).fill_nan(None).round_sig_figs(DIGITS)
    )
    return table.select(pl.lit(direction).alias("direction"), pl.all())
