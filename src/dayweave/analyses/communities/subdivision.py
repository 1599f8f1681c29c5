"""Find the two parts of a community that are separate for only some weeks of the study.

The pooled graph shows them as one community. So the first and the last weeks are divided on their
own, and the division is judged on days that it has not seen.
"""

from collections.abc import Iterator

import numpy as np

from dayweave.analyses.communities.life_cycles import MIN_DAYS
from dayweave.analyses.communities.regimes import find_joined_days
from dayweave.core.types import BoolArray, IntArray
from dayweave.graphs.bisection import bisect_graph
from dayweave.graphs.modularity import build_symmetric_matrix
from dayweave.graphs.pooled_arcs import extract_large_components, propagate_labels

MIN_WINDOW_PAIRS = 200


def find_transient_parts(
    edges: IntArray, day_indices: IntArray, day_count: int, rng: np.random.Generator
) -> IntArray | None:
    """Return parts 1 and 2 for the nodes of `edges`, or None if they never separate or never mix.

    `day_indices` gives the day of each row of `edges`. A node without a part has 0.
    """
    node_count = int(edges.max(initial=-1)) + 1
    best_gain, separate_days = 0.0, None
    for window in _iterate_windows(day_count):
        if window[day_indices].sum() < MIN_WINDOW_PAIRS:
            continue
        counts = np.zeros((day_count, 5))
        for parity in (0, 1):
            is_held_out = np.arange(day_count) % 2 == parity
            parts = _bisect_edges(edges[(window & ~is_held_out)[day_indices]], node_count, rng)
            # The products 1, 2 and 4 mark pairs within part 1, between the parts and within part 2.
            cells = 5 * day_indices + parts[edges[:, 0]] * parts[edges[:, 1]]
            day_counts = np.bincount(cells, minlength=counts.size).reshape(counts.shape)
            counts[is_held_out] = day_counts[is_held_out]
        is_joined, gain = find_joined_days(*counts.T[[1, 2, 4]])
        if gain > best_gain:
            best_gain, separate_days = gain, ~is_joined
    if separate_days is None:
        return None
    parts = _bisect_edges(edges[separate_days[day_indices]], node_count, rng)
    return propagate_labels(build_symmetric_matrix(node_count, edges), parts)


def _iterate_windows(day_count: int) -> Iterator[BoolArray]:
    """Yield masks of days: windows of doubling length at both ends of the study."""
    days = np.arange(day_count)
    length = MIN_DAYS
    while length < day_count:
        yield days < length
        yield days >= day_count - length
        length *= 2


def _bisect_edges(edges: IntArray, node_count: int, rng: np.random.Generator) -> IntArray:
    nodes, subgraph = extract_large_components(build_symmetric_matrix(node_count, edges))
    parts = np.zeros(node_count, np.int32)
    if len(nodes):
        parts[nodes] = 1 + bisect_graph(subgraph, rng)
    return parts
