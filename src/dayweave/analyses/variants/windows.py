"""The graphs of a period's windows, from one table of pairs."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from dayweave.core.io import read_parquet
from dayweave.core.paths import StagePaths
from dayweave.graphs.adjacency import Adjacency, label_components
from dayweave.graphs.directed import DirectedGraph, index_accounts
from dayweave.graphs.stages import build_pair_table


class WindowPairs(NamedTuple):
    """The interactions of a period, aggregated by window and ordered pair."""

    accounts: pl.Series  # sorted
    pairs: pl.DataFrame  # `window`, then PAIR_SCHEMA with indices into `accounts`; sorted

    @classmethod
    def aggregate(cls, interactions: pl.DataFrame) -> Self:
        """Aggregate `interactions`, which have the column `window`."""
        accounts, pairs = index_accounts(interactions)
        return cls(accounts, build_pair_table(interactions, pairs, ["window"]))

    @classmethod
    def read(cls, files: StagePaths) -> Self:
        return cls(read_parquet(files.accounts).to_series(), read_parquet(files.pairs))

    def iterate_graphs(self, window_count: int) -> Iterator[DirectedGraph]:
        """Yield the graph of each of `window_count` windows, with all its components."""
        for pairs in split_by_window(self.pairs, window_count):
            endpoints = pairs.select("source", "target").to_numpy(order="c")
            is_present = np.zeros(len(self.accounts), bool)
            is_present[endpoints] = True
            nodes = np.flatnonzero(is_present)
            new_indices = np.empty(len(self.accounts), np.int32)
            new_indices[nodes] = np.arange(len(nodes))
            weights = pairs["count"].to_numpy().astype(np.int64)
            yield DirectedGraph(self.accounts.gather(nodes), new_indices[endpoints], weights)


def split_by_window(pairs: pl.DataFrame, window_count: int) -> list[pl.DataFrame]:
    """Return the rows of `pairs` in each of `window_count` windows, without the column `window`."""
    offsets = np.searchsorted(pairs["window"].to_numpy(), np.arange(window_count + 1)).tolist()
    pairs = pairs.drop("window")
    return [pairs[start:end] for start, end in pairwise(offsets)]


def count_components(graph: Adjacency) -> int:
    return int((label_components(*graph) == np.arange(graph.node_count)).sum())
