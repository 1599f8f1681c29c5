"""Find the terms, hashtags or target accounts that a day used far more than nearby days.

A name's score is the Poisson deviance of its count from its usual share of the day's total.
"""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from dayweave.analyses.events.baselines import MIN_COMPARABLE_DAYS, Calendar, compute_deviances
from dayweave.core.types import FloatArray, IntArray
from dayweave.graphs.pooled import index_names_across_days
from dayweave.text.terms import HOURS_PER_DAY, MIN_TERM_ACCOUNTS

BASELINE_RADIUS = 30  # days
RECENT_DAY_COUNT = 14
MIN_BURST_RATIO = 2  # to count towards the day's statistic
MIN_LEADER_RATIO = 1.5  # to describe the day
# This much of a name's recent share is expected, so a story's first day outranks its tenth, which
# it still describes. The same goes for its share on this weekday: "sunday" is not Sunday's story.
FAMILIARITY_DISCOUNT = 0.5
WINDOW_STARTS = (-12, -6, 0, 6, 12)  # hours from the day's midnight
MAX_LEADERS = 30

# Returns the given columns of a day's counts, which have `name`, `accounts`, `weight` and `hours`.
CountLoader = Callable[[int, list[str]], pl.DataFrame]


class Leader(NamedTuple):
    """A name that burst on a day. Except in `accounts`, copies of a text count for less."""

    name: str
    accounts: int
    expected: float
    deviance: float
    hours: FloatArray
    expected_hours: FloatArray


class DayBursts(NamedTuple):
    """One day's bursts. The statistics are root deviances, and NaN if the day has no names."""

    statistic: float
    hourly_statistics: FloatArray
    leaders: list[Leader]  # strongest first


class _DayCounts(NamedTuple):
    names: pl.Series
    columns: IntArray  # each name's index in the whole study
    accounts: IntArray
    weights: FloatArray
    hours: FloatArray  # of shape (len(names), 24), scaled as `weights` is to `accounts`


def find_bursts(load_counts: CountLoader, calendar: Calendar, name_count: int) -> list[DayBursts]:
    """Return the bursts of each day of `calendar`. A statistic sums its top `name_count` names."""
    days = calendar.days
    shares = _read_shares(load_counts, len(days))
    has_names = np.diff(shares.indptr) > 0

    @lru_cache(3)
    def get_counts(index: int) -> _DayCounts:
        names, *arrays = load_counts(index, ["name", "accounts", "weight", "hours"])
        accounts, weights, hours = (array.to_numpy() for array in arrays)
        columns = shares.indices[shares.indptr[index] : shares.indptr[index + 1]]
        weights = weights.astype(float)
        return _DayCounts(names, columns, accounts, weights, hours * (weights / accounts)[:, None])

    def get_adjacent_counts(index: int, offset: int) -> _DayCounts | None:
        other = index + offset
        is_adjacent = 0 <= other < len(days) and days[other] - days[index] == offset
        return get_counts(other) if is_adjacent and has_names[other] else None

    bursts = [DayBursts(np.nan, np.full(HOURS_PER_DAY, np.nan), [])] * len(days)
    for index in np.flatnonzero(has_names).tolist():
        sequence = get_adjacent_counts(index, -1), get_counts(index), get_adjacent_counts(index, 1)
        counts = sequence[1]
        rows = np.flatnonzero(counts.accounts >= MIN_TERM_ACCOUNTS)
        nearby = calendar.select_nearby(index, BASELINE_RADIUS)
        nearby = nearby[has_names[nearby]]
        nearby_shares = shares[nearby][:, counts.columns[rows]].toarray()
        baselines = _compute_baselines(nearby_shares, days[nearby] - days[index])
        factors = _compute_window_factors(sequence, counts.columns[rows])
        bursts[index] = _score_day(counts, rows, baselines, factors, name_count)
    return bursts


def _read_shares(load_counts: CountLoader, day_count: int) -> csr_array:
    """Return each name's share of each day's weight. A row's entries are in its table's order."""
    day_shares = []

    def iterate_tables() -> Iterator[pl.DataFrame]:
        for index in range(day_count):
            table = load_counts(index, ["name", "weight"])
            weights = table["weight"].to_numpy()
            day_shares.append((weights / weights.sum(dtype=np.float64)).astype(np.float32))
            yield table

    names, day_indices = index_names_across_days(iterate_tables())
    indptr = np.cumsum([0, *map(len, day_indices)]).astype(np.int32)
    data = np.concatenate([np.zeros(0, np.float32), *day_shares])
    indices = np.concatenate([np.zeros(0, np.int32), *day_indices])
    return csr_array((data, indices, indptr), (day_count, len(names)))


