"""Fuse the significant pairs of all traces into groups."""

import numpy as np
import polars as pl

from dayweave.core.types import IntArray
from dayweave.graphs.adjacency import build_adjacency, label_components
from dayweave.graphs.leiden import create_seeded_graph

# Newman and Girvan's usual bound for a real division. A clique or a star has a modularity of 0.
MIN_SPLIT_MODULARITY = 0.3
MIN_SPLIT_SIZE = 6


def find_groups(pairs: pl.DataFrame, min_size: int, seed: int) -> pl.DataFrame:
    """Return `group` and `account` for the `source` and `target` of `pairs`, sorted.

    A group is a connected component, divided again as long as it has clear communities, so that
    one shared account does not chain two groups. The pairs of one `burst` stay together.
    """
    accounts = pl.concat([pairs["source"], pairs["target"]]).unique().sort().rename("account")
    pairs = pairs.with_columns(
        accounts.search_sorted(pairs[name]).cast(pl.Int64).alias(name)
        for name in ("source", "target")
    )
    burst_pairs = pairs.drop_nulls("burst").with_columns(
        first=pl.col("source").min().over("trace", "burst")
    )
    burst_edges = np.vstack(
        [burst_pairs.select("first", name).to_numpy() for name in ("source", "target")]
    )
    units = _label_nodes(len(accounts), burst_edges)
    edges = units[pairs.select("source", "target").to_numpy()]
    labels = _divide_graph(int(units.max(initial=-1)) + 1, edges, seed)[units]

    members = accounts.to_frame().with_columns(label=labels)
    groups = members.group_by("label").agg(pl.len(), first=pl.col("account").min())
    groups = groups.filter(pl.col("len") >= min_size).sort("len", "first", descending=[True, False])
    members = members.join(groups.with_row_index("group", 1), on="label")
    return members.select(pl.col("group").cast(pl.Int64), "account").sort("group", "account")


def _label_nodes(node_count: int, edges: IntArray) -> IntArray:
    """Return the connected component of each node, numbered from 0."""
    edges = edges[edges[:, 0] != edges[:, 1]]
    labels = label_components(*build_adjacency(node_count, edges))
    return np.unique(labels, return_inverse=True)[1]


def _divide_graph(node_count: int, edges: IntArray, seed: int) -> IntArray:
    """Return each node's label: the least node of its part."""
    labels = np.arange(node_count)
    adjacency = build_adjacency(node_count, edges[edges[:, 0] != edges[:, 1]])
    with create_seeded_graph(adjacency, seed) as graph:
        graph.vs["node"] = range(node_count)
        parts = graph.decompose()
        while parts:
            part = parts.pop()
            if part.vcount() >= MIN_SPLIT_SIZE:
                communities = part.community_leiden("modularity")
                if communities.modularity >= MIN_SPLIT_MODULARITY:
                    parts += communities.subgraphs()
                    continue
            labels[part.vs["node"]] = min(part.vs["node"])
    return labels
