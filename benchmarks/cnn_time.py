"""Compare the CNN's total time (layout, drawing, inference) with the exact kernels', by size."""

import argparse
from functools import partial

import polars as pl
import torch

from benchmarks.common import measure_cpu_time, simulate_graph
from dayweave.analyses.cnn.network import DensityNet
from dayweave.layout.forceatlas2 import compute_layout
from dayweave.metrics.structure import measure_structure
from dayweave.pictures.density import draw_density


def measure_timings(account_count, network):
    """Return the CPU seconds of each step for `network` on a simulated day of `account_count`."""
    graph = simulate_graph(account_count)
    adjacency = graph.to_undirected()
    repeat_count = 3 if account_count < 50_000 else 1
    layout_seconds, positions = measure_cpu_time(
        partial(compute_layout, adjacency, 500, 0, 0.3, 2.0), repeat_count
    )
    drawing_seconds, density = measure_cpu_time(
        partial(draw_density, positions, graph.edges, adjacency), repeat_count
    )
    inference_seconds, _ = measure_cpu_time(
        partial(network.predict_log_metrics, torch.from_numpy(density)), 3
    )
    exact_seconds, _ = measure_cpu_time(
        partial(measure_structure, graph, graph.node_count), repeat_count
    )
    return {
        "nodes": graph.node_count,
        "layout": layout_seconds,
        "drawing": drawing_seconds,
        "inference": inference_seconds,
        "exact": exact_seconds,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--accounts", nargs="+", type=int, default=[17_800, 180_000, 1_000_000, 2_000_000]
    )
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    network = DensityNet()
    measure_timings(100, network)  # warm-up: loads the compiled kernels
    table = pl.DataFrame([measure_timings(count, network) for count in arguments.accounts])
    print(table)


if __name__ == "__main__":
    main()
