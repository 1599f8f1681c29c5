"""Modularity of weighted graphs, and its multilevel optimization (Blondel et al. 2008).

The daily graphs use igraph's Leiden. This serves the pooled graph, which is divided dozens of times
for its null models and can have more edges than an igraph.Graph holds in the same memory.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array

from dayweave.core.types import FloatArray, IntArray
from dayweave.kernels.jit import kernel

MAX_SWEEPS = 30
MIN_GAIN = 1e-9
MAX_RESTARTS = 5
MAX_RESTART_ENTRIES = 2_000_000  # matrix entries over all restarts


class Hierarchy(NamedTuple):
    """A graph and its successive contractions. `parents[i]` maps `matrices[i]` to the next."""

    matrices: list[csr_array]
    parents: list[IntArray]

    def get_groups(self) -> IntArray:
        """Return each original node's index in the coarsest graph."""
        groups = np.arange(self.matrices[0].shape[0])
        for parents in self.parents:
            groups = parents[groups]
        return groups

    def expand_partition(self, labels: IntArray, rng: np.random.Generator) -> IntArray:
        """Return the original nodes' labels from the coarsest's, refined on each level."""
        for matrix, parents in reversed(list(zip(self.matrices, self.parents, strict=False))):
            labels = _refine_partition(matrix, labels[parents], rng)
        return labels


def build_symmetric_matrix(
    node_count: int, edges: IntArray, weights: FloatArray | None = None
) -> csr_array:
    """Return the undirected graph of the (m, 2) `edges`. Parallel edges add their `weights`."""
    values = np.ones(len(edges), np.float32) if weights is None else weights.astype(np.float32)
    matrix = coo_array((values, tuple(edges.T.astype(np.int32))), (node_count, node_count)).tocsr()
    return matrix + matrix.T


def contract_graph(matrix: csr_array, labels: IntArray) -> csr_array:
    """Return the graph with one node per label. Its diagonal has the weight within each."""
    rows = np.repeat(labels, np.diff(matrix.indptr))
    shape = (int(labels.max(initial=0)) + 1,) * 2
    return coo_array((matrix.data, (rows, labels[matrix.indices])), shape).tocsr()


def compute_weighted_modularity(matrix: csr_array, labels: IntArray) -> float:
    """Return the modularity of the partition `labels` of the symmetric `matrix`."""
    is_internal = np.repeat(labels, np.diff(matrix.indptr)) == labels[matrix.indices]
    strengths = np.bincount(labels, matrix.sum(axis=1, dtype=np.float64))
    total = strengths.sum()
    return float(
        matrix.data[is_internal].sum(dtype=np.float64) / total - strengths @ strengths / total**2
    )


def coarsen_graph(
    matrix: csr_array, rng: np.random.Generator, max_node_count: float = np.inf
) -> Hierarchy:
    """Merge the nodes of the symmetric `matrix` until no merge gains modularity.

    While more than `max_node_count` remain, the resolution is halved. That limit must be at least
    the number of components.
    """
    hierarchy = Hierarchy([matrix], [])
    resolution = 1.0
    while True:
        node_count = hierarchy.matrices[-1].shape[0]
        labels = _refine_partition(hierarchy.matrices[-1], np.arange(node_count), rng, resolution)
        distinct_labels, parents = np.unique(labels, return_inverse=True)
        if len(distinct_labels) < node_count:
            hierarchy.parents.append(parents.astype(np.int32))
            hierarchy.matrices.append(contract_graph(hierarchy.matrices[-1], hierarchy.parents[-1]))
        elif node_count > max_node_count:
            resolution /= 2
        else:
            return hierarchy


def optimize_modularity(matrix: csr_array, rng: np.random.Generator) -> IntArray:
    """Return a community label for each node of the symmetric `matrix`."""
    hierarchy = coarsen_graph(matrix, rng)
    return hierarchy.expand_partition(np.arange(hierarchy.matrices[-1].shape[0]), rng)


def select_best_partition(
    matrix: csr_array,
    partition_graph: Callable[[csr_array, np.random.Generator], IntArray],
    rng: np.random.Generator,
) -> IntArray:
    """Return the result of highest modularity among several runs of `partition_graph`."""
    restart_count = np.clip(MAX_RESTART_ENTRIES // matrix.nnz, 1, MAX_RESTARTS)
    candidates = (partition_graph(matrix, rng) for _ in range(restart_count))
    return max(candidates, key=lambda labels: compute_weighted_modularity(matrix, labels))


def _refine_partition(
    matrix: csr_array, labels: IntArray, rng: np.random.Generator, resolution: float = 1.0
) -> IntArray:
    """Return `labels` after moving single nodes to a neighbour's label while modularity grows."""
    labels = labels.astype(np.int32)
    _move_nodes(
        matrix.indptr.astype(np.int32, copy=False),
        matrix.indices.astype(np.int32, copy=False),
        matrix.data,
        matrix.sum(axis=1, dtype=np.float64),
        resolution,
        rng.permutation(len(labels)).astype(np.int32),
        labels,
    )
    return labels


@kernel
def _move_nodes(
    indptr: IntArray,
    indices: IntArray,
    weights: FloatArray,
    strengths: FloatArray,
    resolution: float,
    queue: IntArray,
    labels: IntArray,
) -> None:
    """Move each node of the circular `queue` to its best label, and enqueue its neighbours."""
    node_count = len(labels)
    total = 0.0
    label_strengths = np.zeros(node_count + 1)
    for node in range(node_count):
        label_strengths[labels[node]] += strengths[node]
        total += strengths[node]
    label_weights = np.zeros(node_count + 1)
    adjacent_labels = np.empty(node_count + 1, np.int32)
    is_dequeued = np.zeros(node_count, np.bool_)
    head, tail = 0, node_count
    while head < tail and head < MAX_SWEEPS * node_count:
        node = queue[head % node_count]
        head += 1
        is_dequeued[node] = True
        adjacent_count = 0
        for entry in range(indptr[node], indptr[node + 1]):
            if indices[entry] != node:
                label = labels[indices[entry]]
                adjacent_labels[adjacent_count] = label
                adjacent_count += label_weights[label] == 0
                label_weights[label] += weights[entry]
        old_label = best_label = labels[node]
        label_strengths[old_label] -= strengths[node]
        fraction = resolution * strengths[node] / total
        best_gain = label_weights[old_label] - fraction * label_strengths[old_label] + MIN_GAIN
        for index in range(adjacent_count):
            label = adjacent_labels[index]
            gain = label_weights[label] - fraction * label_strengths[label]
            label_weights[label] = 0
            if gain > best_gain:
                best_label, best_gain = label, gain
        label_strengths[best_label] += strengths[node]
        if best_label == old_label:
            continue
        labels[node] = best_label
        for entry in range(indptr[node], indptr[node + 1]):
            neighbour = indices[entry]
            if is_dequeued[neighbour] and labels[neighbour] != best_label:
                is_dequeued[neighbour] = False
                queue[tail % node_count] = neighbour
                tail += 1
