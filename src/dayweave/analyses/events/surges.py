"""Find surges: days and hours with far more posts, or far more use of some names, than usual.

A surge must be both large and beyond the study's own day-to-day noise. Real counts vary far more
than Poisson counts do, so Poisson noise is only the lower bound.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.special import ndtri, stdtr, stdtrit

from dayweave.analyses.events.baselines import MIN_COMPARABLE_DAYS, Calendar, standardize
from dayweave.analyses.events.design import estimate_robust_std
from dayweave.analyses.events.findings import Finding, format_day
from dayweave.analyses.events.hourly import MIN_HOURLY_RATIO, MIN_RUN_EXCESS, find_hourly_surges
from dayweave.analyses.events.signals import BLOCK_RADIUS, Counts, StudyCounts
from dayweave.core.types import FloatArray
from dayweave.text.terms import HOURS_PER_DAY

TEST_COUNT = 5  # posts, hours, terms, hashtags and attention
KIND_PAIR_COUNT = 5  # of hours, terms, hashtags and attention; a hashtag is a term too
NOISE_RADIUS = 45  # days
MIN_DAILY_RATIO = 1.5
MIN_ROOT_DEVIANCE = 6  # beyond Poisson noise, for the largest of very many counts
MIN_BURST_FRACTION = 0.05  # of the day's authors, in excess, for the leading name
MAD_EFFICIENCY = 0.37  # relative to the sample's standard deviation, for normal noise
GUMBEL_ROBUST_STD = 1.137  # `estimate_robust_std` of the standard Gumbel distribution


def find_surges(counts: StudyCounts, false_rate: float) -> list[Finding]:
    """Return the surges in `counts`. An ordinary day has one with probability `false_rate`."""
    calendar = counts.calendar
    if calendar.is_baseline.sum() < MIN_COMPARABLE_DAYS:
        return []
    test_rate = false_rate / TEST_COUNT
    surges = list(find_daily_surges(calendar, counts.posts, test_rate))
    if calendar.is_short:
        surges += find_hourly_surges(calendar, counts.hours.observed, test_rate)
        for metric in counts.bursts:
            surges += _find_burst_surges(counts, metric, test_rate)
        return surges

    # Two weaker outliers of independent kinds are as rare as one strong outlier.
    weak_rate = (test_rate / KIND_PAIR_COUNT) ** 0.5
    candidates = list(_find_block_surges(counts, weak_rate))
    for metric in counts.bursts:
        candidates += _find_burst_surges(counts, metric, weak_rate)
    kinds = defaultdict(set)
    for surge in candidates:
        kinds[surge.day].add("terms" if surge.metric == "hashtags" else surge.metric)
    threshold = _compute_threshold(test_rate)
    return surges + [
        surge for surge in candidates if len(kinds[surge.day]) > 1 or (surge.score or 0) > threshold
    ]


def find_daily_surges(calendar: Calendar, posts: Counts, false_rate: float) -> Iterator[Finding]:
    """Yield the days of `calendar` whose `posts` are outliers among the days' log ratios."""
    log_ratios = np.log((posts.observed + 1) / (posts.expected + 1))
    for index in np.flatnonzero(log_ratios >= np.log(MIN_DAILY_RATIO)).tolist():
        nearby = calendar.select_nearby(index, NOISE_RADIUS)
        if len(nearby) < MIN_COMPARABLE_DAYS:
            continue
        comparable = calendar.select_nearby(index, NOISE_RADIUS, same_class=True)
        noise_std = max(
            estimate_robust_std(log_ratios[nearby]),
            estimate_robust_std(log_ratios[comparable]),
            (posts.expected[index] + 1) ** -0.5,
        )
        degrees_of_freedom = max(1, MAD_EFFICIENCY * len(nearby))
        margin = stdtrit(degrees_of_freedom, 1 - false_rate) * noise_std
        if log_ratios[index] > margin:
            probability = stdtr(degrees_of_freedom, -log_ratios[index] / noise_std)
            expected = posts.expected[index]
            yield Finding(
                format_day(calendar.days[index]),
                "surge",
                "posts",
                posts.observed[index],
                expected,
                high=(expected + 1) * max(np.exp(margin), MIN_DAILY_RATIO) - 1,
                score=-ndtri(max(probability, 1e-300)),
            )


def _find_block_surges(counts: StudyCounts, false_rate: float) -> Iterator[Finding]:
    """Yield the days whose most excessive block of hours is an outlier."""
    deviances = counts.blocks.root_deviances
    scores = _standardize_locally(counts.calendar, deviances.max(axis=1))
    for index in np.flatnonzero(scores > _compute_threshold(false_rate)).tolist():
        hour = int(deviances[index].argmax())
        observed, expected = (side[index, hour] for side in counts.blocks)
        if (
            deviances[index, hour] >= MIN_ROOT_DEVIANCE
            and observed >= MIN_HOURLY_RATIO * expected
            and observed - expected >= MIN_RUN_EXCESS * counts.hours.expected[index].sum()
        ):
            day = format_day(counts.calendar.days[index])
            hours = hour - BLOCK_RADIUS, hour + BLOCK_RADIUS + 1
            yield Finding(
                day, "surge", "hourly_posts", observed, expected, score=scores[index], hours=hours
            )


def _find_burst_surges(counts: StudyCounts, metric: str, false_rate: float) -> Iterator[Finding]:
    """Yield the complete days whose bursts of `metric` are outliers: by hour in a short study."""
    calendar, bursts = counts.calendar, counts.bursts[metric]
    scores = _standardize_locally(calendar, np.array([day.statistic for day in bursts]))
    threshold = _compute_threshold(false_rate)
    if calendar.is_short:
        statistics = np.array([day.hourly_statistics for day in bursts])
        statistics[~(counts.hours.observed > 0)] = np.nan
        hourly_scores = standardize(statistics, statistics[calendar.is_baseline].ravel())
        # So few days give a poor estimate of the noise, unlike their hours.
        scores = np.fmax.reduce(hourly_scores, axis=1)
        threshold = _compute_threshold(false_rate / HOURS_PER_DAY)
    for index in np.flatnonzero((scores > threshold) & calendar.is_baseline).tolist():
        for leader in bursts[index].leaders[:1]:
            excess = leader.accounts - leader.expected
            if (
                leader.deviance >= MIN_ROOT_DEVIANCE**2
                and excess >= MIN_BURST_FRACTION * counts.authors.observed[index]
            ):
                day = format_day(calendar.days[index])
                values = leader.accounts, leader.expected
                yield Finding(day, "surge", metric, *values, score=scores[index])


def _standardize_locally(calendar: Calendar, statistics: FloatArray) -> FloatArray:
    """Return each day's entry of `statistics` as a robust z-score among the nearby days'."""
    scores = [
        standardize(statistics[index], statistics[calendar.select_nearby(index, NOISE_RADIUS)])
        for index in range(len(statistics))
    ]
    return np.array(scores, float)


def _compute_threshold(false_rate: float) -> float:
    """Return the robust z-score that a maximum, taken as Gumbel, exceeds with `false_rate`."""
    return float(np.log(np.log(2) / false_rate) / GUMBEL_ROBUST_STD)
