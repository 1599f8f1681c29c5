"""Judge a short study by the hour, and find the hour at which a day's excess begins."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np
from scipy.special import ndtri

from dayweave.analyses.events.baselines import (
    MIN_COMPARABLE_DAYS,
    Calendar,
    compute_root_deviances,
)
from dayweave.analyses.events.design import estimate_robust_std
from dayweave.analyses.events.findings import Finding, format_day
from dayweave.core.types import BoolArray, FloatArray
from dayweave.text.terms import HOURS_PER_DAY

MIN_HOURLY_RATIO = 2
MIN_RUN_EXCESS = 0.1  # of a usual day's posts
MIN_ONSET_FRACTION = 0.02
LEVEL_HOURS = 12  # the hours that set the level from which a surge rises


def find_hourly_surges(
    calendar: Calendar, hourly_counts: FloatArray, false_rate: float
) -> Iterator[Finding]:
    """Yield a surge for each day with hours far above both the hours before and the usual day.

    `hourly_counts` has shape (day_count, 24), and is NaN on a day without clock times. A surge
    lasts while its hours have MIN_HOURLY_RATIO times the posts expected at the level before it.
    """
    is_reference = calendar.is_baseline & (hourly_counts.sum(axis=1) > 0)
    if is_reference.sum() < MIN_COMPARABLE_DAYS:
        return
    totals = hourly_counts[is_reference].sum(axis=1, keepdims=True)
    baseline_total = np.median(totals)
    profile = np.median(hourly_counts[is_reference] / totals, axis=0) * baseline_total
    counts = np.nan_to_num(hourly_counts).ravel()
    baseline_counts = np.tile(profile, len(hourly_counts))
    noise_std = _estimate_noise_std(counts, baseline_counts, is_reference.repeat(HOURS_PER_DAY))
    threshold = -ndtri(false_rate / HOURS_PER_DAY)

    ordinary_hours: list[int] = []
    surge_hours: dict[int, tuple[float, float]] = {}  # the expected count and the score

    def compare_hour(hour: int) -> tuple[float, float, bool]:
        """Return the expected count of `hour`, its score, and whether it is far above that."""
        recent = [other for other in ordinary_hours[-LEVEL_HOURS - 1 :] if other != hour]
        level = max(1, (counts[recent].sum() + 1) / (baseline_counts[recent].sum() + 1))
        expected = level * baseline_counts[hour]
        ratio = (counts[hour] + 1) / (expected + 1)
        score = np.log(ratio) / np.sqrt(noise_std**2 + 1 / (expected + 1))
        return expected, score, ratio >= MIN_HOURLY_RATIO

    for hour in range(len(counts)):
        _, score, is_high = compare_hour(hour)
        if not (is_high and (score > threshold or hour - 1 in surge_hours)):
            ordinary_hours.append(hour)
            continue
        # The hours in which the surge began to rise belong to it, and not to the level.
        start = hour
        while ordinary_hours[-1:] == [start - 1] and compare_hour(start - 1)[2]:
            start = ordinary_hours.pop()
        surge_hours |= {other: compare_hour(other)[:2] for other in range(start, hour + 1)}

    for index, group in groupby(surge_hours, lambda hour: hour // HOURS_PER_DAY):
        hours = list(group)
        expected_counts, scores = np.array([surge_hours[hour] for hour in hours]).T
        observed, expected = float(counts[hours].sum()), expected_counts.sum()
        if observed - expected >= MIN_RUN_EXCESS * baseline_total:
            day = format_day(calendar.days[index])
            span = hours[0] % HOURS_PER_DAY, hours[-1] % HOURS_PER_DAY + 1
            yield Finding(
                day, "surge", "hourly_posts", observed, expected, score=scores.max(), hours=span
            )


def _estimate_noise_std(counts: FloatArray, baseline_counts: FloatArray, mask: BoolArray) -> float:
    """Return the noise of the log `counts` in `mask`, around the level of the hours before them."""
    window = np.append(0, np.ones(LEVEL_HOURS))
    recent_counts, recent_baseline_counts = (
        np.convolve(values, window)[: len(values)] for values in (counts, baseline_counts)
    )
    expected = baseline_counts * (recent_counts + 1) / (recent_baseline_counts + 1)
    return estimate_robust_std(np.log((counts + 1) / (expected + 1))[mask])


def find_onset(observed: FloatArray, expected: FloatArray) -> int | None:
    """Return the hour at which the run with the most excess of `observed` over `expected` begins.

    Leading hours that hold under MIN_ONSET_FRACTION of that excess are skipped. Return None if no
    hour has an excess.
    """
    starts, stops = np.triu_indices(HOURS_PER_DAY + 1, 1)
    sums = [np.append(0, np.cumsum(counts)) for counts in (observed, expected)]
    deviances = compute_root_deviances(*(total[stops] - total[starts] for total in sums))
    if not deviances.max() > 0:
        return None
    start, stop = starts[deviances.argmax()], stops[deviances.argmax()]
    excess = np.cumsum((observed - expected)[start:stop])
    return int(start + np.argmax(excess >= MIN_ONSET_FRACTION * excess[-1]))
