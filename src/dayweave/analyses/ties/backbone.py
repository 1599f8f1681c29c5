"""The Simmelian backbone (Nick et al. 2013), and its quadrilateral form (Nocaj et al. 2015).

Each node ranks its neighbours by the embeddedness of the edge to them. An edge's score is the
maximum, over all depths of the ranking, of the Jaccard index of its endpoints' top neighbours.
An arc is an index into `Adjacency.indices`, so each edge has two arcs.
"""

import numpy as np

from dayweave.analyses.ties.simmelian import count_edge_triangles
from dayweave.core.types import FloatArray, IntArray
from dayweave.core.validation import validate_choice
from dayweave.graphs.adjacency import Adjacency
from dayweave.kernels.jit import kernel


def compute_backbone_scores(graph: Adjacency, cycles: str) -> tuple[IntArray, FloatArray]:
    """Return the sorted edges of `graph`, shape (m, 2), and their scores in [0, 1].

    `cycles` is "triangles" or "quadrilaterals": the cycles that measure embeddedness.
    """
    validate_choice("cycles", cycles, ("triangles", "quadrilaterals"))
    rows = graph.rows
    is_upper = rows < graph.indices
    # The adjacency lists are sorted, so transposing the arc indices gives each arc's reverse.
    reverse_arcs = graph.to_matrix(np.arange(len(rows))).tocsc().data
    degree_ranks = np.argsort(np.argsort(graph.degrees, kind="stable"))
    if cycles == "triangles":
        edges, triangle_counts = count_edge_triangles(graph)
        embeddedness = np.zeros(len(rows))
        embeddedness[is_upper] = triangle_counts[np.lexsort(edges.T[::-1])]
        embeddedness += embeddedness[reverse_arcs]
    else:
        embeddedness = _count_quadrilaterals(*graph, degree_ranks)
        embeddedness += embeddedness[reverse_arcs]
        node_totals = np.bincount(rows, embeddedness, graph.node_count)
        embeddedness /= np.sqrt(np.maximum(node_totals[rows] * node_totals[graph.indices], 1))
    arc_ranks, prefix_sizes = _rank_neighbours(graph, rows, embeddedness)
    scores = _compute_max_overlaps(*graph, degree_ranks, reverse_arcs, arc_ranks, prefix_sizes)
    return graph.list_edges(), (scores + scores[reverse_arcs])[is_upper]


def _rank_neighbours(
    graph: Adjacency, rows: IntArray, embeddedness: FloatArray
) -> tuple[IntArray, IntArray]:
    """Rank each node's arcs from 0 by descending `embeddedness`; equal values get equal ranks.

    Return `arc_ranks` and `prefix_sizes`, where `prefix_sizes[indptr[v] + r]` is the number of
    neighbours of v whose rank is at most r.
    """
    order = np.lexsort((-embeddedness, rows))
    is_new_value = np.diff(embeddedness[order], prepend=-1) != 0
    is_group_start = is_new_value | (np.diff(rows, prepend=-1) != 0)
    group_bounds = np.append(np.flatnonzero(is_group_start), len(is_group_start))
    group_indices = np.cumsum(is_group_start) - 1
    arc_ranks = np.empty(len(rows), np.int64)
    arc_ranks[order] = group_bounds[group_indices] - graph.indptr[rows]
    prefix_sizes = group_bounds[group_indices + 1] - graph.indptr[rows]
    return arc_ranks, prefix_sizes


@kernel
def _count_quadrilaterals(
    indptr: IntArray, indices: IntArray, degree_ranks: IntArray
) -> FloatArray:
    """Return a count per arc; an edge's two counts sum to the quadrilaterals that contain it.

    Each quadrilateral is counted once, from its node of highest degree (Chiba and Nishizeki 1985).
    """
    counts = np.zeros(len(indices))
    path_counts = np.zeros(len(degree_ranks), np.int64)
    for node in range(len(degree_ranks)):
        # Phase 0 counts the paths of length 2 to each opposite corner, phase 1 adds the resulting
        # quadrilaterals to the paths' arcs, and phase 2 resets `path_counts`.
        for phase in range(3):
            for arc in range(indptr[node], indptr[node + 1]):
                middle = indices[arc]
                if degree_ranks[middle] > degree_ranks[node]:
                    continue
                arc_total = 0
                for second_arc in range(np.uint64(indptr[middle]), np.uint64(indptr[middle + 1])):
                    opposite = indices[second_arc]
                    if phase == 0:
                        path_counts[opposite] += 1
                    elif phase == 1:
                        is_lower = degree_ranks[opposite] < degree_ranks[node]
                        cycle_count = (path_counts[opposite] - 1) * is_lower  # branchless
                        counts[second_arc] += cycle_count
                        arc_total += cycle_count
                    else:
                        path_counts[opposite] = 0
                counts[arc] += arc_total
    return counts


@kernel
def _compute_max_overlaps(
    indptr: IntArray,
    indices: IntArray,
    degree_ranks: IntArray,
    reverse_arcs: IntArray,
    arc_ranks: IntArray,
    prefix_sizes: IntArray,
) -> FloatArray:
    """Return each edge's maximum Jaccard index, on the arc from its endpoint of higher degree.

    The index can only increase at a depth that adds a common neighbour, so only those depths are
    evaluated.
    """
    node_count = len(degree_ranks)
    scores = np.zeros(len(indices))
    ranks_from_node = np.full(node_count, -1)  # -1 unless adjacent to `node`
    counts_by_depth = np.zeros(node_count, np.int64)  # common neighbours added at each depth
    depths = np.empty(node_count, np.int64)
    for node in range(node_count):
        for arc in range(indptr[node], indptr[node + 1]):
            ranks_from_node[indices[arc]] = arc_ranks[arc]
        for arc in range(indptr[node], indptr[node + 1]):
            neighbour = indices[arc]
            if degree_ranks[neighbour] > degree_ranks[node]:
                continue
            depth_count = 0
            for second_arc in range(np.uint64(indptr[neighbour]), np.uint64(indptr[neighbour + 1])):
                rank_from_node = ranks_from_node[indices[second_arc]]
                if rank_from_node >= 0:
                    depth = max(rank_from_node, arc_ranks[second_arc])
                    counts_by_depth[depth] += 1
                    depths[depth_count] = depth
                    depth_count += counts_by_depth[depth] == 1  # branchless append if new
            if depth_count > 1:
                depths[:depth_count].sort()
            intersection_size = 0
            for depth in depths[:depth_count]:
                intersection_size += counts_by_depth[depth]
                counts_by_depth[depth] = 0
                node_index = min(indptr[node] + depth, indptr[node + 1] - 1)
                neighbour_index = min(indptr[neighbour] + depth, indptr[neighbour + 1] - 1)
                total_size = prefix_sizes[node_index] + prefix_sizes[neighbour_index]
                # The endpoints are excluded from each other's prefixes.
                total_size -= int(arc_ranks[arc] <= depth)
                total_size -= int(arc_ranks[reverse_arcs[arc]] <= depth)
                union_size = total_size - intersection_size
                scores[arc] = max(scores[arc], intersection_size / union_size)
        for arc in range(indptr[node], indptr[node + 1]):
            ranks_from_node[indices[arc]] = -1
    return scores
