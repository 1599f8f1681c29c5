import igraph
import numpy as np
import pytest

import dayweave
from dayweave.analyses.camps.assortativity import measure_mixing
from dayweave.analyses.camps.series import fit_camps
from dayweave.analyses.camps.settings import CampSettings
from dayweave.analyses.camps.significance import score_subdivisions
from dayweave.analyses.camps.status import CampStatus
from tests.support.timelines import build_timeline, draw_pairs, tabulate_pairs

SIDES = np.repeat([0, 1], [700, 300])
POPULARITY = np.random.default_rng(0).permutation(1 / np.arange(5, 1005))


def fit_days(groups, mixings, pair_count=400):
    rng = np.random.default_rng(0)
    days = [draw_pairs(rng, groups, pair_count, mixing, POPULARITY) for mixing in mixings]
    return fit_camps(build_timeline(len(groups), days), 0, CampSettings())


@pytest.mark.parametrize("group_count", [2, 5])
def test_mixing_equals_igraph_assortativity_of_accounts_with_group(group_count):
    rng = np.random.default_rng(0)
    groups = rng.integers(group_count + 1, size=60)
    pairs = draw_pairs(rng, groups, 900, 0.4)
    eligible = pairs[(groups[pairs] > 0).all(axis=1)]
    expected = igraph.Graph(60, eligible).assortativity_nominal(groups.tolist())
    actual = measure_mixing(tabulate_pairs(pairs), groups)
    assert (actual.interactions, actual.polarisation) == (len(eligible), pytest.approx(expected))


@pytest.mark.parametrize("repeat_count", [1, 6])
def test_interval_covers_true_value_even_if_accounts_repeat_interactions(repeat_count):
    rng = np.random.default_rng(0)
    samples = (draw_pairs(rng, SIDES, 300, 0.3).repeat(repeat_count, axis=0) for _ in range(300))
    results = [measure_mixing(tabulate_pairs(pairs), SIDES + 1) for pairs in samples]
    coverage = np.mean([row.polarisation_low < 0.7 < row.polarisation_high for row in results])
    assert 0.91 < coverage < 0.985


def test_day_of_one_camp_has_no_polarisation():
    pairs = draw_pairs(np.random.default_rng(0), np.where(SIDES, -1, 0), 500, 0)
    assert measure_mixing(tabulate_pairs(pairs), SIDES + 1) == (len(pairs), 0, None, None, None)


def test_camps_that_never_interact_have_polarisation_one():
    model = fit_days(SIDES, [0] * 12)
    assert model.camps[model.camps > 0].tolist() == (SIDES + 1)[model.camps > 0].tolist()
    assert model.series["polarisation"].to_list() == [1] * 12


def test_series_follows_each_days_mixing():
    mixings = [0.1] * 12 + [1, 0.5]
    actual = fit_days(SIDES, mixings, 800).series["polarisation"].to_list()
    assert actual == pytest.approx([1 - mixing for mixing in mixings], abs=0.1)


def test_random_day_of_accounts_seen_once_is_not_polarised():
    rng = np.random.default_rng(0)
    days = [draw_pairs(rng, SIDES, 2000, 0.05) for _ in range(4)]
    leaves = np.column_stack([np.arange(1000, 4000), rng.integers(1000, size=3000)])
    days.append(np.concatenate([draw_pairs(rng, SIDES, 500, 1), leaves]))
    series = fit_camps(build_timeline(4000, days), 0, CampSettings()).series
    assert series["polarisation"][-1] == pytest.approx(0, abs=0.1)


def test_random_targets_give_no_camps():
    model = fit_days(SIDES, [1] * 8)
    assert not model.camps.any()
    assert model.series["polarisation"].null_count() == 8


def test_one_day_has_camps_but_no_series():
    model = fit_days(SIDES, [0.02], 6000)
    assert np.mean(model.camps == SIDES + 1) > 0.98
    assert model.series["polarisation"].to_list() == [None]


@pytest.mark.parametrize(("group_count", "expected"), [(2, True), (16, False)])
def test_many_communities_are_not_two_sides(group_count, expected):
    model = fit_days(np.arange(1000) % group_count, [0.15] * 12)
    status = CampStatus(
        assortativity=model.comparison.observed,
        null_assortativity=model.comparison.expected,
        subdivision_score=score_subdivisions(model.pooled, model.camps, np.random.default_rng(0)),
    )
    assert (model.comparison.is_significant, status.is_two_sided) == (True, expected)


@pytest.mark.parametrize("is_mutual", [False, True])
def test_measure_polarisation_is_zero_for_sparse_random_graph(is_mutual):
    pairs = draw_pairs(np.random.default_rng(1), SIDES, 1500, 1, POPULARITY)
    pairs = np.concatenate([pairs, pairs[:, ::-1]]) if is_mutual else pairs
    result = dayweave.measure_polarisation(igraph.Graph(1000, pairs, directed=True))
    assert result.assortativity > 0.5
    assert abs(result.score) < 0.03
    assert result.p_value > 0.01


def test_measure_polarisation_recovers_karate_club_factions():
    result = dayweave.measure_polarisation(igraph.Graph.Famous("Zachary"))
    instructor_faction = {0, 1, 2, 3, 4, 5, 6, 7, 10, 11, 12, 13, 16, 17, 19, 21}
    actual = set(np.flatnonzero(result.camps == result.camps[0]).tolist())
    assert len(actual ^ instructor_faction) <= 2
    assert result.p_value < 0.001


@pytest.mark.parametrize(
    "graph", [igraph.Graph.Star(30), igraph.Graph.Full(8), igraph.Graph([(0, 1)])]
)
def test_measure_polarisation_is_zero_for_graph_that_cannot_be_rewired(graph):
    result = dayweave.measure_polarisation(graph)
    assert (result.score, result.p_value) == (pytest.approx(0), 1)


def test_measure_polarisation_refuses_graph_without_edges():
    with pytest.raises(dayweave.UserError, match="no edge"):
        dayweave.measure_polarisation(igraph.Graph(3, [(1, 1)]))
