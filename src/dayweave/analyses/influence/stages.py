"""The stages of the `influence` analysis: select seeds by period, and compare selection methods."""

from collections.abc import Sequence

import polars as pl

from dayweave.analyses.influence.curves import (
    CURVE_SCHEMA,
    compute_spread_curves,
    needs_post_counts,
    score_curves,
)
from dayweave.analyses.influence.settings import InfluenceSettings
from dayweave.analyses.influence.status import InfluenceStatus
from dayweave.analyses.outputs import write_skipped_results
from dayweave.core.io import read_parquet, write_csv, write_json, write_parquet
from dayweave.core.paths import StagePaths
from dayweave.core.schemas import align_profiles
from dayweave.core.types import IntArray
from dayweave.evaluation.scores import build_score_table
from dayweave.graphs.directed import DirectedGraph
from dayweave.graphs.handles import append_handles, list_columns_with_handles
from dayweave.graphs.pooled import pool_timeline, read_profiles, read_timeline

SEED_COLUMNS = ("period", "model", "rank", "account", "spread", "low", "high", "ratio", "nodes")
CURVE_COLUMNS = ("model", "method", "spread", "low", "high", "k")


def select_period_seeds(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    influence: InfluenceSettings,
    seed: int,
) -> None:
    """Write the curves of the method `dayweave` for one period."""
    graph, post_counts = _read_inputs(inputs, influence)
    curves = compute_spread_curves(
        graph,
        post_counts,
        _format_period_key(list(inputs.days)),
        influence,
        seed,
        with_baselines=False,
    )
    write_parquet(outputs.curves, curves)


def compare_methods(
    inputs: StagePaths, outputs: StagePaths, *, influence: InfluenceSettings, seed: int
) -> None:
    """Write the curves of all methods for the pooled days."""
    graph, post_counts = _read_inputs(inputs, influence)
    curves = compute_spread_curves(
        graph,
        post_counts,
        _format_period_key(list(inputs.days)),
        influence,
        seed,
        with_baselines=True,
    )
    source_count = int((graph.out_degrees > 0).sum())
    write_parquet(outputs.curves, curves.with_columns(source_count=source_count))


def write_seed_tables(inputs: StagePaths, outputs: StagePaths) -> None:
    """Write the analysis's tables from the pooled curves and those of the periods."""
    pooled = read_parquet(inputs.pooled_curves)
    source_counts = pooled.drop_in_place("source_count")
    periods = pl.concat([CURVE_SCHEMA.to_frame(), *map(read_parquet, inputs.period_curves)])
    periods = periods.filter(~pl.col("period").is_in(pooled["period"].implode()))
    if not len(pooled) and not len(periods):
        headers = {"seeds": list_columns_with_handles(SEED_COLUMNS), "curves": CURVE_COLUMNS}
        write_skipped_results(outputs, "it needs interactions", headers)
        return

    seeds = pl.concat([pooled.filter(method="dayweave"), periods])
    write_csv(outputs.seeds, append_handles(seeds.select(SEED_COLUMNS), read_profiles(inputs)))
    write_csv(outputs.curves, pooled.rename({"rank": "k"}).select(CURVE_COLUMNS))
    write_csv(outputs.scores, build_score_table(score_curves(pooled)))
    models_without_greedy = set(pooled["model"]) - set(pooled.filter(method="paper")["model"])
    skip_reasons = {
        f"{model} paper": "the graph is too large for it" for model in sorted(models_without_greedy)
    }
    status = InfluenceStatus(method_skip_reasons=skip_reasons)
    if len(pooled):
        status.period, status.source_count = pooled["period"][0], source_counts[0]
    write_json(outputs.status, status)


def _read_inputs(
    inputs: StagePaths, settings: InfluenceSettings
) -> tuple[DirectedGraph, IntArray | None]:
    """Return the pooled graph of `inputs`, and its nodes' post counts if `settings` needs them."""
    graph = pool_timeline(read_timeline(inputs), "reshares")
    if not graph.node_count or not needs_post_counts(settings):
        return graph, None
    daily_accounts = read_parquet(inputs.accounts)
    totals = align_profiles(graph.accounts, daily_accounts.group_by("account").sum())
    return graph, totals["posts"].to_numpy()


def _format_period_key(days: Sequence[str]) -> str:
    """Return "FIRST/LAST" for `days`, or "" if it is empty."""
    return f"{days[0]}/{days[-1]}" if days else ""
