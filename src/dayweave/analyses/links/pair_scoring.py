"""Classify node pairs of one undirected graph as missing edges or random non-edges."""

import numpy as np
from scipy.sparse import csr_array, diags_array

from dayweave.analyses.links.embedding import compute_dot_products, compute_smoothed_embeddings
from dayweave.analyses.links.products import (
    build_identity,
    choose_row_limit,
    multiply_sampled,
    multiply_truncated,
)
from dayweave.analyses.links.sampling import sample_non_edges
from dayweave.core.errors import UserError
from dayweave.core.types import BoolArray, FloatArray, IntArray
from dayweave.evaluation.classifiers import fit_boosted_trees, fit_perceptron
from dayweave.graphs.adjacency import Adjacency, build_adjacency, label_components
from dayweave.kernels.jit import kernel

MAX_TRAINING_EDGES = 12_000
MIN_CLASS_COUNT = 5
FOLD_COUNT = 20
NON_EDGES_PER_EDGE = 2
MAX_SEARCH_ARCS = 8000  # per source, in the breadth-first search for distances


def score_pairs(
    graph: Adjacency, pairs: IntArray, seed: int, training_mask: BoolArray | None = None
) -> FloatArray:
    """Return the log-odds that each of `pairs` is a missing edge of `graph`, not a random non-edge.

    `training_mask` selects the rows of `graph.list_edges()` that the missing edges resemble, and
    defaults to all. `seed` determines the training set and the network's initial weights.
    """
    rng = np.random.default_rng(seed)
    edges = graph.list_edges()
    eligible = len(edges) if training_mask is None else np.flatnonzero(training_mask)
    edge_indices = rng.permutation(eligible)[:MAX_TRAINING_EDGES]
    non_edge_count = graph.node_count * (graph.node_count - 1) // 2 - len(edges)
    if min(len(edge_indices), non_edge_count) < MIN_CLASS_COUNT:
        raise UserError(
            f"graph has {len(edge_indices):,} edges and {non_edge_count:,} non-edges, "
            f"but training needs at least {MIN_CLASS_COUNT} of each"
        )
    if not len(pairs):
        return np.zeros(0)

    features, labels = _build_training_set(graph, edges, edge_indices, rng)
    query_features = _compute_features(graph, pairs)
    trees = fit_boosted_trees(features, labels, learning_rate=0.06, max_leaf_count=12, seed=0)
    tree_log_odds = trees.decision_function(query_features)
    network = fit_perceptron(features, labels, units=48, steps=2000, penalty=0.05, seed=seed)
    # The last term corrects for the class ratio of the training set.
    return (tree_log_odds + network.score(query_features)) / 2 + np.log(NON_EDGES_PER_EDGE)


