"""Design-matrix columns (weekday, trend, steps) and robust statistics for a daily series."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dayweave.core.types import BoolArray, FloatArray, IntArray

MIN_DAYS_FOR_WEEKDAY_TERMS = 28  # with fewer days, only the weekend gets a term
MIN_DAYS_FOR_WEEKEND_TERM = 14
MIN_WEEK_COUNT = 2
MAD_TO_STANDARD_DEVIATION = 1.4826  # for a normal distribution


class MetricSeries(NamedTuple):
    """One metric on the eligible days, in date order. Every array has shape (day_count,)."""

    days: IntArray  # days since 1970-01-01
    values: FloatArray
    log_volumes: FloatArray  # log2 of the day's interaction count
    doubling_effects: FloatArray  # maximum change in the value caused by doubling the volume
    sizes: FloatArray  # for a fraction: the number of edges or accounts that it is of

    def filter_days(self, mask: BoolArray) -> MetricSeries:
        """Return the days for which `mask` is true."""
        return MetricSeries._make(column[mask] for column in self)

    def exclude_days(self, days: IntArray) -> MetricSeries:
        """Return the series without `days`."""
        return self.filter_days(~np.isin(self.days, days))


def get_weekdays(days: IntArray) -> IntArray:
    """Return the weekday of each of `days` since 1970, with 0 for Monday."""
    return (days + 3) % 7


def compute_weekday_medians(days: IntArray, values: FloatArray) -> FloatArray:
    """Return the median of `values` by weekday; NaN for one with under MIN_WEEK_COUNT `days`."""
    groups = (values[get_weekdays(days) == weekday] for weekday in range(7))
    return np.array(
        [np.median(group) if len(group) >= MIN_WEEK_COUNT else np.nan for group in groups]
    )


def build_weekday_terms(days: IntArray) -> FloatArray:
    """Return an intercept column and as many weekday indicators as `days` can support."""
    weekdays = get_weekdays(days)
    groups = weekdays if len(days) >= MIN_DAYS_FOR_WEEKDAY_TERMS else weekdays // 5
    levels, counts = np.unique(groups, return_counts=True)
    is_supported = (counts >= 3) & (len(days) >= MIN_DAYS_FOR_WEEKEND_TERM)
    indicators = [groups == level for level in levels[is_supported][1:]]
    return np.column_stack([np.ones(len(days)), *indicators])


def build_trend_terms(days: IntArray, segment_count: int) -> FloatArray:
    """Return a piecewise linear basis with `segment_count` segments of equally many `days`."""
    knots = np.zeros(0)
    if segment_count:
        knots = np.quantile(days, np.arange(segment_count) / segment_count)
    return np.maximum(days[:, None] - knots, 0) / max(1, days[-1] - days[0])


def build_step_terms(days: IntArray, step_days: Iterable[int]) -> FloatArray:
    """Return one column per entry of `step_days`: 0 on the `days` before it, and 1 from it on."""
    return (days[:, None] >= np.array(list(step_days), np.int64)).astype(np.float64)


def compute_orthonormal_basis(terms: FloatArray) -> FloatArray:
    """Return an orthonormal basis of the column space of `terms`, which may be rank-deficient."""
    left_vectors, singular_values, _ = np.linalg.svd(terms, full_matrices=False)
    return left_vectors[:, singular_values > 1e-9 * singular_values[0]]


def estimate_robust_std(deviations: FloatArray) -> float:
    """Estimate the standard deviation of zero-centered `deviations` from their median magnitude."""
    return float(MAD_TO_STANDARD_DEVIATION * np.median(np.abs(deviations)))


def compute_running_median(values: FloatArray, radius: int) -> FloatArray:
    """Return the median of the `values` within `radius` of each index, along the first axis."""
    windows = (values[max(0, index - radius) : index + radius + 1] for index in range(len(values)))
    return np.array([np.median(window, axis=0) for window in windows])
