"""Detect collection outages: hours or whole days with far fewer posts than expected."""

import datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from dayweave.analyses.events.design import (
    MIN_WEEK_COUNT,
    compute_running_median,
    compute_weekday_medians,
    estimate_robust_std,
    get_weekdays,
)
from dayweave.core.types import BoolArray, FloatArray, IntArray

LOW_VOLUME_RATIO = 0.15  # of the expected post count
MIN_EXPECTED_POSTS = 30  # a smaller count can be absent by chance
MIN_LOST_FRACTION = 0.025  # of a day's posts
RECURRING_FRACTION = 0.2  # hours with low volume on this fraction of days are the study's pattern
QUIET_WEEKDAY_RATIO = 0.5
MIN_DAYS = 3
WINDOW_RADIUS = 7  # days


class Outage(NamedTuple):
    """A day on which collection lost posts."""

    day_index: int
    hour_ranges: list[tuple[int, int]]  # [start, stop); empty if the whole day has low volume
    post_count: int
    expected_post_count: float


def find_skipped_hours(days: IntArray, timezone: str) -> BoolArray:
    """Return a (len(days), 24) mask of the hours that daylight saving time skips in `timezone`."""
    epoch = datetime.datetime(1970, 1, 1, tzinfo=ZoneInfo(timezone))
    is_skipped = np.zeros((len(days), 24), bool)
    for day_index, day in enumerate(days.tolist()):
        midnight = epoch + datetime.timedelta(day)
        for hour in range(24):
            local_time = midnight.replace(hour=hour)
            offset_before = local_time.utcoffset()
            offset_after = local_time.replace(fold=1).utcoffset()
            is_skipped[day_index, hour] = offset_before < offset_after  # type: ignore[operator]
    return is_skipped


def find_outages(days: IntArray, hourly_counts: IntArray, is_skipped: BoolArray) -> list[Outage]:
    """Return the outages in `hourly_counts`, the (day_count, 24) post counts of `days`.

    No posts are expected in the hours that the mask `is_skipped` marks.
    """
    if len(hourly_counts) < MIN_DAYS:
        return []
    totals = hourly_counts.sum(axis=1)
    profile = _compute_hourly_profile(hourly_counts) * ~is_skipped
    weekday_factors = _compute_weekday_factors(days, totals)
    volumes = _estimate_volumes(hourly_counts, profile, weekday_factors)
    expected_counts = volumes[:, None] * profile
    is_low = hourly_counts <= LOW_VOLUME_RATIO * expected_counts
    active_hours = np.flatnonzero(~is_low & (profile > 0))  # indices into the flattened array

    def is_outage(day_index: int, start: int, stop: int) -> bool:
        expected = expected_counts[:, start:stop].sum(axis=1)
        observed = hourly_counts[:, start:stop].sum(axis=1)
        # The hours of a quiet weekday follow the profile less closely, so it must lack more.
        min_count = MIN_EXPECTED_POSTS / weekday_factors[day_index]
        if expected[day_index] < max(min_count, MIN_LOST_FRACTION * volumes[day_index]):
            return False
        is_comparable = expected >= expected[day_index] / 2
        is_also_low = (observed <= LOW_VOLUME_RATIO * expected)[is_comparable]
        if is_also_low.sum() - 1 >= RECURRING_FRACTION * max(1, len(is_also_low) - 1):
            return False
        # An outage is abrupt, so compare with the rates on both sides. A gradual rise or decay
        # in activity is low on one side too.
        position = int(np.searchsorted(active_hours, 24 * day_index + start))
        adjacent_rates = [
            hourly_counts.flat[hours].sum() / profile.flat[hours].sum()
            for hours in (active_hours[:position][-3:], active_hours[position:][:3])
            if len(hours)
        ]
        min_rate = min(adjacent_rates, default=0)
        max_count = LOW_VOLUME_RATIO * min_rate * profile[day_index, start:stop].sum()
        return bool(observed[day_index] <= max_count)

    baselines = weekday_factors * _compute_baseline_volumes(totals / weekday_factors)
    log_ratios = np.log(np.maximum(totals, 1) / np.maximum(baselines, 1))
    log_change_std = estimate_robust_std(np.diff(np.log1p(totals / weekday_factors)))
    min_log_ratio = min(np.log(LOW_VOLUME_RATIO), -3 * log_change_std)

    outages = []
    for day_index, total in enumerate(totals):
        if log_ratios[day_index] < min_log_ratio and baselines[day_index] >= MIN_EXPECTED_POSTS:
            outages.append(Outage(day_index, [], int(total), float(baselines[day_index])))
            continue
        hour_ranges = [run for run in _find_runs(is_low[day_index]) if is_outage(day_index, *run)]
        if hour_ranges:
            lost_count = sum(
                expected_counts[day_index, start:stop].sum() for start, stop in hour_ranges
            )
            outages.append(Outage(day_index, hour_ranges, int(total), float(total + lost_count)))
    return outages


