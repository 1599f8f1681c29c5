"""Tell a weekly occurrence, such as a broadcast, from the weekly rhythm of a metric."""

import numpy as np

from dayweave.analyses.events.design import (
    MIN_DAYS_FOR_WEEKEND_TERM,
    MetricSeries,
    compute_running_median,
    compute_weekday_medians,
    estimate_robust_std,
    get_weekdays,
)
from dayweave.core.types import IntArray

MIN_SEPARATION = 5  # standard deviations of the noise
MAX_VOLUME_DEFICIT = 0.3  # in doublings: a weekday that is quieter than this is a day of rest


def find_weekly_offsets(series: MetricSeries, min_noise_std: float) -> IntArray:
    """Return -1 or 1 for each day of `series` whose weekday is an outlier, and otherwise 0.

    Such a weekday is far from the typical one and from both adjacent ones, whereas a weekend has
    two similar days. It must not have a regression term of its own, which would explain it. The
    offset leads to the more similar adjacent weekday, whose term it shares.
    """
    weekdays = get_weekdays(series.days)
    if len(series.days) < MIN_DAYS_FOR_WEEKEND_TERM:
        return np.zeros_like(weekdays)
    deviations = series.values - compute_running_median(series.values, 7)
    levels = np.nan_to_num(compute_weekday_medians(series.days, deviations))
    # Differences between weeks do not depend on the levels, which a few weeks would overfit.
    differences = np.concatenate([np.diff(series.values[weekdays == day]) for day in range(7)])
    noise_std = max(estimate_robust_std(differences) / np.sqrt(2), min_noise_std)

    adjacent_distances = np.abs(levels - [np.roll(levels, 1), np.roll(levels, -1)])
    distances = np.minimum(adjacent_distances.min(axis=0), np.abs(levels - np.median(levels)))
    volumes = compute_weekday_medians(series.days, series.log_volumes)
    is_active = volumes >= np.median(series.log_volumes) - MAX_VOLUME_DEFICIT
    is_outlier = is_active & (distances > MIN_SEPARATION * noise_std)
    return (is_outlier * (2 * adjacent_distances.argmin(axis=0) - 1))[weekdays]
