"""Time the hourly graphs of a study against Raphtory, and check that their counts agree.

Both start from one table of interactions in memory, and give each hour's numbers of nodes, edges
and weakly connected components, and its reciprocity. Raphtory is timed in three ways of making a
window, and the fastest counts. Set POLARS_MAX_THREADS and RAYON_NUM_THREADS to the same number.
"""

import argparse
import importlib.util
from itertools import pairwise
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import measure_cpu_time
from dayweave.analyses.variants.null_models import compare_with_rewirings
from dayweave.analyses.variants.periods import compute_boundaries
from dayweave.analyses.variants.selection import add_window_column
from dayweave.analyses.variants.windows import WindowPairs, count_components
from dayweave.graphs.directed import select_components
from dayweave.metrics.settings import MetricSettings
from dayweave.metrics.structure import compute_reciprocity, measure_structure

REWIRING_COUNT = 39


def iterate_hourly_graphs(days):
    """Yield the graph of each hour of `days`, which maps a day to its interactions."""
    for day, interactions in days.items():
        boundaries = compute_boundaries(day, "1h", "UTC")
        pairs = WindowPairs.aggregate(add_window_column(interactions, boundaries))
        yield from pairs.iterate_graphs(len(boundaries) - 1)


def count_with_dayweave(days):
    rows = []
    for graph in iterate_hourly_graphs(days):
        undirected, edge_count = graph.to_undirected(), len(graph.edges)
        reciprocity = compute_reciprocity(edge_count, undirected) if edge_count else 0
        rows.append((graph.node_count, edge_count, count_components(undirected), reciprocity))
    return rows


def measure_all_metrics(days):
    for graph in iterate_hourly_graphs(days):
        measure_structure(select_components(graph, "largest"), graph.node_count)


def measure_null_models(days):
    for graph in iterate_hourly_graphs(days):
        largest = select_components(graph, "largest")
        compare_with_rewirings(largest, REWIRING_COUNT, MetricSettings(), seed=0)


def count_with_raphtory(days, method):
    """`method` is "views" or "materialized views" of one graph, or "a graph per hour"."""
    from raphtory import Graph, algorithms

    def load_graph(table):
        graph = Graph()
        if len(table):
            graph.load_edges(table, time="time", src="source", dst="target")
        return graph

    table = pl.concat(days.values()).select(pl.col("time").dt.epoch("ms"), "source", "target")
    whole_graph = None if method == "a graph per hour" else load_graph(table)
    rows = []
    for day in days:
        for start, end in pairwise(1000 * np.array(compute_boundaries(day, "1h", "UTC"))):
            if whole_graph is None:
                graph = load_graph(table.filter(pl.col("time").is_between(start, end, "left")))
            else:
                graph = whole_graph.window(int(start), int(end))
                graph = graph if method == "views" else graph.materialize()
            edge_count = graph.count_edges()
            if not edge_count:
                rows.append((0, 0, 0, 0))
                continue
            components = algorithms.weakly_connected_components(graph).groups(["component_id"])
            reciprocity = algorithms.global_reciprocity(graph)
            rows.append((graph.count_nodes(), edge_count, len(components), reciprocity))
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="an output directory of dayweave run, in UTC")
    paths = sorted(parser.parse_args().results.glob("days/*/interactions.parquet"))
    days = {path.parent.name: pl.read_parquet(path) for path in paths}
    measure_all_metrics(dict(list(days.items())[:1]))  # loads the compiled kernels
    seconds, rows = measure_cpu_time(lambda: count_with_dayweave(days), repeats=3)
    print(f"dayweave: {len(rows)} hours in {seconds:.2f} CPU s")
    all_seconds, _ = measure_cpu_time(lambda: measure_all_metrics(days))
    print(f"dayweave with exact paths and all exponents: {all_seconds:.2f} CPU s")
    null_seconds, _ = measure_cpu_time(lambda: measure_null_models(days))
    print(f"dayweave with {REWIRING_COUNT} rewirings of each hour: {null_seconds:.0f} CPU s")
    if not importlib.util.find_spec("raphtory"):
        print("Raphtory is not installed, so the comparison is skipped: pip install raphtory")
        return
    for method in ("a graph per hour", "materialized views", "views"):
        peer_seconds, peer_rows = measure_cpu_time(
            lambda method=method: count_with_raphtory(days, method)
        )
        np.testing.assert_allclose(peer_rows, rows)
        print(f"Raphtory, {method}: {peer_seconds:.2f} CPU s, {peer_seconds / seconds:.1f} times")


if __name__ == "__main__":
    main()
