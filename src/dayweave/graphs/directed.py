"""A directed graph of accounts, with a weight on each edge."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.core.io import read_parquet
from dayweave.core.paths import StagePaths
from dayweave.core.types import IntArray
from dayweave.graphs.adjacency import Adjacency, build_adjacency, label_components
from dayweave.graphs.settings import Component


class DirectedGraph(NamedTuple):
    """Nodes are indexed in the lexicographic order of their accounts. Edges are sorted."""

    accounts: pl.Series
    edges: IntArray  # rows of (source, target)
    weights: IntArray

    @property
    def node_count(self) -> int:
        return len(self.accounts)

    @property
    def in_degrees(self) -> IntArray:
        return np.bincount(self.edges[:, 1], minlength=self.node_count)

    @property
    def out_degrees(self) -> IntArray:
        return np.bincount(self.edges[:, 0], minlength=self.node_count)

    def to_undirected(self) -> Adjacency:
        return build_adjacency(self.node_count, self.edges)


def index_accounts(interactions: pl.DataFrame) -> tuple[pl.Series, IntArray]:
    """Return the sorted accounts of `interactions`, and its rows as (source, target) indices."""
    endpoints = pl.concat([interactions["source"], interactions["target"]]).rename("account")
    accounts = endpoints.unique().sort()
    indexed = endpoints.to_frame().join(
        accounts.to_frame().with_row_index("node"), on="account", how="left", maintain_order="left"
    )
    return accounts, indexed["node"].to_numpy().astype(np.int64).reshape(2, -1).T


def build_directed_graph(
    accounts: pl.Series, pairs: IntArray, weights: IntArray | None = None
) -> DirectedGraph:
    """Return the graph on `accounts` with one edge per distinct row of `pairs`.

    An edge's weight is the sum of its rows' `weights`, which default to one.
    """
    node_count = len(accounts)
    weights = np.ones(len(pairs), np.int64) if weights is None else weights.astype(np.int64)
    keys = pairs[:, 0].astype(np.int64) * node_count + pairs[:, 1]
    table = pl.DataFrame({"key": keys, "weight": weights})
    totals = table.sort("key").group_by("key", maintain_order=True).sum()
    endpoints = np.divmod(totals["key"].to_numpy(), max(node_count, 1))
    edges = np.column_stack(endpoints).astype(np.int32)
    return DirectedGraph(accounts, edges, totals["weight"].to_numpy())


def extract_components(
    accounts: pl.Series, pairs: IntArray, component: Component, pair_weights: IntArray | None = None
) -> DirectedGraph:
    """Return the selected `component` of the graph of `accounts` and `pairs`.

    An edge's weight is the sum of its `pair_weights`, which default to one.
    """
    return select_components(build_directed_graph(accounts, pairs, pair_weights), component)


def select_components(graph: DirectedGraph, component: Component) -> DirectedGraph:
    """Return the largest weakly connected `component` of `graph`, or all that have an edge.

    Among components of equal size, the one with the lowest node index is the largest.
    """
    accounts, edges, weights = graph
    if not len(edges):
        return DirectedGraph(accounts.clear(), edges, weights)
    if component == "all":
        node_mask = np.bincount(edges.ravel(), minlength=len(accounts)) > 0
    else:
        labels = label_components(*build_adjacency(len(accounts), edges))
        node_mask = labels == np.bincount(labels).argmax()
    edge_mask = node_mask[edges[:, 0]]
    new_indices = np.cumsum(node_mask, dtype=np.int32) - 1
    return DirectedGraph(
        accounts.filter(node_mask), new_indices[edges[edge_mask]], weights[edge_mask]
    )


def extract_giant_component(accounts: pl.Series, pairs: IntArray) -> DirectedGraph:
    """Return the largest weakly connected component of the graph of `accounts` and `pairs`."""
    return extract_components(accounts, pairs, "largest")


def extract_numbered_giant_component(node_count: int, pairs: IntArray) -> DirectedGraph:
    """Return the giant component of `pairs`, without self-loops, on `node_count` unnamed nodes.

    Each node's account is its index in `pairs`.
    """
    is_loop = pairs[:, 0] == pairs[:, 1]
    accounts = pl.Series(np.arange(node_count))
    return extract_giant_component(accounts, pairs[~is_loop].astype(np.int64))


def resolve_accounts(names: Sequence[str | int], profiles: pl.DataFrame) -> list[str]:
    """Return the normalized `names`, then the accounts in `profiles` that have them as handles."""
    handles = [str(name).strip().removeprefix("@").lower() for name in names]
    matches = profiles.filter(pl.col("handle").str.to_lowercase().is_in(handles))
    return [*handles, *matches["account"]]


def read_graph(files: StagePaths) -> DirectedGraph:
    """Read one day's graph from the node and edge tables in `files`."""
    edges = read_parquet(files.edges)
    return DirectedGraph(
        read_parquet(files.nodes, ["account"]).to_series(),
        np.column_stack([edges["source"].to_numpy(), edges["target"].to_numpy()]),
        edges["weight"].to_numpy(),
    )
