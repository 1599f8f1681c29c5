"""Counts, ages and decayed counts of earlier events, by a key such as an account or a pair.

Time runs on two clocks: seconds, and the number of earlier events, which adapts to a changing
volume. Sums accumulate in time order within a key, so no result depends on a later event.
"""

from typing import NamedTuple

import numpy as np

from dayweave.core.types import BoolArray, FloatArray, IntArray
from dayweave.kernels.jit import kernel

SCALE_COUNT = 4  # per clock
# The (clock, lag) of each age feature. Lag 1 is the latest event, and lag 0 stands for the first.
AGE_FEATURES = ((0, 1), (0, 2), (0, 5), (0, 0), (1, 1))
MISSING_AGE_FACTOR = 100  # a nonexistent event is this many times as old as the largest scale
LOG_OFFSET = 0.01  # added to ages and decayed counts before taking logarithms


class Events(NamedTuple):
    """Directed interactions between nodes, or queries about them."""

    sources: IntArray
    targets: IntArray
    times: FloatArray  # in seconds

    def select(self, rows: IntArray | BoolArray | slice) -> Events:
        """Return the events at `rows`."""
        return Events(self.sources[rows], self.targets[rows], self.times[rows])


def compute_moments(event_times: FloatArray, times: FloatArray) -> FloatArray:
    """Return a row for each of `times`: that time, and the number of `event_times` before it.

    `event_times` must be sorted.
    """
    return np.column_stack([times, np.searchsorted(event_times, times)]).astype(float)


def choose_time_scales(events: Events) -> FloatArray:
    """Return the decay time constants for the sorted `events`, with shape (2, SCALE_COUNT).

    On each clock, they range geometrically up to half of the span of `events`, which must be
    positive. They start at the median positive gap between one source's events, or between one
    target's if that is shorter.
    """
    moments = compute_moments(events.times, events.times)
    max_scales = np.ptp(moments, axis=0) / 2
    min_scales = max_scales / 2
    for nodes in (events.sources, events.targets):
        order = np.argsort(nodes, kind="stable")
        gaps = np.diff(moments[order], axis=0)[np.diff(nodes[order]) == 0]
        gaps = gaps[gaps[:, 0] > 0]
        if len(gaps):
            min_scales = np.minimum(min_scales, np.median(gaps, axis=0))
    return np.geomspace(min_scales, max_scales, SCALE_COUNT, axis=1)


def find_first_occurrences(keys: IntArray) -> IntArray:
    """Return the sorted indices at which each distinct value of `keys` first occurs."""
    return np.sort(np.unique(keys, return_index=True)[1])


class KeyedHistory:
    """Events grouped by their non-negative `keys`.

    `moments` has a row per event, from `compute_moments`, in time order. `scales` is from
    `choose_time_scales`.
    """

    def __init__(self, keys: IntArray, moments: FloatArray, scales: FloatArray) -> None:
        self.scales = scales
        order = np.argsort(keys, kind="stable")
        self.keys = keys[order]
        self.moments = moments[order]
        self.decayed_counts = _accumulate_decayed_counts(self.keys, self.moments, scales)

    def summarize(self, keys: IntArray, moments: FloatArray) -> FloatArray:
        """Return a feature row for each of `keys`, from its events strictly before its moment.

        The columns are the logarithms of the count, of the ages in AGE_FEATURES, and of the
        decayed count at each scale.
        """
        starts = np.searchsorted(self.keys, keys)
        group_stops = np.searchsorted(self.keys, keys, side="right")
        stops = _bisect_ranges(self.moments[:, 0], starts, group_stops, moments[:, 0])
        counts = stops - starts
        columns = [np.log(counts + 0.3)]
        for clock, lag in AGE_FEATURES:
            event_times = self.moments[:, clock].take(stops - lag if lag else starts, mode="clip")
            missing_age = MISSING_AGE_FACTOR * self.scales[clock].max()
            ages = np.where(counts >= max(lag, 1), moments[:, clock] - event_times, missing_age)
            columns.append(np.log(ages / self.scales[clock].min() + LOG_OFFSET))

        latest_ages = np.where(counts[:, None] > 0, moments - self.moments[stops - 1], np.inf)
        decays = np.exp((-latest_ages[:, :, None] / self.scales).astype(np.float32))
        decayed_counts = (self.decayed_counts[stops - 1] * decays).reshape(-1, self.scales.size)
        columns.append(np.log(decayed_counts + LOG_OFFSET))
        return np.column_stack(columns).astype(np.float32)


@kernel
def bisect_range(values: FloatArray, start: int, stop: int, limit: float) -> int:
    """Return the first index from `start` to `stop` whose sorted value is at least `limit`."""
    while start < stop:
        middle = (start + stop) // 2
        if values[middle] < limit:
            start = middle + 1
        else:
            stop = middle
    return start


@kernel
def _bisect_ranges(
    values: FloatArray, starts: IntArray, stops: IntArray, limits: FloatArray
) -> IntArray:
    """Apply `bisect_range` to `values` for each element of `starts`, `stops` and `limits`."""
    indices = np.empty_like(starts)
    for query in range(len(starts)):
        indices[query] = bisect_range(values, starts[query], stops[query], limits[query])
    return indices


@kernel
def _accumulate_decayed_counts(
    keys: IntArray, moments: FloatArray, scales: FloatArray
) -> FloatArray:
    """Return the decayed counts of each event's key just after it, by clock and scale."""
    counts = np.empty((len(keys), 2, SCALE_COUNT), np.float32)
    for event in range(len(keys)):
        has_predecessor = event > 0 and keys[event - 1] == keys[event]
        for clock in range(2):
            for scale in range(SCALE_COUNT):
                count = 1.0
                if has_predecessor:
                    gap = moments[event, clock] - moments[event - 1, clock]
                    count += counts[event - 1, clock, scale] * np.exp(-gap / scales[clock, scale])
                counts[event, clock, scale] = count
    return counts
