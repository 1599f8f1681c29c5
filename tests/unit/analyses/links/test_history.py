import numpy as np
import pytest

from dayweave.analyses.links.history import (
    Events,
    KeyedHistory,
    choose_time_scales,
    compute_moments,
)


def summarize_directly(times, is_match, time, scales):
    """Return the expected feature row at `time`, for the events at `times` where `is_match`."""
    earlier_times = times[is_match & (times < time)]
    event_ages = [((times >= earlier) & (times < time)).sum() for earlier in earlier_times]
    ages = np.array([time - earlier_times, event_ages])
    row = [len(earlier_times) + 0.3]
    for clock, index in ((0, -1), (0, -2), (0, -5), (0, 0), (1, -1)):
        exists = len(earlier_times) >= max(1, -index)
        age = ages[clock, index] if exists else 100 * scales[clock].max()
        row.append(age / scales[clock].min() + 0.01)
    for clock in range(2):
        row += [np.exp(-ages[clock] / scale).sum() + 0.01 for scale in scales[clock]]
    return np.log(row)


@pytest.mark.parametrize("seed", range(3))
def test_summarize_matches_direct_sums_with_tied_times_and_unknown_keys(seed):
    rng = np.random.default_rng(seed)
    times = np.sort(rng.integers(40, size=100)).astype(float)
    keys = 2 * rng.integers(1, 6, size=100)
    scales = choose_time_scales(Events(keys, keys, times))
    query_keys = rng.integers(13, size=200)
    query_times = rng.integers(-2, 45, size=200).astype(float)
    history = KeyedHistory(keys, compute_moments(times, times), scales)
    actual = history.summarize(query_keys, compute_moments(times, query_times))
    expected = [
        summarize_directly(times, keys == key, time, scales)
        for key, time in zip(query_keys, query_times, strict=True)
    ]
    np.testing.assert_allclose(actual, expected, atol=1e-5)


def test_time_scales_range_from_shorter_median_gap_to_half_the_span():
    sources = np.arange(101) % 4
    scales = choose_time_scales(Events(sources, sources % 2, 60.0 * np.arange(101)))
    np.testing.assert_allclose(scales[:, [0, -1]], [[120, 3000], [2, 50]])


def test_time_scales_are_positive_if_no_source_repeats():
    sources = np.arange(10)
    assert (choose_time_scales(Events(sources, sources + 10, sources // 5 * 1.0)) > 0).all()
