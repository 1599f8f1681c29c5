"""Date the births, ends, splits and merges of communities from their daily traffic."""

from typing import NamedTuple

import numpy as np

from dayweave.analyses.communities.regimes import (
    compute_poisson_evidence,
    decode_states,
    find_joined_days,
)
from dayweave.core.types import BoolArray, FloatArray, IntArray
from dayweave.graphs.pooled import Timeline

MIN_DAYS = 14  # a shorter study cannot show a week on each side of a change
CORE_QUANTILES = (0.05, 0.95)  # of a community's activity, which bound its typical days
# A community's activity before its birth or after its end, as a fraction of the typical one.
DORMANT_ACTIVITY, MAX_DORMANT_ACTIVITY = 0.02, 0.1
# Of a community's interactions: within it while it is separate, and within its host while joined.
MIN_INTERNAL_FRACTION = 0.5


class Change(NamedTuple):
    """A row of changes.csv, with the index of its day."""

    day_index: int
    community: int
    kind: str  # birth, split, merge or end
    other: int | None = None  # the community that it split from or merged into


class LifeCycles(NamedTuple):
    """Arrays of shape (days, communities + 1), in which column 0 stands for no community."""

    numbers: IntArray  # a community's own number, or that of the one that it is part of
    is_alive: BoolArray  # whether it exists on its own
    changes: list[Change]


def count_traffic(timeline: Timeline, labels: IntArray) -> FloatArray:
    """Return each day's number of pairs between every two `labels`, as symmetric matrices.

    The diagonal counts a pair twice, so that a row's sum is a community's degree.
    """
    label_count = int(labels.max(initial=0)) + 1
    traffic = np.zeros((len(timeline.days), label_count, label_count), np.float32)
    for matrix, pairs in zip(traffic, timeline.days, strict=True):
        sources, targets = labels[pairs.select("source", "target").to_numpy().T].astype(np.int64)
        counts = np.bincount(sources * label_count + targets, minlength=matrix.size)
        matrix += counts.reshape(matrix.shape) + counts.reshape(matrix.shape).T
    return traffic


def find_active_days(traffic: FloatArray, community: int) -> BoolArray:
    """Return the days from the birth to the end of `community`; none for a passing crowd."""
    counts = traffic[:, community, community] / 2
    totals = traffic.sum(axis=(1, 2), dtype=np.float64) / 2
    is_active = np.ones(len(traffic), bool)
    if np.count_nonzero(totals) < MIN_DAYS or not counts.any():
        return is_active
    cumulative = np.cumsum(counts / np.maximum(totals, 1))
    first, last = np.searchsorted(cumulative, np.multiply(CORE_QUANTILES, cumulative[-1]))
    weeks = np.arange(first, last + 1, 7)
    weekly_counts, weekly_totals = (np.add.reduceat(x[: last + 1], weeks) for x in (counts, totals))
    typical = np.median(weekly_counts[weekly_totals > 0] / weekly_totals[weekly_totals > 0])
    expected = typical * totals
    states, _ = decode_states(compute_poisson_evidence(counts, expected, 1, DORMANT_ACTIVITY))
    active_days = np.flatnonzero(states)
    if not len(active_days):
        return states
    for days in (slice(active_days[0]), slice(active_days[-1] + 1, None)):
        is_active[days] = counts[days].sum() >= MAX_DORMANT_ACTIVITY * expected[days].sum()
    return is_active


def find_life_cycles(traffic: FloatArray) -> LifeCycles:
    """Find the changes in the `traffic` of communities that are numbered by descending size."""
    day_count, label_count, _ = traffic.shape
    numbers = np.tile(np.arange(label_count), (day_count, 1))
    is_alive = np.zeros((day_count, label_count), bool)
    changes = []
    for community in range(1, label_count):
        host, is_joined = _find_host(traffic, community)
        numbers[is_joined, community] = numbers[is_joined, host]
        is_active = np.ones(day_count, bool) if host else find_active_days(traffic, community)
        # The pooled period showed that it persists, even if later days outweigh that period.
        is_alive[:, community] = ~is_joined & (is_active | ~is_active.any())
        for index in np.flatnonzero(np.diff(is_alive[:, community])).tolist():
            if is_alive[index, community]:
                kind, other = "merge" if host else "end", numbers[index + 1, host]
            else:
                kind, other = "split" if host else "birth", numbers[index, host]
            changes.append(Change(index + 1, community, kind, int(other) or None))
    return LifeCycles(numbers, is_alive, sorted(changes))


def _find_host(traffic: FloatArray, community: int) -> tuple[int, BoolArray]:
    """Return the larger community that `community` is part of on some days, or 0, and the days."""
    best_gain, best_host, best_days = 0.0, 0, np.zeros(len(traffic), bool)
    internal_degrees = traffic[:, community, community]
    degrees = traffic[:, community].sum(axis=1)
    for host in range(1, community):
        between_counts = traffic[:, community, host]
        is_joined, gain = find_joined_days(
            internal_degrees / 2, between_counts, traffic[:, host, host] / 2
        )
        internal = internal_degrees + between_counts * is_joined
        is_cohesive = all(
            internal[days].sum() >= MIN_INTERNAL_FRACTION * degrees[days].sum()
            for days in (is_joined, ~is_joined)
        )
        if gain > best_gain and is_cohesive:
            best_gain, best_host, best_days = gain, host, is_joined
    return best_host, best_days