def _compute_hourly_profile(hourly_counts: IntArray) -> FloatArray:
    """Return each hour's median fraction of a day: over the study or, if lower, in nearby weeks."""
    totals = hourly_counts.sum(axis=1)
    fractions = hourly_counts / np.maximum(totals, 1)[:, None]
    global_profile = np.median(fractions[totals >= np.median(totals) / 2], axis=0)
    local_profile = compute_running_median(fractions, 2 * WINDOW_RADIUS)
    return np.minimum(global_profile, local_profile) / (global_profile.sum() or 1)


def _compute_weekday_factors(days: IntArray, totals: IntArray) -> FloatArray:
    """Return each day's usual fraction of the volume: below 1 on a weekday that is always quiet."""
    log_totals = np.log1p(totals)
    deviations = log_totals - compute_running_median(log_totals, WINDOW_RADIUS)
    factors = np.exp(compute_weekday_medians(days, deviations))
    # With few weeks, one outage would make its weekday quiet. A quiet weekday is so in most weeks.
    for weekday in range(7):
        is_quiet = deviations[get_weekdays(days) == weekday] < np.log(QUIET_WEEKDAY_RATIO)
        if is_quiet.sum() < max(MIN_WEEK_COUNT, len(is_quiet) / 2):
            factors[weekday] = 1
    return factors[get_weekdays(days)]


def _estimate_volumes(
    hourly_counts: IntArray, profile: FloatArray, weekday_factors: FloatArray
) -> FloatArray:
    """Estimate each day's post count without outages, from its most active hours.

    The running median caps the estimate, so that a burst does not make the other hours an outage.
    """
    totals = hourly_counts.sum(axis=1)
    mean_profile = profile.mean(axis=0)
    is_peak_hour = mean_profile >= mean_profile.max() / 4
    hourly_estimates = hourly_counts[:, is_peak_hour] / np.maximum(profile[:, is_peak_hour], 0.01)
    estimates = np.maximum(np.quantile(hourly_estimates, 0.85, axis=1), totals)
    medians = compute_running_median(totals / weekday_factors, WINDOW_RADIUS)
    return np.minimum(estimates, weekday_factors * medians)


def _compute_baseline_volumes(totals: FloatArray) -> FloatArray:
    """Return the smaller of the medians of `totals` before and after each day.

    Taking the smaller one keeps a lasting rise or fall from being reported as an outage.
    """
    window_length = 3 * WINDOW_RADIUS
    baselines = []
    for index in range(len(totals)):
        windows = totals[:index][-window_length:], totals[index + 1 :][:window_length]
        baselines.append(min(np.median(window) for window in windows if len(window)))
    return np.array(baselines)


def _find_runs(mask: BoolArray) -> list[tuple[int, int]]:
    """Return the [start, stop) range of each run of true values in `mask`."""
    boundaries = np.flatnonzero(np.diff(mask, prepend=False, append=False)).tolist()
    return list(zip(boundaries[::2], boundaries[1::2], strict=True))
