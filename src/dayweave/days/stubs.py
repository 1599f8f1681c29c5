"""Find stubs: days at either end of a study that the data cover only in small part."""

import numpy as np

from dayweave.core.types import BoolArray, IntArray

STUB_NOTE = "the data cover only part of this day"
REFERENCE_DAY_COUNT = 7  # the days further inside the study that an end is compared with
MAX_SMALL_DAYS = 2  # a longer run of small days is a quiet period
SMALL_DAY_RATIO = 0.1  # of the reference days' lower quartile, which allows for quiet weekends
PARTIAL_DAY_RATIO = 0.5  # of the reference days' posts, and of their hourly profile
MIN_REFERENCE_POSTS = 10  # a smaller day can lack half of its hours by chance
MAX_STRAY_POSTS = 30
STRAY_RATIO = 0.01  # of the posts of the day that holds the study's median post


def find_stub_days(hourly_counts: IntArray) -> BoolArray:
    """Return a mask of the stubs in `hourly_counts`, the (day_count, 24) posts in date order."""
    is_stub = np.zeros(len(hourly_counts), bool)
    if len(hourly_counts) > 1:
        is_stub[: _count_leading_stubs(hourly_counts)] = True
        is_stub[::-1][: _count_leading_stubs(hourly_counts[::-1, ::-1])] = True
    return is_stub


def _count_leading_stubs(hourly_counts: IntArray) -> int:
    """Count the days of stray posts, the very small days and the partial day at the start."""
    totals = hourly_counts.sum(axis=1)
    sorted_totals = np.sort(totals)
    typical_total = sorted_totals[np.searchsorted(sorted_totals.cumsum(), totals.sum() / 2)]
    stray_count = int(np.argmin(totals < min(MAX_STRAY_POSTS, STRAY_RATIO * typical_total)))

    stub_count = stray_count
    for stop in range(stray_count + 1, min(stray_count + MAX_SMALL_DAYS + 1, len(totals))):
        reference_total = np.quantile(totals[stop:][:REFERENCE_DAY_COUNT], 0.25)
        is_majority_left = 2 * stop <= len(totals) + stray_count
        if is_majority_left and totals[:stop].max() < SMALL_DAY_RATIO * reference_total:
            stub_count = stop
    reference_counts = hourly_counts[stub_count + 1 :][:REFERENCE_DAY_COUNT]
    return stub_count + _starts_late(hourly_counts[stub_count], reference_counts)


def _starts_late(counts: IntArray, reference_counts: IntArray) -> bool:
    """Return whether the day with the hourly `counts` is small, and lacks most of its hours."""
    if not len(reference_counts):
        return False
    reference_total = np.median(reference_counts.sum(axis=1))
    if reference_total < MIN_REFERENCE_POSTS or counts.sum() >= PARTIAL_DAY_RATIO * reference_total:
        return False
    missed_count = reference_counts[:, : np.argmax(counts > 0)].sum()
    return bool(missed_count > PARTIAL_DAY_RATIO * reference_counts.sum())
