"""The communities of a whole study: groups of the pooled graph that persist."""

from typing import NamedTuple

import numpy as np

from dayweave.analyses.communities.life_cycles import count_traffic, find_active_days
from dayweave.analyses.communities.subdivision import find_transient_parts
from dayweave.core.types import IntArray
from dayweave.graphs.modularity import (
    build_symmetric_matrix,
    compute_weighted_modularity,
    optimize_modularity,
    select_best_partition,
)
from dayweave.graphs.null_model import MIN_REWIRINGS, NullComparison, compare_with_rewirings
from dayweave.graphs.pooled import Timeline
from dayweave.graphs.pooled_arcs import pool_arcs

NO_COMMUNITY = 0
MIN_SIZE = 5
MIN_FRACTION = 0.005  # of all accounts
MAX_REWIRINGS = 2 * MIN_REWIRINGS


class CommunityModel(NamedTuple):
    labels: IntArray  # each account's community, from 1 by descending size, or NO_COMMUNITY
    comparison: NullComparison  # of the unweighted graph's modularity


def fit_communities(timeline: Timeline, seed: int) -> CommunityModel:
    """Find the communities of `timeline`, which must have an interaction."""
    rng = np.random.default_rng(seed)
    pooled = pool_arcs(timeline)

    def compute_best_modularity(edges: IntArray) -> float:
        matrix = build_symmetric_matrix(pooled.node_count, edges)
        return compute_weighted_modularity(matrix, optimize_modularity(matrix, rng))

    comparison = compare_with_rewirings(
        pooled.arcs, pooled.node_count, compute_best_modularity, MAX_REWIRINGS, rng
    )
    if not comparison.is_significant:
        return CommunityModel(np.zeros(pooled.node_count, np.int32), comparison)
    labels = select_best_partition(pooled.build_matrix(), optimize_modularity, rng)
    labels = _number_large_groups(labels + 1)
    traffic = count_traffic(timeline, labels)
    persistent = [n for n in range(1, labels.max() + 1) if find_active_days(traffic, n).any()]
    labels = np.where(np.isin(labels, persistent), labels, NO_COMMUNITY)
    return CommunityModel(_number_large_groups(_subdivide(timeline, labels, rng)), comparison)


def _number_large_groups(labels: IntArray) -> IntArray:
    """Renumber the positive `labels` from 1 by descending size; small groups get NO_COMMUNITY."""
    sizes = np.bincount(labels)
    sizes[NO_COMMUNITY] = 0
    numbers = 1 + np.argsort(np.argsort(-sizes, kind="stable")).astype(np.int32)
    numbers[sizes < max(MIN_SIZE, MIN_FRACTION * len(labels))] = NO_COMMUNITY
    return numbers[labels]


def _subdivide(timeline: Timeline, labels: IntArray, rng: np.random.Generator) -> IntArray:
    """Return `labels` with a new label for one part of each community that splits or merges."""
    rows = []
    for day_index, pairs in enumerate(timeline.days):
        edges = pairs.select("source", "target").to_numpy()
        edges = edges[np.equal(*labels[edges.T])]
        rows.append(np.column_stack([edges, np.full(len(edges), day_index)]).astype(np.int32))
    internal = np.concatenate(rows)
    edge_labels = labels[internal[:, 0]]
    new_labels = labels.copy()
    for community in np.unique(labels[labels != NO_COMMUNITY]):
        is_member = labels == community
        community_rows = internal[edge_labels == community]
        edges = (np.cumsum(is_member, dtype=np.int32) - 1)[community_rows[:, :2]]
        parts = find_transient_parts(edges, community_rows[:, 2], len(timeline.days), rng)
        if parts is not None:
            second_part = np.flatnonzero(is_member)[np.flatnonzero(parts == 2)]
            if min(len(second_part), (parts == 1).sum()) >= MIN_FRACTION * len(labels):
                new_labels[second_part] = new_labels.max() + 1
    return new_labels
