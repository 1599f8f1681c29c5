import datetime

import numpy as np
import polars as pl
import pytest
from PIL import ImageColor

from dayweave.analyses.accounts.drawing import draw_map, get_group_colour
from dayweave.analyses.accounts.figure import select_default_intervals
from dayweave.analyses.accounts.positions import MAX_TIES, extend_positions, select_strongest_ties
from dayweave.config.loader import parse_settings
from dayweave.core.errors import UserError
from dayweave.graphs.modularity import build_symmetric_matrix
from dayweave.presentation.labels import format_period
from tests.support.timelines import format_day


def test_strongest_ties_equal_sorted_rows():
    rng = np.random.default_rng(0)
    edges = np.argwhere(np.triu(rng.random((40, 40)) < 0.25, 1))
    matrix = build_symmetric_matrix(40, edges, rng.random(len(edges)))
    expected = {
        (node, neighbour)
        for node, row in enumerate(matrix.toarray())
        for neighbour in np.argsort(row)[-MAX_TIES:]
        if row[neighbour]
    }
    assert set(map(tuple, select_strongest_ties(matrix).tolist())) == expected


def test_later_accounts_lie_near_neighbours_and_earlier_ones_stay():
    matrix = build_symmetric_matrix(6, np.array([(0, 2), (1, 2), (2, 3), (4, 5)]))
    positions = np.array([(0, 0), (10, 20), *[(np.nan, np.nan)] * 4])
    actual = extend_positions(matrix, positions, 0)
    assert actual[:2].tolist() == positions[:2].tolist()
    np.testing.assert_allclose(actual[2:], [(5, 10)] * 2 + [(np.nan, np.nan)] * 2, atol=1)


def test_account_has_same_pixel_and_colour_whoever_else_is_active():
    accounts = pl.DataFrame(
        {"account": list("abcd"), "x": [-1, 1, 0, 0], "y": [0, 0, 1, -1], "camp": [1, 2, 2, 2]}
    )
    centres = []
    for source in "bc":
        pixels = np.array(draw_map(accounts, pl.DataFrame({"source": source, "target": "a"}), 300))
        distances = np.abs(pixels - 0.85 * np.array(ImageColor.getrgb(get_group_colour(1))))
        centres.append(np.argwhere(distances.max(axis=2) < 30).mean(axis=0))
    assert centres[0] == pytest.approx(centres[1], abs=0.5)
    assert centres[0][0] == pytest.approx(149.5, abs=0.5)


def test_default_panels_are_whole_weeks_or_days_of_short_study():
    assert select_default_intervals([format_day(index) for index in range(21)]) == [
        "2020-01-06/2020-01-12",
        "2020-01-13/2020-01-19",
    ]
    days = [format_day(index) for index in range(9)]
    assert select_default_intervals(days) == [f"{day}/{day}" for day in days[::2]]


def test_panels_accept_days_and_ranges():
    panels = [datetime.date(2020, 3, 1), "2020-03-02/2020-04-08", "2020-12-31/2021-01-01"]
    intervals = parse_settings({"accounts": {"panels": panels}}).accounts.panels
    assert list(map(format_period, intervals)) == [
        "1 March 2020",
        "2 March to 8 April 2020",
        "31 December 2020 to 1 January 2021",
    ]
    with pytest.raises(UserError, match=r"accounts\.panels: 2020-03-02/2020-03-01 ends before"):
        parse_settings({"accounts": {"panels": "2020-03-02/2020-03-01"}})
