"""Each window's graph against a direct count with pandas and igraph."""

from collections import Counter

import igraph
import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dayweave.analyses.variants.coverage import compute_coverage
from dayweave.analyses.variants.null_models import compare_with_rewirings
from dayweave.analyses.variants.paths import PeriodPaths
from dayweave.analyses.variants.period_stages import write_period
from dayweave.analyses.variants.periods import compute_boundaries, divide_into_periods
from dayweave.analyses.variants.settings import VariantSettings
from dayweave.analyses.variants.windows import WindowPairs
from dayweave.core.io import read_json, write_parquet
from dayweave.core.paths import DayPaths, StagePaths
from dayweave.graphs.directed import build_directed_graph
from dayweave.metrics.settings import MetricSettings

# A zone, and the first of two days.
CALENDAR_CASES = [
    ("Europe/Madrid", "2021-03-28"),  # 23 hours, and the next day starts a week
    ("America/New_York", "2020-11-01"),  # 25 hours
    ("Asia/Kolkata", "2020-12-31"),  # a half-hour offset, and a week in two years
    ("Australia/Lord_Howe", "2021-04-04"),  # 24.5 hours
    ("America/Sao_Paulo", "2018-11-03"),  # the second day has no midnight
]


def simulate_interactions(timezone, first_day, seed):
    """Return interactions over 45 hours from `first_day`, half of them exactly on a half hour."""
    rng = np.random.default_rng(seed)
    seconds = rng.integers(0, 45 * 3600, 150)
    seconds -= seconds % 1800 * (np.arange(150) % 2)
    sources = rng.integers(0, 12, 150)
    return pd.DataFrame(
        {
            "time": pd.Timestamp(first_day, tz=timezone) + pd.to_timedelta(np.sort(seconds), "s"),
            "source": sources.astype(str),
            "target": ((sources + rng.integers(1, 4, 150)) % 12).astype(str),
            "weight": rng.integers(1, 4, 150),
        }
    )


def write_day_tables(root, table):
    """Write `table` as days with one post for each interaction, and return the days."""
    days = table.groupby(table["time"].dt.strftime("%Y-%m-%d"))
    for day, rows in days:
        paths = DayPaths(root, day)
        interactions = pl.from_pandas(rows).with_row_index("row").with_columns(kind=pl.lit("reply"))
        write_parquet(paths.interactions, interactions)
        no_text = dict.fromkeys(("post", "root", "language"), pl.lit(None, pl.String))
        hashtags = pl.lit([], pl.List(pl.String))
        posts = interactions.select("time", author="source", hashtags=hashtags, **no_text)
        write_parquet(paths.posts, posts)
        write_parquet(paths.profiles, pl.DataFrame({"account": ["0"], "handle": ["zero"]}))
    return list(days.groups)


def compute_expected_starts(times, window):
    """Return the start of each time's window, with pandas alone."""
    dates = times.dt.tz_localize(None).dt.normalize()
    if window == "1w":
        dates -= pd.to_timedelta(dates.dt.day_of_week, "D")
    starts = dates.dt.tz_localize(times.dt.tz, nonexistent="shift_forward")
    if window.endswith("h"):
        starts += (times - starts) // pd.Timedelta(window) * pd.Timedelta(window)
    return starts.map(pd.Timestamp.isoformat)


def measure_with_igraph(rows, component):
    graph = igraph.Graph.TupleList(set(zip(rows["source"], rows["target"], strict=True)), True)
    components = graph.connected_components("weak")
    expected = {"posts": len(rows), "accounts": graph.vcount(), "components": len(components)}
    if component == "largest":
        graph = min(components.subgraphs(), key=lambda part: (-part.vcount(), min(part.vs["name"])))
    return expected | {
        "nodes": graph.vcount(),
        "edges": graph.ecount(),
        "reciprocity": graph.reciprocity(),
        "mean_path": graph.average_path_length(directed=False),
        "diameter": graph.diameter(directed=False),
    }


