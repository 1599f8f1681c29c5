"""Test a statistic of a directed graph against degree-preserving rewirings of it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from dayweave.core.types import IntArray
from dayweave.graphs.rewiring import rewire_edges

MAX_ARCS = 1_500_000  # a larger graph is tested on a random sample of its pairs
MAX_REWIRED_ARCS = 1_500_000  # over all rewirings, since a large graph's statistic varies little
MIN_REWIRINGS = 4
REWIRINGS_PER_OBSERVATION = 4  # the statistic is randomized, so the observed value is a mean too
SIGNIFICANCE_LEVEL = 0.001
MIN_NET_VALUE = 0.03  # in a large graph, a negligible excess is significant


class NullComparison(NamedTuple):
    """A statistic of a graph, beside its mean over rewirings."""

    observed: float
    expected: float
    p_value: float

    @property
    def net_value(self) -> float:
        return self.observed - self.expected

    @property
    def is_significant(self) -> bool:
        return self.p_value < SIGNIFICANCE_LEVEL and self.net_value >= MIN_NET_VALUE


def split_pairs(
    arcs: IntArray, node_count: int, rng: np.random.Generator
) -> tuple[IntArray, IntArray]:
    """Return the one-way `arcs`, and one arc of each mutual pair: about MAX_ARCS at most."""
    keys = arcs.min(axis=1).astype(np.int64) * node_count + arcs.max(axis=1)
    _, first_indices, arc_counts = np.unique(keys, return_index=True, return_counts=True)
    is_sampled = rng.random(len(arc_counts)) * len(arc_counts) < MAX_ARCS
    one_way, mutual = (arcs[first_indices[is_sampled & (arc_counts == count)]] for count in (1, 2))
    return one_way, mutual


def rewire_pairs(
    one_way: IntArray, mutual: IntArray, node_count: int, rng: np.random.Generator
) -> IntArray:
    """Rewire the two kinds of pairs separately, which keeps the reciprocity and the density."""
    seed = int(rng.integers(2**32))
    rewired_one_way = rewire_edges(one_way, node_count, seed, directed=True)
    return np.concatenate([rewired_one_way, rewire_edges(mutual, node_count, seed, directed=False)])


def compare_with_rewirings(
    arcs: IntArray,
    node_count: int,
    compute_statistic: Callable[[IntArray], float],
    max_rewirings: int,
    rng: np.random.Generator,
) -> NullComparison:
    """Compare `compute_statistic(edges)` on the distinct, loop-free `arcs` and on rewirings.

    The function receives each connected pair once. The p-value is that of Student's t for
    one further draw from the rewirings' distribution.
    """
    one_way, mutual = split_pairs(arcs, node_count, rng)
    edges = np.concatenate([one_way, mutual])

    rewiring_count = max(MIN_REWIRINGS, min(max_rewirings, MAX_REWIRED_ARCS // max(1, len(edges))))
    observation_count = rewiring_count // REWIRINGS_PER_OBSERVATION
    observed = float(np.mean([compute_statistic(edges) for _ in range(observation_count)]))
    null_values = [
        compute_statistic(rewire_pairs(one_way, mutual, node_count, rng))
        for _ in range(rewiring_count)
    ]
    expected = float(np.mean(null_values))
    standard_error = np.std(null_values, ddof=1) * np.sqrt(1 + 1 / rewiring_count)
    if np.isclose(standard_error, 0):
        p_value = float(observed < expected or np.isclose(observed, expected))
    else:
        p_value = float(stdtr(rewiring_count - 1, (expected - observed) / standard_error))
    return NullComparison(observed, expected, p_value)
