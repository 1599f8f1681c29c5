"""The tests against chance: what they find, and the confounders that they must not report."""

import itertools

import numpy as np
import polars as pl
import pytest
from scipy.stats import poisson_binom

from dayweave.analyses.coordination.actions import count_neighbours
from dayweave.analyses.coordination.groups import find_groups
from dayweave.analyses.coordination.null_model import MAX_EXCLUSIVE_PROBABILITY
from dayweave.analyses.coordination.pair_statistics import compute_tail_probability
from dayweave.analyses.coordination.settings import TRACES
from tests.support.coordination import (
    RESHARE_SCHEMA,
    detect_groups,
    plant_campaigns,
    shuffle_times,
)

OBJECT_COUNT = 200
SPACING_SECONDS = 7777  # between the originals
HOUR = 3600


def build_table(rows):
    """Return the (account, object, delay) `rows` as a table of reshares."""
    return pl.DataFrame(
        [
            (account, root, root * SPACING_SECONDS + int(delay), root * SPACING_SECONDS)
            for account, root, delay in rows
        ],
        RESHARE_SCHEMA,
        orient="row",
    )


@pytest.fixture(scope="module")
def background():
    """Independent reshares by the accounts from 1000, with heavy tails of activity and delay."""
    rng = np.random.default_rng(0)
    weights = 1 / np.arange(10, 3010)
    return build_table(
        (1000 + account, root, rng.lognormal(8, 1.5))
        for root in range(OBJECT_COUNT)
        for account in rng.choice(3000, 80, replace=False, p=weights / weights.sum()).tolist()
    )


def test_count_neighbours_equals_brute_force_count():
    rng = np.random.default_rng(0)
    objects, seconds = np.divmod(np.sort(rng.integers(500, size=300)), 100)
    accounts = rng.integers(6, size=300)
    is_neighbour = (objects == objects[:, None]) & (accounts != accounts[:, None])
    expected = (is_neighbour & (abs(seconds - seconds[:, None]) <= 4)).sum(axis=1)
    actual = count_neighbours(accounts.astype(np.int32), objects.astype(np.int32), seconds, 4, 6)
    assert actual.tolist() == expected.tolist()


@pytest.mark.parametrize("min_count", [0, 1, 3, 12])
def test_compute_tail_probability_equals_scipy(min_count):
    probabilities = np.random.default_rng(0).random(12)
    actual = compute_tail_probability(probabilities, min_count, np.empty(13))
    assert actual == pytest.approx(poisson_binom(probabilities).sf(min_count - 1))


def test_planted_campaigns_are_found_and_vanish_when_times_are_shuffled(background):
    rng = np.random.default_rng(1)
    table, campaigns = plant_campaigns(background, (30, 8), 10, rng)
    assert detect_groups(table)[1] == campaigns
    for _ in range(5):
        assert detect_groups(shuffle_times(table, rng))[1] == []


def test_pair_statistics_equal_values_computed_by_hand():
    """The pair meets on 8 of 9 objects, each with 19 other sharers at other times."""
    rows = []
    for root in range(9):
        rows += [(1, root, 5000), (2, root, 5010 if root else 8500)]
        rows += [(100 * root + 10 + index, root, 10_000 + 200 * index) for index in range(19)]
    detection, groups = detect_groups(build_table(rows), "hashtags", hashtags_seconds=300)
    pair = detection.pairs.row(0, named=True)
    assert groups == [{1, 2}]
    assert (pair["count"], pair["occasions"], pair["trace"]) == (8, 8, "hashtags")
    probabilities = [1 / 20] * 8 + [MAX_EXCLUSIVE_PROBABILITY / 20]
    assert pair["expected"] == pytest.approx(sum(probabilities))
    assert pair["p_value"] == pytest.approx(poisson_binom(probabilities).sf(7), rel=1e-3, abs=0)
    # Two anchors with one partner each, and the weight 1 / 2 of the first rank.
    assert pair["p_adjusted"] / pair["p_value"] == pytest.approx(4)
    assert len(detection.evidence) == 16


def test_campaign_is_found_on_objects_that_no_one_else_shares(background):
    rows = [(account, 500 + root, 900 + 7 * account) for root in range(6) for account in range(6)]
    assert detect_groups(pl.concat([background, build_table(rows)]))[1] == [set(range(6))]


