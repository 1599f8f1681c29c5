import datetime
import itertools
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dayweave import UserError
from dayweave.analyses.coordination.api import find_coactions

START = datetime.datetime(2021, 3, 1, 23, 59, 30)
OFFSETS = [61, 0, 60]  # of the accounts 3, 1 and 2
DATETIMES = [START + datetime.timedelta(seconds=offset) for offset in OFFSETS]


def build_table(**columns):
    return pd.DataFrame({"account": [3, 1, 2], "object": "x", "time": OFFSETS} | columns)


def list_rows(table):
    return list(table.itertuples(index=False, name=None))


@settings(max_examples=100)
@given(
    rows=st.lists(st.tuples(st.integers(0, 4), st.integers(0, 2), st.integers(0, 40)), max_size=40),
    window=st.integers(0, 8),
    min_count=st.integers(1, 2),
)
def test_find_coactions_equals_brute_force_count(rows, window, min_count):
    coactions = {
        (first[0], second[0], first[1])
        for first, second in itertools.combinations(sorted(rows), 2)
        if first[0] != second[0] and first[1] == second[1] and abs(first[2] - second[2]) <= window
    }
    counts = Counter(coaction[:2] for coaction in coactions)
    expected = sorted((*pair, count) for pair, count in counts.items() if count >= min_count)
    actual = find_coactions(
        pd.DataFrame(rows, columns=["account", "object", "time"]), window, min_count
    )
    assert list(actual.columns) == ["source", "target", "count"]
    assert list_rows(actual) == expected


@pytest.mark.parametrize(
    "times",
    [
        [1_614_643_170.1 + offset for offset in OFFSETS],
        [str(1_614_643_170 + offset) for offset in OFFSETS],
        DATETIMES,
        pd.Series(DATETIMES).dt.as_unit("s").dt.tz_localize("Asia/Tokyo"),
        pd.Series(DATETIMES).dt.as_unit("ns"),
        pd.Series(DATETIMES, dtype="timestamp[ms][pyarrow]"),
        pd.Categorical([str(time) for time in DATETIMES]),
        [time.strftime("%a %b %d %H:%M:%S +0000 %Y") for time in DATETIMES],
        ["2021-03-02T01:00:31+01:00", "2021-03-01 23:59:30", "2021-03-02T00:00:30.000Z"],
    ],
)
def test_find_coactions_reads_each_time_type(times):
    assert list_rows(find_coactions(build_table(time=times))) == [(1, 2, 1), (2, 3, 1)]


@pytest.mark.parametrize(
    ("accounts", "expected"),
    [
        (["c", "a", "b"], [("a", "b", 1), ("b", "c", 1)]),
        (pd.Categorical(["c", "a", "b"], ["c", "b", "a"]), [("a", "b", 1), ("b", "c", 1)]),
        (pd.array([None, 2**62 + 1, 2**62], "Int64"), [(2**62, 2**62 + 1, 1)]),
        ([np.nan, 1, 2], [(1, 2, 1)]),
        (["", "a", 2], [(2, "a", 1)]),
    ],
)
def test_find_coactions_preserves_ids_and_ignores_missing_ones(accounts, expected):
    assert list_rows(find_coactions(build_table(account=accounts))) == expected


def test_find_coactions_ignores_missing_objects_and_times():
    assert find_coactions(build_table(object=["x", None, None])).empty
    table = build_table(time=[pd.NaT, *DATETIMES[1:]]).set_index(pd.Index([7, 7, 7]))
    assert list_rows(find_coactions(table)) == [(1, 2, 1)]


def test_find_coactions_accepts_polars_table():
    assert len(find_coactions(pl.from_pandas(build_table(time=DATETIMES)))) == 2


@pytest.mark.parametrize(
    ("table", "window", "message"),
    [
        ([1], 60, "must be a pandas DataFrame, not list"),
        (build_table().drop(columns="object"), 60, "one column 'object'"),
        (build_table(), -1, "window_seconds must be a number"),
        (build_table(), "60", "window_seconds must be a number"),
        (build_table(time=["2021-03-01 10:00", "soon", "x"]), 60, "has 'soon'"),
        (build_table(time="03/04/2021 10:00"), 60, "has '03/04/2021 10:00'"),
        (build_table(time="2021-03-01"), 60, "dates without clock times"),
        (build_table(time=START.date()), 60, "dates without clock times"),
        (build_table(time=1_614_643_170_000), 60, "not seconds since 1970"),
        (build_table(time=True), 60, "must hold datetimes or seconds"),
        (build_table(account=[1.4e18, 1.5e18, np.nan]), 60, "rounded to floats"),
        (build_table(object=[["a"], ["a"], ["b"]]), 60, "'object' must hold numbers or text"),
    ],
)
def test_find_coactions_rejects_bad_argument(table, window, message):
    with pytest.raises(UserError, match=message):
        find_coactions(table, window)


def test_find_coactions_counts_viral_pairs_without_listing_them():
    viral = pd.DataFrame(
        {"account": range(100_000), "object": 0, "time": np.arange(100_000) % 3600}
    )
    with pytest.raises(UserError, match=r"has 16\d,\d+,\d+ co-actions.*raise min_count"):
        find_coactions(viral)
    table = pd.concat([viral, build_table(object=1)])
    assert list_rows(find_coactions(table, min_count=2)) == [(1, 2, 2), (2, 3, 2)]
