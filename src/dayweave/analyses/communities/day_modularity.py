"""The stage that compares the modularity of one day's clusters with that of rewired days."""

import numpy as np

from dayweave.analyses.communities.methods import compute_modularity
from dayweave.core.io import read_parquet, write_json
from dayweave.core.paths import StagePaths
from dayweave.graphs.adjacency import build_adjacency
from dayweave.graphs.directed import read_graph
from dayweave.graphs.leiden import find_leiden_communities
from dayweave.graphs.null_model import rewire_pairs, split_pairs

MAX_REWIRINGS = 5
MAX_REWIRED_EDGES = 3000  # over all rewirings, which keeps the standard error near 0.005


def write_day_modularity(inputs: StagePaths, outputs: StagePaths, *, seed: int) -> None:
    """Write `modularity` and `modularity_null`, which are null for a day without edges."""
    graph = read_graph(inputs)
    modularity = null_modularity = None
    if len(graph.edges):
        labels = read_parquet(inputs.partition)["community"].to_numpy()
        modularity = round(compute_modularity(graph.to_undirected(), labels), 5)
        rng = np.random.default_rng(seed)
        pairs = split_pairs(graph.edges, graph.node_count, rng)
        values = []
        for _ in range(np.clip(MAX_REWIRED_EDGES // len(graph.edges), 1, MAX_REWIRINGS)):
            rewired = build_adjacency(graph.node_count, rewire_pairs(*pairs, graph.node_count, rng))
            values.append(compute_modularity(rewired, find_leiden_communities(rewired, seed)))
        null_modularity = round(float(np.mean(values)), 5)
    write_json(
        outputs.day_modularity, {"modularity": modularity, "modularity_null": null_modularity}
    )