def test_large_campaign_that_always_acts_in_one_order_is_one_group():
    rows = [(account, root, 900 + account // 20) for root in range(4) for account in range(800)]
    assert detect_groups(build_table(rows))[1] == [set(range(800))]


def generate_fast_accounts(rng):
    return [
        (account, root, rng.integers(40))
        for account in range(10)
        for root in rng.choice(OBJECT_COUNT, 60, replace=False).tolist()
    ]


def generate_scheduled_accounts(rng):
    """Each account's scheduler posts on one of the next three full hours."""
    return [
        (account, root, -root * SPACING_SECONDS % HOUR + HOUR * rng.integers(3))
        for account in range(10)
        for root in rng.choice(OBJECT_COUNT, 100, replace=False).tolist()
    ]


def generate_night_accounts(rng):
    """Each account catches up between 03:05 and 03:55."""
    return [
        (account, root, (3 * HOUR - root * SPACING_SECONDS) % 86_400 + rng.integers(300, 3300))
        for account in range(10)
        for root in rng.choice(OBJECT_COUNT, 150, replace=False).tolist()
    ]


def generate_thread_readers(_):
    """Two accounts reshare the same ten posts in one visit."""
    return [
        (account, root, (20 - root) * SPACING_SECONDS + 5 * root + account)
        for account in range(2)
        for root in range(10)
    ]


def generate_repeated_reshares(_):
    return [(0, root, 5000 + 10 * repeat) for root in range(50) for repeat in range(5)]


@pytest.mark.parametrize(
    "generate_rows",
    [
        generate_fast_accounts,
        generate_scheduled_accounts,
        generate_night_accounts,
        generate_thread_readers,
        generate_repeated_reshares,
    ],
)
def test_independent_habits_give_no_group(background, generate_rows):
    table = build_table(generate_rows(np.random.default_rng(2)))
    assert detect_groups(pl.concat([background, table]))[1] == []


def test_viral_post_gives_no_group_and_hides_none(background):
    rng = np.random.default_rng(3)
    viral = build_table((account, 300, rng.integers(HOUR)) for account in range(1000, 21_000))
    table, campaigns = plant_campaigns(background, (12,), 10, rng)
    assert detect_groups(pl.concat([table, viral]))[1] == campaigns


@pytest.mark.parametrize(
    ("delays", "repeat_count", "expected"),
    [
        (range(0, 48, 4), 1, [set(range(12))]),  # at once
        (range(0, 600, 50), 3, [set(range(12))]),  # repeatedly
        (range(0, 600, 50), 1, []),  # as a quotation spreads
        (range(0, 16, 4), 1, []),  # too few
    ],
)
def test_single_burst_of_text_is_found_only_if_simultaneous_or_repeated(
    delays, repeat_count, expected
):
    rows = [
        (account, 0, delay + repeat)
        for account, delay in enumerate(delays)
        for repeat in range(repeat_count)
    ]
    detection, groups = detect_groups(build_table(rows), "text")
    assert groups == expected
    assert set(detection.pairs["test"]) <= {"burst"}
    assert detect_groups(build_table(rows), "reshare")[1] == []


@pytest.mark.parametrize(("burst", "expected_sizes"), [(None, [7, 5, 2]), (1, [12, 2])])
def test_find_groups_divides_chained_cliques_unless_they_are_one_burst(burst, expected_sizes):
    edges = [*itertools.combinations("abcdefg", 2), *itertools.combinations("hijkl", 2), ("g", "h")]
    rows = [(*edge, "text", burst) for edge in edges] + [("y", "z", "url", None)]
    schema = {"source": pl.String, "target": pl.String, "trace": pl.String, "burst": pl.UInt32}
    pairs = pl.DataFrame(rows, schema, orient="row")
    assert find_groups(pairs, 2, 0)["group"].unique_counts().to_list() == expected_sizes
    assert find_groups(pairs, 3, 0)["group"].unique_counts().to_list() == expected_sizes[:-1]


@pytest.mark.parametrize("trace", TRACES)
def test_trace_without_shared_object_gives_no_pairs(trace):
    detection, groups = detect_groups(build_table([(1, 1, 5), (2, 2, 5)]), trace)
    assert (len(detection.pairs), len(detection.evidence), groups) == (0, 0, [])
