"""The signals of each day, and the score that combines them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from dayweave.analyses.events.baselines import Calendar, compute_root_deviances
from dayweave.analyses.events.bursts import DayBursts
from dayweave.core.types import BoolArray, FloatArray, IntArray

BLOCK_RADIUS = 1  # hours
NEWCOMER_LOOKBACK_DAYS = 7
SIGNAL_WEIGHTS = {
    "volume": 0.5,
    "hours": 0.75,
    "terms": 0.75,
    "hashtags": 0.25,
    "attention": 0.25,
    "newcomers": 0.25,
    "mixing": 0.25,
    "structure": 0.25,
}
PRIMARY_SIGNALS = ("volume", "hours", "terms")
# The others count only beyond this many standard deviations, or their noise would add up.
MIN_MOVED_SIGNAL = 3
COMPRESSION_SCALE = 4  # a signal beyond this many standard deviations grows logarithmically


class Counts(NamedTuple):
    """Counts by day along the first axis, beside their medians on comparable days."""

    observed: FloatArray
    expected: FloatArray

    @property
    def root_deviances(self) -> FloatArray:
        return compute_root_deviances(self.observed, self.expected)


class StudyCounts(NamedTuple):
    """What the signals and surges are computed from. Hourly counts are NaN without clock times."""

    calendar: Calendar
    posts: Counts
    authors: Counts
    hours: Counts  # of shape (day_count, 24), with each account's posts capped
    blocks: Counts  # the same summed over the hours within BLOCK_RADIUS
    bursts: Mapping[str, Sequence[DayBursts]]  # for "terms", "hashtags" and "attention"


def compare_counts(calendar: Calendar, counts: FloatArray | IntArray) -> Counts:
    """Return `counts` beside their expected values in `calendar`."""
    return Counts(counts.astype(float), calendar.compute_expected(counts))


def sum_blocks(days: IntArray, hourly_counts: FloatArray) -> FloatArray:
    """Sum the `hourly_counts` of `days` within BLOCK_RADIUS of each hour.

    A block across midnight counts in full only for the day that has most of it.
    """
    padding = [(0, 0), (BLOCK_RADIUS, BLOCK_RADIUS)]
    own_counts = np.pad(hourly_counts, padding)
    adjacent_counts = np.zeros_like(own_counts)
    rows = np.flatnonzero(np.diff(days) == 1)
    adjacent_counts[rows, -BLOCK_RADIUS:] = hourly_counts[rows + 1, :BLOCK_RADIUS]
    adjacent_counts[rows + 1, :BLOCK_RADIUS] = hourly_counts[rows, -BLOCK_RADIUS:]
    own_sums, adjacent_sums = (
        sliding_window_view(counts, 2 * BLOCK_RADIUS + 1, axis=1).sum(axis=2)
        for counts in (own_counts, adjacent_counts)
    )
    return own_sums + np.where(adjacent_sums <= own_sums, adjacent_sums, 0)


def compute_activity_signals(counts: StudyCounts) -> dict[str, FloatArray]:
    """Return the signals of volume, hours and bursts in `counts`, as robust z-scores."""
    standardize = counts.calendar.standardize
    volumes = [standardize(side.root_deviances) for side in (counts.posts, counts.authors)]
    signals = {
        "volume": np.mean(volumes, axis=0),
        "hours": standardize(counts.blocks.root_deviances.max(axis=1)),
    }
    for name, bursts in counts.bursts.items():
        signals[name] = standardize(np.array([day.statistic for day in bursts]))
    return signals


def compute_newcomer_signal(calendar: Calendar, day_authors: Sequence[IntArray]) -> FloatArray:
    """Return the excess of each day's authors who did not post on the baseline days just before.

    `day_authors` has the days' account indices. The first days lack the history, and get NaN.
    """
    lookback = min(NEWCOMER_LOOKBACK_DAYS, max(1, int(calendar.is_baseline.sum()) // 3))
    account_count = max((authors.max(initial=-1) for authors in day_authors), default=-1) + 1
    last_positions = np.full(account_count, -1)
    newcomer_counts = np.full(len(day_authors), np.nan)
    position = 0
    for index, authors in enumerate(day_authors):
        if position >= lookback:
            newcomer_counts[index] = (last_positions[authors] < position - lookback).sum()
        last_positions[authors] = position
        position += calendar.is_baseline[index]
    author_counts = np.maximum([len(authors) for authors in day_authors], 1)
    expected_counts = calendar.compute_expected(newcomer_counts / author_counts) * author_counts
    return calendar.standardize(compute_root_deviances(newcomer_counts, expected_counts))


def compute_mixing_signal(
    calendar: Calendar, between_fractions: FloatArray, interaction_counts: FloatArray
) -> FloatArray:
    """Return the size of the change, up or down, in the fraction of interactions between camps."""
    angles = np.arcsin(np.sqrt(between_fractions))
    deviations = 2 * np.sqrt(interaction_counts) * (angles - calendar.compute_expected(angles))
    return np.abs(calendar.standardize(deviations))


def combine_signals(signals: Mapping[str, FloatArray], is_stub: BoolArray) -> FloatArray:
    """Return the days' scores: the weighted sum of the compressed `signals`.

    A missing signal adds nothing. The shares of a day in the mask `is_stub` are not comparable, so
    only its volume counts.
    """
    scores = np.zeros(len(is_stub))
    for name, values in signals.items():
        contributions = compute_contributions(name, values)
        scores += contributions if name in ("volume", "hours") else contributions * ~is_stub
    return scores


def compute_contributions(name: str, values: FloatArray) -> FloatArray:
    """Return what the `values` of the signal `name` add to the scores."""
    values = np.nan_to_num(values)
    if name not in PRIMARY_SIGNALS:
        values = np.maximum(values - MIN_MOVED_SIGNAL, 0)
    return SIGNAL_WEIGHTS[name] * COMPRESSION_SCALE * np.arcsinh(values / COMPRESSION_SCALE)
