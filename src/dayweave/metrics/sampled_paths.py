"""Shortest-path estimates for a graph that is too large to search from every node."""

import numpy as np

from dayweave.core.types import IntArray
from dayweave.graphs.adjacency import Adjacency, compute_distances
from dayweave.metrics.paths import PathStats, measure_paths
from dayweave.metrics.settings import MetricSettings

RANDOM_SOURCE_COUNT = 256  # the number of random sources
PERIPHERAL_SOURCE_COUNT = 48
DEFAULT_MAX_EXACT_NODES = MetricSettings().most_exact_nodes


def measure_or_sample_paths(
    graph: Adjacency, max_exact_nodes: int = DEFAULT_MAX_EXACT_NODES
) -> tuple[PathStats, float | None]:
    """Return the path statistics of `graph`, and the standard error of their mean.

    Up to `max_exact_nodes` nodes they are exact, and the error is None. Above it, the mean and the
    histogram come from random sources. Eccentricities are then lower bounds, but exact for the most
    peripheral nodes, so the diameter is seldom underestimated.
    """
    if graph.node_count <= max(max_exact_nodes, RANDOM_SOURCE_COUNT):
        return measure_paths(graph), None
    return _sample_paths(graph)


def _sample_paths(graph: Adjacency) -> tuple[PathStats, float]:
    node_count = graph.node_count
    histogram = np.zeros(node_count, np.int64)
    eccentricity = np.zeros(node_count, np.int32)
    distance_sums, reached_counts = np.zeros((2, RANDOM_SOURCE_COUNT))
    sources = np.random.default_rng(0).choice(node_count, RANDOM_SOURCE_COUNT, replace=False)
    for index, source in enumerate(sources):
        distances = compute_distances(source, graph)
        counts = np.bincount(distances[distances >= 0])
        histogram[1 : len(counts)] += counts[1:]
        distance_sums[index] = counts @ np.arange(len(counts))
        reached_counts[index] = counts[1:].sum()
        np.maximum(eccentricity, distances, out=eccentricity)
    _refine_eccentricities(graph, eccentricity)

    diameter = int(eccentricity.max())
    # A ratio estimator, since sources in different components reach different numbers of nodes.
    mean = float(distance_sums.sum() / reached_counts.sum())
    residuals = (distance_sums - mean * reached_counts) / reached_counts.mean()
    histogram = histogram[: diameter + 1]
    sd = float(np.average((np.arange(diameter + 1) - mean) ** 2, weights=histogram) ** 0.5)
    pair_counts = (histogram * (node_count / RANDOM_SOURCE_COUNT / 2)).round().astype(np.int64)
    population_correction = 1 - RANDOM_SOURCE_COUNT / node_count
    standard_error = float(
        np.std(residuals, ddof=1) * (population_correction / RANDOM_SOURCE_COUNT) ** 0.5
    )
    return PathStats(mean, sd, diameter, pair_counts, eccentricity.astype(np.int64)), standard_error


def _refine_eccentricities(graph: Adjacency, lower_bounds: IntArray) -> None:
    """Raise `lower_bounds` in place, by searching in turn from the nodes with the largest ones."""
    is_unsearched = np.ones(graph.node_count, bool)
    for _ in range(PERIPHERAL_SOURCE_COUNT):
        source = int(np.where(is_unsearched, lower_bounds, 0).argmax())
        distances = compute_distances(source, graph)
        np.maximum(lower_bounds, distances, out=lower_bounds)
        lower_bounds[source] = distances.max()
        is_unsearched[source] = False
