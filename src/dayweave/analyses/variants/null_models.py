"""Compare each window's graph with random graphs that have its in-degrees and out-degrees."""

import numpy as np
import polars as pl

from dayweave.analyses.ties.simmelian import count_edge_triangles
from dayweave.analyses.variants.periods import compute_boundaries
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.analyses.variants.windows import WindowPairs
from dayweave.core.io import write_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.adjacency import Adjacency
from dayweave.graphs.directed import DirectedGraph, select_components
from dayweave.graphs.rewiring import rewire_edges
from dayweave.metrics.sampled_paths import measure_or_sample_paths
from dayweave.metrics.settings import MetricSettings
from dayweave.metrics.structure import compute_reciprocity

NULL_METRICS = ("mean_path", "diameter", "reciprocity", "clustering")
NULL_QUANTILES = {"null": 0.5, "null_low": 0.0, "null_high": 1.0}
NULL_SCHEMA = pl.Schema(
    {"clustering": pl.Float64}
    | {f"{metric}_{suffix}": pl.Float64 for metric in NULL_METRICS for suffix in NULL_QUANTILES}
)


def write_null_models(
    inputs: StagePaths,
    outputs: StagePaths,
    *,
    period: str,
    variant: VariantSettings,
    metrics: MetricSettings,
    timezone: str,
    seed: int,
) -> None:
    """Write a row of NULL_SCHEMA for each window of `period`."""
    window_count = len(compute_boundaries(period, variant.window, timezone)) - 1
    rows = [
        compare_with_rewirings(
            select_components(graph, variant.graph.component), variant.rewirings, metrics, seed
        )
        for graph in WindowPairs.read(inputs).iterate_graphs(window_count)
    ]
    write_parquet(outputs.null_models, pl.DataFrame(rows, NULL_SCHEMA))


def compare_with_rewirings(
    graph: DirectedGraph, rewiring_count: int, settings: MetricSettings, seed: int
) -> dict[str, float]:
    """Return the clustering of `graph`, and NULL_QUANTILES over `rewiring_count` rewirings.

    A rewired graph may be disconnected. Its paths are then those between the connected pairs.
    """
    if not graph.node_count:
        return dict.fromkeys(NULL_SCHEMA, np.nan)
    samples = []
    for rewiring_seed in np.random.default_rng(seed).integers(2**32, size=rewiring_count):
        edges = rewire_edges(graph.edges, graph.node_count, int(rewiring_seed), directed=True)
        undirected = graph._replace(edges=edges).to_undirected()
        paths, _ = measure_or_sample_paths(undirected, settings.most_exact_nodes)
        reciprocity = compute_reciprocity(len(edges), undirected)
        samples.append((paths.mean, paths.diameter, reciprocity, _compute_clustering(undirected)))
    return {"clustering": _compute_clustering(graph.to_undirected())} | {
        f"{metric}_{suffix}": float(np.quantile(values, quantile))
        for metric, values in zip(NULL_METRICS, np.transpose(samples), strict=True)
        for suffix, quantile in NULL_QUANTILES.items()
    }


def _compute_clustering(graph: Adjacency) -> float:
    """Return the transitivity of `graph`: the fraction of paths of two edges that are closed."""
    path_count = int((graph.degrees * (graph.degrees - 1)).sum()) // 2
    return int(count_edge_triangles(graph)[1].sum()) / path_count if path_count else np.nan