def _build_training_set(
    graph: Adjacency, edges: IntArray, edge_indices: IntArray, rng: np.random.Generator
) -> tuple[FloatArray, BoolArray]:
    """Hide `edges[edge_indices]` one fold at a time, and return features and labels."""
    fold_features = []
    labels = []
    fold_length = max(1, len(edges) // FOLD_COUNT)
    for start in range(0, len(edge_indices), fold_length):
        hidden_indices = edge_indices[start : start + fold_length]
        visible_graph = build_adjacency(graph.node_count, np.delete(edges, hidden_indices, axis=0))
        positives = edges[hidden_indices]
        negatives = sample_non_edges(graph, NON_EDGES_PER_EDGE * len(positives), rng)
        fold_features.append(_compute_features(visible_graph, np.vstack([positives, negatives])))
        labels += [True] * len(positives) + [False] * len(negatives)
    return np.vstack(fold_features), np.array(labels)


def _compute_features(graph: Adjacency, pairs: IntArray) -> FloatArray:
    """Return a feature row for each of `pairs`, invariant to the order of its two nodes."""
    node_count = graph.node_count
    degrees = graph.degrees.astype(np.float32)
    adjacency = graph.to_matrix()
    identity = build_identity(node_count)
    row_limit = 2 * choose_row_limit(node_count)
    inverse_sqrt_degrees = diags_array(np.maximum(degrees, 1) ** -0.5)
    normalized = csr_array(inverse_sqrt_degrees @ adjacency @ inverse_sqrt_degrees)

    # Each pair in both directions, as the sparsity pattern of a matrix.
    sources, targets = np.vstack([pairs, pairs[:, ::-1]]).T
    order = np.argsort(sources, kind="stable")
    indptr = np.append(0, np.cumsum(np.bincount(sources, minlength=node_count)))
    pattern = csr_array((np.ones(len(order)), targets[order], indptr), (node_count, node_count))

    walk_weights = []
    for step, max_walk_length in ((adjacency, 3), (normalized, 6)):
        remaining_steps = multiply_truncated(identity, step, row_limit)
        walk_weights.append(multiply_sampled(step, remaining_steps, pattern))
        for _ in range(2, max_walk_length):
            remaining_steps = multiply_truncated(step, remaining_steps, row_limit // 4)
            walk_weights.append(multiply_sampled(step, remaining_steps, pattern))
    distances = _compute_bounded_distances(*graph, indptr, targets[order])
    path_features = np.column_stack([np.log1p(1e4 * np.array(walk_weights).T), np.log1p(distances)])
    path_features = path_features[np.argsort(order)]

    components = label_components(*graph)
    mean_neighbour_degrees = adjacency @ degrees / np.maximum(degrees, 1)
    leaf_neighbour_counts = adjacency @ (degrees == 1)
    truncated = multiply_truncated(identity, normalized, row_limit)
    triangle_weights = graph.to_matrix(multiply_sampled(normalized, truncated, adjacency))
    node_features = np.column_stack(
        [
            degrees,
            mean_neighbour_degrees,
            leaf_neighbour_counts,
            10 * triangle_weights.sum(1),
            np.bincount(components)[components],
        ]
    )
    directed_features = np.hstack([path_features, np.log1p(node_features)[sources]])
    directed_features = directed_features.reshape(2, len(pairs), -1)

    transitions = csr_array(inverse_sqrt_degrees @ inverse_sqrt_degrees @ adjacency)
    similarities = [
        compute_dot_products(vectors, *pairs.T.copy())
        for vectors in compute_smoothed_embeddings(transitions, 64, (2, 6, 24))
    ]
    is_same_component = components[pairs[:, 0]] == components[pairs[:, 1]]
    columns = [directed_features.min(0), directed_features.max(0), *similarities, is_same_component]
    return np.column_stack(columns).astype(np.float32)


@kernel
def _compute_bounded_distances(
    indptr: IntArray, indices: IntArray, target_indptr: IntArray, targets: IntArray
) -> IntArray:
    """Return (distance, number of nodes closer to the source) for each of `targets`.

    Source s has the targets `targets[target_indptr[s]:target_indptr[s + 1]]`. Its search stops
    after about MAX_SEARCH_ARCS arcs, and an unvisited target gets (search depth + 2, node count).
    """
    node_count = len(indptr) - 1
    result = np.empty((len(targets), 2), np.int64)
    distances = np.full(node_count, -1, np.int32)
    closer_counts = np.zeros(node_count + 1, np.int64)  # indexed by distance
    queue = np.empty(node_count, np.uint32)
    for source in range(node_count):
        if target_indptr[source] == target_indptr[source + 1]:
            continue
        distances[source] = 0
        queue[0] = source
        head = 0
        tail = 1
        arc_count = 0
        while head < tail and arc_count < MAX_SEARCH_ARCS:
            node = queue[head]
            head += 1
            for arc in range(indptr[node], min(indptr[node + 1], indptr[node] + MAX_SEARCH_ARCS)):
                arc_count += 1
                neighbour = indices[arc]
                if distances[neighbour] < 0:
                    distances[neighbour] = distances[node] + 1
                    queue[tail] = neighbour
                    tail += 1
            closer_counts[distances[node] + 1] = head
        for entry in range(target_indptr[source], target_indptr[source + 1]):
            distance = distances[targets[entry]]
            if distance >= 0:
                result[entry, 0] = distance
                result[entry, 1] = closer_counts[distance]
            else:
                result[entry, 0] = distances[queue[tail - 1]] + 2
                result[entry, 1] = node_count
        for index in range(tail):
            distances[queue[index]] = -1
    return result
