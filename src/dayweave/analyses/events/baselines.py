"""Choose the days that a day is compared with, and put deviations on a common scale."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import xlogy

from dayweave.analyses.events.design import (
    compute_running_median,
    compute_weekday_medians,
    estimate_robust_std,
    get_weekdays,
)
from dayweave.core.types import BoolArray, FloatArray, IntArray

MIN_LONG_STUDY_DAYS = 14  # a shorter study is judged by the hour
MIN_COMPARABLE_DAYS = 3
VOLUME_RADIUS = 21  # days
MIN_WEEKDAY_EFFECT = 0.2  # in the logarithm of the volume


class Calendar:
    """The `days` of a study since 1970, with the mask `is_baseline` of those that are complete.

    `classes` tells quiet weekdays (-1) and runs of busy ones (1) from the rest (0), by the days'
    `volumes`. A single busy weekday is in class 0, so that a weekly broadcast stands out.
    """

    def __init__(self, days: IntArray, volumes: IntArray, is_baseline: BoolArray) -> None:
        self.days = days
        self.is_baseline = is_baseline
        self.is_short = int(is_baseline.sum()) < MIN_LONG_STUDY_DAYS
        self.classes = np.zeros(len(days), int)
        if not self.is_short:
            log_volumes = np.log1p(volumes[is_baseline])
            deviations = log_volumes - compute_running_median(log_volumes, 7)
            levels = np.nan_to_num(compute_weekday_medians(days[is_baseline], deviations))
            levels -= np.median(levels)
            is_busy = levels > MIN_WEEKDAY_EFFECT
            is_busy &= np.roll(is_busy, 1) | np.roll(is_busy, -1)
            is_quiet = levels < -MIN_WEEKDAY_EFFECT
            self.classes = (is_busy.astype(int) - is_quiet)[get_weekdays(days)]

    def select_nearby(self, index: int, radius: int, same_class: bool = False) -> IntArray:
        """Return the other baseline days within `radius` days of the day at `index`.

        If they are fewer than MIN_COMPARABLE_DAYS, return the nearest ones of any class.
        """
        distances = np.abs(self.days - self.days[index])
        is_candidate = self.is_baseline & (distances > 0)
        is_selected = is_candidate & (distances <= radius)
        if same_class:
            is_selected &= self.classes == self.classes[index]
        if is_selected.sum() >= MIN_COMPARABLE_DAYS:
            return np.flatnonzero(is_selected)
        candidates = np.flatnonzero(is_candidate)
        return np.sort(candidates[np.argsort(distances[candidates], kind="stable")[:7]])

    def select_comparable(self, index: int) -> IntArray:
        """Return the days whose counts the day at `index` is compared with."""
        return self.select_nearby(index, VOLUME_RADIUS, same_class=True)

    def compute_expected(self, values: ArrayLike) -> FloatArray:
        """Return the median of `values` on each day's comparable days. Its first axis is the day.

        NaN values are ignored. A day with nothing to compare with gets its own value.
        """
        values = np.asarray(values, float)
        is_known = np.isfinite(values).all(axis=tuple(range(1, values.ndim)))
        expected = values.copy()
        for index in range(len(values)):
            indices = self.select_comparable(index)
            if is_known[indices].any():
                expected[index] = np.median(values[indices[is_known[indices]]], axis=0)
        return expected

    def standardize(self, values: FloatArray, min_std: float = 1) -> FloatArray:
        """Return `values` in robust standard deviations from the baseline days' median.

        The deviation is at least `min_std`, which is 1 for a root deviance with Poisson noise only.
        """
        return standardize(values, values[self.is_baseline], min_std)


def standardize(values: FloatArray, reference: FloatArray, min_std: float = 1) -> FloatArray:
    """Return `values` as robust z-scores among the finite `reference`, or NaN if there is none."""
    reference = reference[np.isfinite(reference)]
    if not len(reference):
        return np.full(np.shape(values), np.nan)
    median = np.median(reference)
    return (values - median) / max(estimate_robust_std(reference - median), min_std)


def compute_deviances(observed: ArrayLike, expected: ArrayLike) -> FloatArray:
    """Return the Poisson deviance of the counts `observed`, from the positive means `expected`."""
    observed, expected = np.asarray(observed, float), np.asarray(expected, float)
    return 2 * np.maximum(xlogy(observed, observed / expected) - (observed - expected), 0)


def compute_root_deviances(observed: ArrayLike, expected: ArrayLike) -> FloatArray:
    """Return the signed root of the deviances, which is standard normal for Poisson counts.

    Both sides get one more, so that `expected` may be zero.
    """
    observed, expected = np.add(observed, 1.0), np.add(expected, 1.0)
    return np.sign(observed - expected) * np.sqrt(compute_deviances(observed, expected))
