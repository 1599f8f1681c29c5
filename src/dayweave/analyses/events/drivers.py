"""Find the accounts and hashtags behind a finding, and measure the day without the accounts."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import polars as pl

from dayweave.analyses.events.activity import measure_all_components
from dayweave.analyses.events.day_files import DayFiles
from dayweave.analyses.events.findings import COLLECTION_CHANGE_NOTE
from dayweave.core.types import IntArray
from dayweave.graphs.directed import DirectedGraph, extract_components
from dayweave.graphs.settings import Component
from dayweave.metrics.settings import MetricSettings
from dayweave.metrics.structure import measure_structure

MAX_DRIVERS = 5  # accounts, and as many hashtags
MIN_GAIN = 0.02  # in the fraction of the day's edges or posts
MIN_RELATIVE_GAIN = 0.25  # as a fraction of the top driver's gain
BASELINE_DAY_COUNT = 8  # nearby days without events that a finding is compared with
CACHED_DAY_COUNT = 30


def add_driver_columns(
    findings: pl.DataFrame,
    eligible_days: Sequence[str],
    files: DayFiles,
    metrics: MetricSettings,
) -> pl.DataFrame:
    """Return `findings` with the `without`, `accounts` and `hashtags` of its events and shifts.

    The baseline of a finding is the nearest `eligible_days` that are not events, and only the
    compared days are read from `files`. `metrics` configures the measurement.
    """

    @lru_cache(CACHED_DAY_COUNT)
    def get_account_fractions(day: str) -> pl.DataFrame:
        return _compute_account_fractions(files.read_graph(files.dates.index(day)))

    @lru_cache(CACHED_DAY_COUNT)
    def get_hashtag_fractions(day: str) -> pl.DataFrame:
        posts = files.read_posts(files.dates.index(day), ["hashtags"])
        counts = posts.explode("hashtags").drop_nulls().group_by(name="hashtags").len()
        return counts.select("name", fraction=pl.col("len") / len(posts))

    event_days = set(findings.filter(kind="event")["day"])
    inlier_days = [day for day in eligible_days if day not in event_days]
    structural_findings = findings.filter(
        pl.col("kind").is_in(["event", "shift"]) & pl.col("note").ne_missing(COLLECTION_CHANGE_NOTE)
    )
    accounts = {}
    hashtags = {}
    ablated_metrics = {}
    for day, kind in sorted(set(structural_findings.select("day", "kind").rows())):
        days, baseline_days = _select_compared_days(day, kind, inlier_days)
        accounts[day, kind] = _find_drivers(get_account_fractions, days, baseline_days)
        hashtags[day, kind] = _find_drivers(get_hashtag_fractions, days, baseline_days)
        if kind == "event" and accounts[day, kind]:
            component = files.graph_settings.component
            graph = files.read_graph(files.dates.index(day))
            is_retained = ~graph.accounts.is_in(accounts[day, kind]).to_numpy()
            edges = graph.edges[is_retained[graph.edges].all(axis=1)]
            ablated_metrics[day, kind] = measure_edges(graph.accounts, edges, component, metrics)

    keys = findings.select("day", "kind").rows()
    ablated_values = [
        ablated_metrics.get(key, {}).get(metric)
        for key, metric in zip(keys, findings["metric"], strict=True)
    ]
    return findings.with_columns(
        without=pl.Series(ablated_values, dtype=pl.Float64).fill_nan(None),
        accounts=pl.Series([accounts.get(key, []) for key in keys], dtype=pl.List(pl.String)),
        hashtags=pl.Series([hashtags.get(key, []) for key in keys], dtype=pl.List(pl.String)),
    )


def _select_compared_days(
    day: str, kind: str, inlier_days: Sequence[str]
) -> tuple[list[str], list[str]]:
    """Return the days that represent the finding of `kind` on `day`, and its baseline days."""
    earlier_days = [other for other in inlier_days if other < day][-BASELINE_DAY_COUNT:]
    later_days = [other for other in inlier_days if other >= day][:BASELINE_DAY_COUNT]
    if kind == "shift":
        return later_days or [day], earlier_days
    days_per_side = BASELINE_DAY_COUNT // 2
    return [day], earlier_days[-days_per_side:] + later_days[:days_per_side]


def _compute_account_fractions(graph: DirectedGraph) -> pl.DataFrame:
    """Return the fraction of the edges of `graph` at each account, omitting negligible ones."""
    fractions = (graph.in_degrees + graph.out_degrees) / max(len(graph.edges), 1)
    table = pl.DataFrame({"name": graph.accounts, "fraction": fractions})
    return table.filter(pl.col("fraction") > MIN_GAIN / 20)


def _find_drivers(
    get_fractions: Callable[[str], pl.DataFrame], days: Sequence[str], baseline_days: Sequence[str]
) -> list[str]:
    """Return the names whose median fraction on `days` exceeds their maximum on `baseline_days`."""
    candidates = pl.concat(map(get_fractions, days)).filter(pl.col("fraction") >= MIN_GAIN)
    median = pl.col("fraction").sort(descending=True).get(len(days) // 2, null_on_oob=True)
    medians = candidates.group_by("name").agg(median)
    baseline_fractions = pl.concat([candidates.clear(), *map(get_fractions, baseline_days)])
    baselines = baseline_fractions.group_by("name").agg(baseline=pl.col("fraction").max())
    gain = pl.col("fraction") - pl.col("baseline").fill_null(0)
    gains = medians.join(baselines, on="name", how="left").select("name", gain=gain).drop_nulls()
    threshold = pl.max_horizontal(MIN_GAIN, MIN_RELATIVE_GAIN * pl.col("gain").max())
    drivers = gains.filter(pl.col("gain") >= threshold).sort(-pl.col("gain"), "name")
    return drivers.head(MAX_DRIVERS)["name"].to_list()


def measure_edges(
    accounts: pl.Series, edges: IntArray, component: Component, metrics: MetricSettings
) -> dict[str, float | None]:
    """Return the metrics of the distinct `edges` among `accounts`: of `component`, and of all."""
    graph = extract_components(accounts, edges, component)
    columns = measure_structure(graph, len(np.unique(edges)), metrics).columns
    return columns | measure_all_components(edges)
