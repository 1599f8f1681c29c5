"""The weighted graph on which camps, communities and the map are found."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from dayweave.core.types import BoolArray, IntArray
from dayweave.graphs.modularity import build_symmetric_matrix
from dayweave.graphs.pooled import Timeline

# Quotes, replies and mentions also address opponents (Conover et al. 2011), and so count less.
NON_RETWEET_WEIGHT = 0.25
MAX_COMPONENTS = 10
MIN_COMPONENT_FRACTION = 0.1  # of the largest component's nodes


class PooledArcs(NamedTuple):
    """The distinct ordered pairs of a timeline, and the days on which each occurs."""

    node_count: int
    arcs: IntArray  # shape (m, 2)
    arc_indices: list[IntArray]  # for each day, a row of `arcs` per pair
    has_retweet: list[BoolArray]  # for each day, a flag per pair

    def count_partners(self, labels: IntArray) -> tuple[IntArray, IntArray]:
        """Return how many accounts with its own label retweeted each node, and addressed it."""
        is_retweeted = np.zeros(len(self.arcs), bool)
        for indices, has_retweet in zip(self.arc_indices, self.has_retweet, strict=True):
            is_retweeted[indices[has_retweet]] = True
        is_internal = np.equal(*labels[self.arcs.T])
        targets = self.arcs[:, 1]
        return (
            np.bincount(targets[is_internal & is_retweeted], minlength=self.node_count),
            np.bincount(targets[is_internal], minlength=self.node_count),
        )

    def build_matrix(self, day_indices: Iterable[int] | None = None) -> csr_array:
        """Return the symmetric matrix of the days `day_indices`, or of all days.

        An arc's weight grows with the logarithm of its number of days, so that neither a burst nor
        one persistent pair dominates.
        """
        day_counts = np.zeros((2, len(self.arcs)), np.float32)
        for index in range(len(self.arc_indices)) if day_indices is None else day_indices:
            day_counts[self.has_retweet[index].view(np.int8), self.arc_indices[index]] += 1
        weights = NON_RETWEET_WEIGHT * np.log1p(day_counts[0]) + np.log1p(day_counts[1])
        is_present = weights > 0
        return build_symmetric_matrix(self.node_count, self.arcs[is_present], weights[is_present])


def pool_arcs(timeline: Timeline) -> PooledArcs:
    """Index the pairs of `timeline`, whose tables need `source`, `target` and `retweets`."""
    node_count = len(timeline.accounts)
    day_keys = [
        pairs["source"].to_numpy().astype(np.int64) * node_count + pairs["target"].to_numpy()
        for pairs in timeline.days
    ]
    keys = np.concatenate([np.zeros(0, np.int64), *day_keys])
    keys.sort()
    keys = keys[np.diff(keys, prepend=-1) > 0]
    arcs = np.empty((len(keys), 2), np.int32)
    arcs[:, 0], arcs[:, 1] = np.divmod(keys, max(node_count, 1))
    return PooledArcs(
        node_count,
        arcs,
        [np.searchsorted(keys, values).astype(np.int32) for values in day_keys],
        [pairs["retweets"].to_numpy() > 0 for pairs in timeline.days],
    )


def extract_large_components(matrix: csr_array) -> tuple[IntArray, csr_array]:
    """Return the nodes and the subgraph of the largest component and those comparable to it.

    Two camps that never interact are two components. A small component shows no side.
    """
    _, labels = connected_components(matrix, connection="strong")  # avoids a transposed copy
    sizes = np.bincount(labels)
    largest = np.argsort(-sizes, kind="stable")[:MAX_COMPONENTS]
    min_size = max(2, MIN_COMPONENT_FRACTION * sizes.max(initial=0))
    is_selected = np.isin(labels, largest[sizes[largest] >= min_size])
    nodes = np.flatnonzero(is_selected)
    rows = matrix[nodes]
    new_indices = np.cumsum(is_selected, dtype=np.int32) - 1
    return nodes, csr_array((rows.data, new_indices[rows.indices], rows.indptr), (len(nodes),) * 2)


def propagate_labels(matrix: csr_array, labels: IntArray) -> IntArray:
    """Give each node whose label is 0 the label with the most weight among its neighbours.

    Labels spread one step at a time. A node with no path to a labelled one keeps 0.
    """
    labels = labels.copy()
    pending = np.flatnonzero(labels == 0)
    while len(pending):
        entries = matrix[pending].tocoo()
        neighbour_labels = labels[entries.col]
        is_labelled = neighbour_labels > 0
        if not is_labelled.any():
            break
        coordinates = entries.row[is_labelled], neighbour_labels[is_labelled]
        shape = len(pending), labels.max() + 1
        labels[pending] = csr_array((entries.data[is_labelled], coordinates), shape).argmax(axis=1)
        pending = pending[labels[pending] == 0]
    return labels