def _compute_baselines(shares: FloatArray, offsets: IntArray) -> tuple[FloatArray, FloatArray]:
    """Return the names' expected shares, without and with regard to the weekday.

    The rows of `shares` are the days at `offsets`.
    """
    if not len(offsets):
        return np.zeros(shares.shape[1]), np.zeros(shares.shape[1])
    recent = shares[(offsets < 0) & (offsets >= -RECENT_DAY_COUNT)]
    recent_means = recent.sum(axis=0) / max(len(recent), RECENT_DAY_COUNT // 2)
    expected = np.maximum(_compute_medians(shares), FAMILIARITY_DISCOUNT * recent_means)
    is_same_weekday = offsets % 7 == 0
    if is_same_weekday.sum() < MIN_COMPARABLE_DAYS:
        return expected, expected
    weekday_medians = _compute_medians(shares[is_same_weekday])
    return expected, np.maximum(expected, FAMILIARITY_DISCOUNT * weekday_medians)


def _compute_medians(values: FloatArray) -> FloatArray:
    """Return the medians along the first axis. A vectorized sort is faster than `np.median`."""
    sorted_values = np.sort(values.T.copy(), axis=1)
    return sorted_values[:, [(len(values) - 1) // 2, len(values) // 2]].mean(axis=1, dtype=float)


def _compute_window_factors(
    sequence: tuple[_DayCounts | None, _DayCounts, _DayCounts | None], columns: IntArray
) -> tuple[FloatArray, FloatArray]:
    """Return the use of the names `columns`, and of all names, in 24 hours from WINDOW_STARTS.

    `sequence` has the day before, the day and the day after, and the results are relative to the
    day. Midnight can halve a burst, so a window counts in full for the day that has most of it.
    """
    name_hours = np.zeros((len(columns), 3, HOURS_PER_DAY))
    total_hours = np.zeros((3, HOURS_PER_DAY))
    for position, counts in enumerate(sequence):
        if counts is not None:
            _, rows, own_rows = np.intersect1d(columns, counts.columns, True, return_indices=True)
            name_hours[rows, position] = counts.hours[own_rows]
            total_hours[position] = counts.hours.sum(axis=0)
    name_sums = _sum_windows(name_hours)
    own_sums = _sum_windows(name_hours * [[0], [1], [0]])
    name_factors = name_sums * (2 * own_sums >= name_sums) / name_hours[:, 1].sum(axis=1)[:, None]
    return name_factors, _sum_windows(total_hours[None])[0] / total_hours[1].sum()


def _sum_windows(hours: FloatArray) -> FloatArray:
    """Sum `hours`, of shape (name_count, 3, 24), over the 24 hours from each of WINDOW_STARTS."""
    series = hours.reshape(-1, 3 * HOURS_PER_DAY)[:, HOURS_PER_DAY + WINDOW_STARTS[0] :]
    offsets = np.subtract(WINDOW_STARTS, WINDOW_STARTS[0])
    return np.column_stack(
        [series[:, offset:][:, :HOURS_PER_DAY].sum(axis=1) for offset in offsets]
    )


def _score_day(
    counts: _DayCounts,
    rows: IntArray,
    baselines: tuple[FloatArray, FloatArray],
    window_factors: tuple[FloatArray, FloatArray],
    name_count: int,
) -> DayBursts:
    """Score the `rows` of `counts`, which `baselines` and `window_factors` describe."""
    weights, hours = counts.weights[rows], counts.hours[rows]
    expected, weekday_expected = (shares * counts.weights.sum() for shares in baselines)
    expected_hours = np.outer(baselines[0], counts.hours.sum(axis=0))
    window_weights = weights[:, None] * window_factors[0]
    # A window with fewer posts than the day must not lower the expectation.
    window_expected = np.outer(expected, np.maximum(window_factors[1], 1))
    deviances = _score_excess(window_weights, window_expected, MIN_BURST_RATIO).max(axis=1)
    hourly_deviances = _score_excess(hours, expected_hours, MIN_BURST_RATIO)

    leader_scores = _score_excess(weights, weekday_expected, MIN_LEADER_RATIO)
    order = np.argsort(-leader_scores, kind="stable")[:MAX_LEADERS]
    leaders = [
        Leader(
            counts.names[int(rows[position])],
            int(counts.accounts[rows[position]]),
            expected[position],
            max(deviances[position], leader_scores[position]),
            hours[position].astype(np.float32),
            expected_hours[position].astype(np.float32),
        )
        for position in order[leader_scores[order] > 0]
    ]
    statistic, hourly_statistics = (
        np.sqrt(np.sort(values, axis=0)[-name_count:].sum(axis=0))
        for values in (deviances, hourly_deviances)
    )
    return DayBursts(float(statistic), hourly_statistics, leaders)


def _score_excess(observed: FloatArray, expected: FloatArray, min_ratio: float) -> FloatArray:
    """Return the deviances of `observed` from `expected` + 1, or 0 under `min_ratio` times that."""
    is_burst = observed > min_ratio * (expected + 1)
    deviances = np.zeros(observed.shape)
    deviances[is_burst] = compute_deviances(observed[is_burst], expected[is_burst] + 1)
    return deviances
