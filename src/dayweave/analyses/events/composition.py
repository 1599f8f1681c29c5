"""Detect changes of collection from jumps in the fraction of each interaction kind."""

from typing import NamedTuple

import numpy as np

from dayweave.analyses.events.design import MetricSeries
from dayweave.analyses.events.shifts import find_spikes, find_steps
from dayweave.analyses.events.transforms import FRACTION_TRANSFORM
from dayweave.core.types import BoolArray, FloatArray, IntArray

MIN_DAYS = 3
MIN_INTERACTIONS = 30
MIN_FRACTION_CHANGE = 0.2
FALSE_STEP_RATE = 0.01


class CompositionChange(NamedTuple):
    """A jump in one kind's fraction of a day's interactions."""

    day_index: int
    kind_index: int
    fraction: float
    baseline_fraction: float


def find_composition_changes(
    days: IntArray, kind_counts: IntArray, is_complete: BoolArray
) -> tuple[list[CompositionChange], list[CompositionChange]]:
    """Return persistent jumps in a kind's fraction, and single days that nearly lack a kind.

    `kind_counts` has shape (len(days), kind_count). Only the days in the mask `is_complete` count.
    """
    totals = kind_counts.sum(axis=1)
    indices = np.flatnonzero(is_complete & (totals >= MIN_INTERACTIONS))
    if len(indices) < MIN_DAYS:
        return [], []
    fractions = kind_counts[indices] / totals[indices, None]
    persistent_changes = sorted(_find_persistent_changes(days[indices], fractions))
    boundaries = [change.day_index for change in persistent_changes]
    dropouts = _find_dropouts(kind_counts[indices], fractions, boundaries)

    def restore_indices(changes: list[CompositionChange]) -> list[CompositionChange]:
        return [change._replace(day_index=int(indices[change.day_index])) for change in changes]

    return restore_indices(persistent_changes), restore_indices(dropouts)


def _find_persistent_changes(days: IntArray, fractions: FloatArray) -> list[CompositionChange]:
    """Return the steps of at least MIN_FRACTION_CHANGE in each column of `fractions`."""
    min_noise_std = FRACTION_TRANSFORM.min_noise_std
    zeros = np.zeros(len(days))
    change_days: list[int] = []
    changes = []
    # Retweets are column 0, so a jump that shows in every kind is attributed to them.
    for kind_index, kind_fractions in enumerate(fractions.T):
        series = MetricSeries(days, FRACTION_TRANSFORM.apply(kind_fractions), zeros, zeros, zeros)
        inliers = series.exclude_days(find_spikes(series, min_noise_std))
        steps = find_steps(inliers, change_days, min_noise_std, FALSE_STEP_RATE)
        step_indices = np.searchsorted(days, sorted([*change_days, *steps])).tolist()
        boundaries = [0, *step_indices, len(days)]
        for start, index, stop in zip(boundaries, step_indices, boundaries[2:], strict=False):
            old_fraction = float(np.median(kind_fractions[start:index]))
            new_fraction = float(np.median(kind_fractions[index:stop]))
            if days[index] in steps and abs(new_fraction - old_fraction) >= MIN_FRACTION_CHANGE:
                change_days.append(int(days[index]))
                changes.append(CompositionChange(index, kind_index, new_fraction, old_fraction))
    return changes


def _find_dropouts(
    kind_counts: IntArray, fractions: FloatArray, boundaries: list[int]
) -> list[CompositionChange]:
    """Return the days on which a kind is far below its median between adjacent `boundaries`."""
    dropouts = []
    for period in np.split(np.arange(len(fractions)), boundaries):
        median_fractions = np.median(fractions[period], axis=0)
        median_counts = np.median(kind_counts[period], axis=0)
        is_dropout = fractions[period] < median_fractions / 4
        is_dropout &= median_fractions - fractions[period] >= MIN_FRACTION_CHANGE
        # The count must fall too: a surge of one kind lowers the other fractions, but is an event.
        is_dropout &= kind_counts[period] < median_counts / 4
        for row in np.flatnonzero(is_dropout.any(axis=1)):
            day_index = int(period[row])
            kind_index = int(is_dropout[row].argmax())
            fraction = fractions[day_index, kind_index]
            dropouts.append(
                CompositionChange(day_index, kind_index, fraction, median_fractions[kind_index])
            )
    return dropouts
