"""Persistent communities, on planted changes."""

from itertools import product

import numpy as np
import pytest
from sklearn.metrics import normalized_mutual_info_score

from dayweave.analyses.communities import regimes
from dayweave.analyses.communities.comparison import match_numbers
from dayweave.analyses.communities.detection import fit_communities
from dayweave.analyses.communities.life_cycles import count_traffic, find_life_cycles
from tests.support.timelines import build_timeline, draw_pairs

GROUPS = np.repeat(np.arange(6), [240, 200, 160, 120, 100, 80])
ACCOUNTS = np.arange(len(GROUPS))
HALVED = np.where(ACCOUNTS < 100, 6, GROUPS)
WITHOUT_LAST = np.where(GROUPS == 5, -1, GROUPS)


def track(periods, mixing=0.15):
    """Return the labels and life cycles of consecutive `periods` of (groups, day count)."""
    rng = np.random.default_rng(0)
    days = [draw_pairs(rng, groups, 700, mixing) for groups, count in periods for _ in range(count)]
    timeline = build_timeline(len(GROUPS), days)
    labels = fit_communities(timeline, 0).labels
    return labels, find_life_cycles(count_traffic(timeline, labels))


@pytest.mark.parametrize("seed", range(10))
def test_decoded_states_maximize_score(seed, monkeypatch):
    monkeypatch.setattr(regimes, "SWITCH_PENALTY", 1.5)
    evidence = np.random.default_rng(seed).uniform(-2, 2, 9)
    paths = np.array(list(product((False, True), repeat=9)))
    scores = paths @ evidence - 1.5 * np.diff(paths).sum(axis=1)
    states, gain = regimes.decode_states(evidence)
    assert states.tolist() == paths[scores.argmax()].tolist()
    assert gain == pytest.approx(scores.max() - max(scores[0], scores[-1]))


def test_fixed_communities_are_numbered_by_size_and_never_change():
    labels, life_cycles = track([(GROUPS, 40)])
    assert labels.tolist() == (GROUPS + 1).tolist()
    assert life_cycles.changes == []


def test_random_interactions_have_no_communities():
    assert not track([(GROUPS, 10)], mixing=1)[0].any()


@pytest.mark.parametrize(
    ("periods", "expected"),
    [
        ([(GROUPS, 50), (HALVED, 10)], [(50, "split")]),
        ([(GROUPS, 10), (HALVED, 50)], [(10, "split")]),
        ([(HALVED, 15), (GROUPS, 45)], [(15, "merge")]),
        ([(GROUPS, 15), (HALVED, 30), (GROUPS, 15)], [(15, "split"), (45, "merge")]),
    ],
)
def test_split_and_merge_are_dated(periods, expected):
    labels, life_cycles = track(periods)
    assert normalized_mutual_info_score(HALVED, labels) > 0.97
    child, host = np.bincount(labels[:100]).argmax(), np.bincount(labels[100:240]).argmax()
    assert life_cycles.changes == [(day, child, kind, host) for day, kind in expected]
    is_joined = [groups is GROUPS for groups, count in periods for _ in range(count)]
    assert life_cycles.numbers[:, child].tolist() == np.where(is_joined, host, child).tolist()


def test_birth_and_end_are_dated():
    _, life_cycles = track([(WITHOUT_LAST, 12), (GROUPS, 20), (WITHOUT_LAST, 12)])
    assert life_cycles.changes == [(12, 6, "birth", None), (32, 6, "end", None)]


def test_separation_of_three_days_is_no_change():
    assert track([(GROUPS, 30), (HALVED, 3), (GROUPS, 5)])[1].changes == []


def test_crowd_of_two_days_is_no_community():
    crowd = np.where(GROUPS == 5, 5, -1)
    labels, life_cycles = track([(WITHOUT_LAST, 15), (crowd, 2), (WITHOUT_LAST, 15)])
    assert labels.tolist() == (WITHOUT_LAST + 1).tolist()
    assert life_cycles.changes == []


def test_methods_take_numbers_of_matching_communities():
    labels = np.array([0, 0, 0, 1, 1, 1, 2, 2, 3])
    study_labels = np.array([2, 2, 1, 1, 1, 1, 2, 0, 0])
    assert match_numbers(labels, study_labels, 3).tolist() == [2, 2, 2, 1, 1, 1, 3, 3, 4]
