"""Kernels that take the parents of reshares from a follow graph, and measure the trees.

All cascades share one node array. Cascade c has the nodes from `indptr[c]` up to `indptr[c + 1]`:
its root first, then its reshares in time order. A parent is an index into that array.
"""

import numpy as np

from dayweave.core.types import FloatArray, IntArray
from dayweave.kernels.jit import kernel

UNKNOWN_PARENT = -1
_UNVISITED = -1
_ON_PATH = -2


@kernel
def infer_parents_from_follows(
    indptr: IntArray, accounts: IntArray, follow_indptr: IntArray, follow_indices: IntArray
) -> tuple[IntArray, IntArray]:
    """Return each node's parent and the number of its followed accounts that shared before it.

    `accounts` maps each node to a row of the CSR follow graph (`follow_indptr`, `follow_indices`),
    or to -1. The parent is the followed account that shared last, or the root if none did. It is
    UNKNOWN_PARENT if the graph lists no follows of the account.
    """
    parents = np.full(len(accounts), UNKNOWN_PARENT)
    exposure_counts = np.zeros(len(accounts), np.int32)
    latest_nodes = np.full(len(follow_indptr), -1)  # by account; below `root` in earlier cascades
    for cascade in range(len(indptr) - 1):
        root = indptr[cascade]
        for node in range(root, indptr[cascade + 1]):
            account = accounts[node]
            if account < 0:
                continue
            for edge in range(follow_indptr[account], follow_indptr[account + 1]):
                followed_node = latest_nodes[follow_indices[edge]]
                parents[node] = max(parents[node], root, followed_node)
                exposure_counts[node] += followed_node >= root
            latest_nodes[account] = node
    return parents, exposure_counts


@kernel
def compute_depths(indptr: IntArray, parents: IntArray) -> IntArray:
    """Return each node's distance from the root of its cascade in `indptr`.

    An observed parent may have a higher index than its child. A cycle is broken by attaching one of
    its nodes to the root, which modifies `parents` in place.
    """
    depths = np.full(len(parents), _UNVISITED, np.int32)
    path = np.empty(len(parents), np.int64)
    for cascade in range(len(indptr) - 1):
        root = indptr[cascade]
        depths[root] = 0
        for node in range(root + 1, indptr[cascade + 1]):
            path_length = 0
            current = node
            while depths[current] == _UNVISITED:
                depths[current] = _ON_PATH
                path[path_length] = current
                path_length += 1
                if depths[parents[current]] == _ON_PATH:
                    parents[current] = root
                current = parents[current]
            for index in range(path_length - 1, -1, -1):
                depths[path[index]] = depths[parents[path[index]]] + 1
    return depths


@kernel
def compute_shapes(indptr: IntArray, parents: IntArray, depths: IntArray) -> FloatArray:
    """Return the depth, breadth and Wiener index of each cascade, with shape (cascade_count, 3).

    `depths` is the result of `compute_depths(indptr, parents)`. Breadth is the maximum number of
    nodes at one depth, and the Wiener index is the mean distance between two nodes.
    """
    shapes = np.empty((len(indptr) - 1, 3))
    subtree_sizes = np.ones(len(parents), np.int64)
    pending_child_counts = np.zeros(len(parents), np.int32)
    level_sizes = np.zeros(len(parents), np.int32)
    for cascade in range(len(indptr) - 1):
        root = indptr[cascade]
        node_count = indptr[cascade + 1] - root
        max_depth = 0
        max_breadth = 0
        for node in range(root + 1, root + node_count):
            pending_child_counts[parents[node]] += 1
            level_sizes[root + depths[node]] += 1
            max_depth = max(max_depth, depths[node])
            max_breadth = max(max_breadth, level_sizes[root + depths[node]])
        # The edge above a subtree of s nodes lies on s * (node_count - s) paths.
        distance_sum = 0.0
        for node in range(root + 1, root + node_count):
            current = node
            while current != root and pending_child_counts[current] == 0:  # a complete subtree
                distance_sum += subtree_sizes[current] * (node_count - subtree_sizes[current])
                pending_child_counts[current] = -1
                subtree_sizes[parents[current]] += subtree_sizes[current]
                current = parents[current]
                pending_child_counts[current] -= 1
        shapes[cascade, 0] = max_depth
        shapes[cascade, 1] = max_breadth
        shapes[cascade, 2] = 2 * distance_sum / (node_count * (node_count - 1.0))
    return shapes