@pytest.mark.parametrize(("timezone", "first_day"), CALENDAR_CASES)
@pytest.mark.parametrize("windows", [["1h"], ["2h", "3h", "4h", "6h", "12h"], ["1d"], ["1w"]])
@settings(max_examples=2)
@given(data=st.data())
def test_every_window_equals_a_direct_count(tmp_path_factory, timezone, first_day, windows, data):
    root = tmp_path_factory.mktemp("study")
    window = data.draw(st.sampled_from(windows))
    component = data.draw(st.sampled_from(["largest", "all"]))
    table = simulate_interactions(timezone, first_day, data.draw(st.integers(0, 2**32)))
    variant = VariantSettings(window=window, graph={"component": component})
    rows, edges = {}, {}
    for period, days in divide_into_periods(write_day_tables(root, table), variant).items():
        inputs = StagePaths(
            {
                name: [getattr(DayPaths(root, day), name) for day in days]
                for name in ("posts", "interactions", "profiles")
            }
        )
        outputs = StagePaths(PeriodPaths(root, name="test", period=period).select())
        options = {"metrics": MetricSettings(), "timezone": timezone, "seed": 0}
        write_period(inputs, outputs, period=period, variant=variant, **options)
        period_rows = read_json(outputs.windows)["rows"]
        graphs = WindowPairs.read(outputs).iterate_graphs(len(period_rows))
        for row, graph in zip(period_rows, graphs, strict=True):
            if row["posts"]:
                rows[row["start"]] = row
                pairs = map(tuple, graph.accounts.to_numpy()[graph.edges])
                edges[row["start"]] = dict(zip(pairs, graph.weights, strict=True))

    groups = table.groupby(compute_expected_starts(table["time"], window))
    assert rows.keys() == groups.groups.keys()
    for start, group in groups:
        weights = Counter()
        for source, target, weight in group[["source", "target", "weight"]].to_numpy():
            weights[source, target] += weight
        assert edges[start] == weights
        expected = measure_with_igraph(group, component)
        assert {name: rows[start][name] for name in expected} == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("timezone", "day", "window", "expected"),
    [
        ("Europe/Madrid", "2021-03-28", "1h", [1] * 23),
        ("Europe/Madrid", "2021-10-31", "1h", [1] * 25),
        ("Europe/Madrid", "2021-10-31", "12h", [1, 1, 1 / 12]),
        ("Europe/Madrid", "2021-03-28", "1d", [1]),
        ("Australia/Lord_Howe", "2021-04-04", "1h", [1] * 24 + [0.5]),
    ],
)
def test_clock_changes_alter_the_number_of_hours(timezone, day, window, expected):
    coverage = compute_coverage({day: [day]}, window, (-np.inf, np.inf), timezone)
    assert coverage.tolist() == pytest.approx(expected)


def test_coverage_of_a_week_omits_missing_days_and_the_time_before_the_first_post():
    noon = compute_boundaries("2021-03-01", "12h", "UTC")[1]
    periods = {"week-2021-03-01": ["2021-03-01", "2021-03-02", "2021-03-05"]}
    assert compute_coverage(periods, "1w", (noon, np.inf), "UTC") == pytest.approx([2.5 / 7])


def compare_graph_with_rewirings(network):
    graph = build_directed_graph(
        pl.Series(range(network.vcount())), np.array(network.get_edgelist())
    )
    return compare_with_rewirings(graph, 10, MetricSettings(), seed=0)


def test_ring_lattice_lies_outside_every_null_range():
    ring = igraph.Graph.Lattice([200], nei=3).as_directed()
    actual = compare_graph_with_rewirings(ring)
    assert actual["clustering"] == pytest.approx(ring.transitivity_undirected())
    assert actual["clustering_null_high"] < actual["clustering"] / 5
    assert actual["reciprocity_null_high"] < 0.1
    assert actual["mean_path_null_high"] < ring.average_path_length() / 5
    assert actual["diameter_null_high"] < ring.diameter() / 5


def test_random_graph_lies_near_its_null_medians():
    pairs = np.random.default_rng(0).integers(0, 200, (3000, 2))
    network = igraph.Graph(pairs.tolist(), directed=True).simplify()
    actual = compare_graph_with_rewirings(network)
    assert actual["reciprocity_null_low"] < actual["reciprocity_null_high"]
    assert actual["reciprocity_null"] == pytest.approx(network.reciprocity(), abs=0.02)
    assert actual["clustering_null"] == pytest.approx(actual["clustering"], abs=0.01)
    mean_path = network.average_path_length(directed=False)
    assert actual["mean_path_null"] == pytest.approx(mean_path, abs=0.01)
