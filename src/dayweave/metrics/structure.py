"""All structural metrics of one graph."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from dayweave.core.types import IntArray
from dayweave.graphs.adjacency import Adjacency, label_components
from dayweave.graphs.directed import DirectedGraph, extract_components
from dayweave.graphs.settings import Component
from dayweave.metrics.exponents import Exponents, fit_exponents
from dayweave.metrics.paths import PathStats
from dayweave.metrics.sampled_paths import measure_or_sample_paths
from dayweave.metrics.settings import MetricSettings

DEFAULT_SETTINGS = MetricSettings()
# The attribute of Exponents for each column suffix.
FIT_NAMES_BY_SUFFIX = {"": "likelihood", "_line": "line", "_tail": "tail"}


class StructuralMetrics(NamedTuple):
    columns: dict[str, Any]  # as in metrics.csv; absent or NaN if the graph is too small
    degrees: dict[str, IntArray]  # by direction: "in" and "out"
    fits: dict[str, Exponents]  # by direction
    paths: PathStats


def measure_structure(
    graph: DirectedGraph, account_count: int, settings: MetricSettings = DEFAULT_SETTINGS
) -> StructuralMetrics:
    """Return the metrics of `graph`, which need not be connected, under `settings`.

    `account_count` is the number of interacting accounts in all components.
    """
    undirected = graph.to_undirected()
    paths, standard_error = measure_or_sample_paths(undirected, settings.most_exact_nodes)
    degrees = {"in": graph.in_degrees, "out": graph.out_degrees}
    fits = {
        direction: fit_exponents(values, settings.line_min_nodes)
        for direction, values in degrees.items()
    }

    edge_count = len(graph.edges)
    columns: dict[str, Any] = {"nodes": graph.node_count, "edges": edge_count}
    if graph.node_count:
        giant_size = int(np.bincount(label_components(*undirected)).max())
        columns |= {
            "giant_share": giant_size / account_count,
            "reciprocity": compute_reciprocity(edge_count, undirected),
            "hub_share": int(degrees["in"].max()) / edge_count,
            "mean_path": paths.mean,
            "mean_path_se": standard_error,
            "paths": "exact" if standard_error is None else "sampled",
            "path_sd": paths.sd,
            "diameter": paths.diameter,
        }
    if graph.node_count >= 10:
        top_eccentricities = np.sort(paths.eccentricity)[-10:]
        columns["diameter_top10"] = float(top_eccentricities.mean())
        columns["diameter_top10_sd"] = float(top_eccentricities.std())
    for direction, exponents in fits.items():
        columns[f"gamma_{direction}_tail_kmin"] = exponents.tail.kmin
        columns[f"gamma_{direction}_tail_ks"] = exponents.tail.ks
        for suffix, attribute in FIT_NAMES_BY_SUFFIX.items():
            fit = getattr(exponents, attribute)
            columns[f"gamma_{direction}{suffix}"] = fit.gamma
            columns[f"gamma_{direction}{suffix}_se"] = fit.error
    return StructuralMetrics(columns, degrees, fits, paths)


def compute_reciprocity(edge_count: int, undirected: Adjacency) -> float:
    """Return the fraction of `edge_count` directed edges whose reverse is among them.

    `undirected` is their undirected form, in which a mutual pair is one edge.
    """
    return (2 * edge_count - len(undirected.indices)) / edge_count


def measure_half_sample(
    accounts: pl.Series,
    pairs: IntArray,
    component: Component,
    seed: int,
    settings: MetricSettings = DEFAULT_SETTINGS,
) -> dict[str, Any]:
    """Return the metric columns of a random half of `pairs`, drawn with `seed`.

    They show the effect of volume alone on the day's metrics. `pairs` index into `accounts`.
    """
    half_sample = pairs[np.random.default_rng(seed).random(len(pairs)) < 0.5]
    graph = extract_components(accounts, half_sample, component)
    return measure_structure(graph, len(np.unique(half_sample)), settings).columns
