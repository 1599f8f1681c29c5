import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import dayweave
from dayweave.analyses.events.contrast import estimate_contrast
from dayweave.analyses.events.design import MetricSeries, build_weekday_terms
from dayweave.analyses.events.detection import EventDetector
from dayweave.analyses.events.findings import COLLECTION_CHANGE_NOTE
from dayweave.analyses.events.gaps import HOUR_COLUMNS
from dayweave.analyses.events.outliers import compute_prediction_intervals
from dayweave.analyses.events.settings import EventSettings
from dayweave.analyses.events.structure import build_expected_table, classify_days
from dayweave.analyses.events.transforms import MONITORED_METRICS
from dayweave.days.stubs import STUB_NOTE

START_DATE = datetime.date(2020, 1, 1)
DAY_INDEX = pl.int_range(pl.len())
DAYTIME_WEIGHTS = np.array([0, 0, 0, 0, 0, 0, 2, 5, 8, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 9, 8, 5, 2])
METRIC_LEVELS = {"gamma_in": 1.8, "gamma_out": 2.7, "mean_path": 5, "hub_share": 0.1}


def format_day(day_index):
    return str(START_DATE + datetime.timedelta(day_index))


def sample_ar1_noise(rng, shape, correlation):
    """Return unit-variance noise of `shape` with lag-1 `correlation` along the first axis."""
    values = rng.normal(size=shape)
    for day in range(1, len(values)):
        values[day] = correlation * values[day - 1] + (1 - correlation**2) ** 0.5 * values[day]
    return values


def build_daily_table(day_count=80, seed=0, correlation=0.3, hourly_weights=DAYTIME_WEIGHTS):
    """Return `day_count` days of stationary metrics, with posts distributed by `hourly_weights`."""
    rng = np.random.default_rng(seed)
    noise_factors = np.exp(0.02 * sample_ar1_noise(rng, (day_count, 4), correlation))
    metrics = noise_factors * list(METRIC_LEVELS.values())
    volumes = (20_000 * rng.lognormal(0, 0.15, day_count)).astype(int)
    probabilities = hourly_weights / hourly_weights.sum()
    hourly_counts = np.array([rng.multinomial(volume, probabilities) for volume in volumes])
    return pl.DataFrame(
        {
            "day": [format_day(day) for day in range(day_count)],
            "interactions": volumes,
            "nodes": volumes // 2,
            **dict(zip(METRIC_LEVELS, metrics.T, strict=True)),
            "retweets": volumes * 7 // 10,
            "quotes": volumes // 20,
            "replies": volumes // 10,
            "mentions": volumes * 3 // 20,
            **dict(zip(HOUR_COLUMNS, hourly_counts.T, strict=True)),
        }
    )


def scale_columns(table, condition, **factors):
    """Multiply the columns of `table` named in `factors` on the rows that meet `condition`."""
    return table.with_columns(
        pl.when(condition)
        .then(pl.col(name) * factor)
        .otherwise(name)
        .cast(table[name].dtype)
        .alias(name)
        for name, factor in factors.items()
    )


def list_findings(table, timezone="UTC"):
    """Return the (day, kind, metric) of each finding in `table`, in rank order."""
    findings = EventDetector(table, EventSettings(), timezone).build_findings_table()
    return findings.select("day", "kind", "metric").rows()


def test_events_are_ranked_by_score_and_adjacent_events_are_both_detected():
    table = scale_columns(build_daily_table(), DAY_INDEX.is_in([30, 31]), mean_path=0.8)
    table = scale_columns(table, DAY_INDEX == 60, mean_path=0.5, hub_share=4)
    actual = list_findings(table)
    assert {day for day, _, _ in actual[:2]} == {format_day(60)}
    assert sorted(actual[2:]) == [(format_day(day), "event", "mean_path") for day in (30, 31)]


def test_weekday_trend_and_volume_effects_produce_no_findings():
    is_weekend = pl.col("day").str.to_date().dt.weekday() > 5
    table = scale_columns(build_daily_table(), is_weekend, gamma_out=1.2).with_columns(
        gamma_in=pl.col("gamma_in") * (1 + DAY_INDEX / 300),
        mean_path=pl.col("mean_path") * (pl.col("interactions") / 20_000) ** 0.5,
    )
    assert list_findings(table) == []


def test_shift_is_reported_once_with_old_and_new_levels():
    table = scale_columns(build_daily_table(), DAY_INDEX >= 50, gamma_out=0.85)
    (shift,) = EventDetector(table, EventSettings()).build_findings_table().to_dicts()
    assert (shift["day"], shift["kind"], shift["metric"]) == (format_day(50), "shift", "gamma_out")
    assert shift["low"] < 2.7 < shift["high"]
    assert shift["value"] == pytest.approx(0.85 * 2.7, rel=0.01)


def test_temporary_level_change_produces_two_shifts():
    table = scale_columns(build_daily_table(120), DAY_INDEX.is_between(40, 79), mean_path=1.2)
    expected = [(format_day(day), "shift", "mean_path") for day in (40, 80)]
    assert sorted(list_findings(table)) == expected


@pytest.mark.parametrize("condition", [DAY_INDEX >= 40, DAY_INDEX == 40])
def test_metric_changes_caused_by_doubled_volume_produce_no_findings(condition):
    count_columns = "interactions", "nodes", "retweets", "quotes", "replies", "mentions"
    factors = dict.fromkeys((*count_columns, *HOUR_COLUMNS), 2)
    table = scale_columns(build_daily_table(), condition, gamma_out=0.92, **factors)
    table = table.with_columns(pl.col("mean_path") * (pl.col("interactions") / 20_000) ** -0.4)
    table = table.with_columns(mean_path_halved=pl.col("mean_path") * 2**0.4)
    assert list_findings(table) == []


def test_false_shift_rate_under_ar1_noise_is_at_most_5_percent():
    false_positive_count = 0
    for seed in range(40):
        table = build_daily_table(seed=seed, correlation=0.5)
        findings = list_findings(table.select("day", "interactions", "nodes", *METRIC_LEVELS))
        false_positive_count += any(kind == "shift" for _, kind, _ in findings)
    assert false_positive_count <= 2


def test_outages_are_reported_as_gaps_and_not_as_events():
    partial_outage = dict.fromkeys(HOUR_COLUMNS[9:15], 0)
    full_outage = dict.fromkeys(HOUR_COLUMNS, 0.02)
    table = scale_columns(build_daily_table(), DAY_INDEX == 20, mean_path=2, **partial_outage)
    table = scale_columns(table, DAY_INDEX == 40, mean_path=2, **full_outage)
    detector = EventDetector(table.filter(DAY_INDEX != 60), EventSettings())
    assert detector.build_findings_table().select("day", "kind", "note").rows() == [
        (format_day(20), "gap", "next to no posts from 09:00 to 15:00"),
        (format_day(40), "gap", "far fewer posts than nearby days"),
        (format_day(60), "gap", "no posts"),
    ]
    assert format_day(20) not in build_expected_table(detector.tests)["day"]


def test_constant_time_of_day_produces_no_gaps():
    assert list_findings(build_daily_table(hourly_weights=np.eye(24)[12])) == []


def test_burst_of_posts_produces_no_gap():
    assert list_findings(scale_columns(build_daily_table(), DAY_INDEX == 9, h20=300, h21=300)) == []


def test_hour_skipped_by_daylight_saving_time_is_a_gap_only_in_other_timezones():
    table = build_daily_table(100, hourly_weights=np.ones(24))
    table = scale_columns(table, pl.col("day") == "2020-03-29", h02=0)
    assert list_findings(table, "Europe/Madrid") == []
    assert list_findings(table, "UTC") == [("2020-03-29", "gap", "posts")]


@pytest.mark.parametrize(
    ("first_day", "expected_kind", "expected_days"), [(50, "shift", [50]), (78, "gap", [78, 79])]
)
def test_loss_of_retweets_is_reported_as_collection_change(first_day, expected_kind, expected_days):
    table = scale_columns(
        build_daily_table(), first_day <= DAY_INDEX, retweets=0, mean_path=1.6, hub_share=0.2
    )
    findings = EventDetector(table, EventSettings()).build_findings_table()
    assert findings.select("day", "kind", "metric", "note").rows() == [
        (format_day(day), expected_kind, "retweet_share", COLLECTION_CHANGE_NOTE)
        for day in expected_days
    ]


def test_surge_of_retweets_is_reported_as_event():
    factors = {"retweets": 12, "interactions": 9, "hub_share": 8, "mean_path": 0.45}
    actual = list_findings(scale_columns(build_daily_table(), DAY_INDEX == 30, **factors))
    assert {(day, kind) for day, kind, _ in actual} == {(format_day(30), "event")}


def test_prediction_interval_matches_student_t_formula():
    values = np.random.default_rng(3).normal(0, 0.1, 12)
    series = MetricSeries(np.arange(12), values, np.zeros(12), np.zeros(12), np.ones(12))
    actual = compute_prediction_intervals(
        series, [], MONITORED_METRICS["mean_path"], false_rate=0.001
    )
    other_values = np.delete(values, 4)
    expected_margin = stats.t.ppf(0.9995, 10) * other_values.std(ddof=1) * (1 + 1 / 11) ** 0.5
    assert actual.predictions[4] == pytest.approx(other_values.mean())
    assert actual.highs[4] == pytest.approx(other_values.mean() + expected_margin)


@pytest.mark.parametrize("correlation", [0, 0.5])
def test_contrast_intervals_have_95_percent_coverage(correlation):
    rng = np.random.default_rng(0)
    days = np.arange(100)
    step = (days >= 60).astype(float)
    terms = build_weekday_terms(days)
    contrasts = [
        estimate_contrast(sample_ar1_noise(rng, 100, correlation) + 2 * step, step, terms)
        for _ in range(200)
    ]
    differences, margins, noise_stds = np.array(contrasts).T
    assert 0.92 <= np.mean(np.abs(differences - 2) <= margins) <= 0.99
    assert np.mean(differences / noise_stds) == pytest.approx(2, rel=0.05)


def test_contrast_of_constant_series_is_exactly_zero():
    days = np.arange(30)
    step = (days >= 7).astype(float)
    assert estimate_contrast(np.ones(30), step, build_weekday_terms(days)) == (0, 0, 0)


def test_expected_range_of_hub_share_is_capped_at_one():
    table = build_daily_table().with_columns(pl.col("hub_share") * 9.4)
    intervals = build_expected_table(EventDetector(table, EventSettings()).tests)
    assert intervals.filter(metric="hub_share")["high"].max() == 1


def test_find_events_accepts_unsorted_pandas_table_and_requires_nodes_column():
    table = scale_columns(build_daily_table(), DAY_INDEX == 30, mean_path=0.6)
    frame = table.drop(HOUR_COLUMNS).reverse().to_pandas()
    frame["day"] = pd.to_datetime(frame["day"])
    actual = dayweave.find_events(frame)[["day", "kind", "metric"]].values.tolist()
    assert actual == [[format_day(30), "event", "mean_path"]]
    with pytest.raises(dayweave.UserError, match="nodes"):
        dayweave.find_events(frame.drop(columns="nodes"))


def test_find_events_reports_a_surge_of_posts():
    table = build_daily_table().with_columns(posts="interactions")
    frame = scale_columns(table, DAY_INDEX == 30, posts=3).drop(HOUR_COLUMNS).to_pandas()
    actual = dayweave.find_events(frame)[["day", "kind", "metric"]].values.tolist()
    assert actual == [[format_day(30), "surge", "posts"]]


@pytest.mark.parametrize(
    ("metric", "baseline", "rare", "planted"),
    [("reciprocity", 0, 2 / 100, 30 / 100), ("giant_share", 1, 98 / 100, 50 / 100)],
)
def test_one_occurrence_of_a_rare_count_is_no_event_but_many_are(metric, baseline, rare, planted):
    values = np.where(np.arange(80) % 6 == 0, rare, float(baseline))
    values[41] = planted
    table = build_daily_table().with_columns(pl.Series(metric, values), edges=100, nodes=100)
    table = table.drop("hub_share")
    assert list_findings(table) == [(format_day(41), "event", metric)]


@pytest.mark.parametrize("volume_factor", [2, 11, 100])
@pytest.mark.parametrize("day_indices", [[30], [10, 30, 31, 32, 45, 61]])
def test_large_days_do_not_explain_themselves_at_constant_volume(volume_factor, day_indices):
    table = build_daily_table().select("day", *METRIC_LEVELS, interactions=20_000, nodes=9000)
    is_planted = DAY_INDEX.is_in(day_indices)
    table = scale_columns(table, is_planted, interactions=volume_factor, hub_share=5)
    with np.errstate(over="raise"):
        actual = list_findings(table)
    assert sorted(actual) == [(format_day(day), "event", "hub_share") for day in day_indices]


@pytest.mark.parametrize(("day_count", "first_day"), [(80, 1), (80, 4), (21, 1), (21, 3)])
def test_weekly_broadcast_is_an_event_every_week(day_count, first_day):
    table = scale_columns(build_daily_table(day_count), first_day == DAY_INDEX % 7, hub_share=5)
    findings = EventDetector(table, EventSettings()).build_findings_table()
    expected_days = [format_day(day) for day in range(first_day, day_count, 7)]
    assert sorted(findings["day"]) == expected_days
    weekday = datetime.date.fromisoformat(expected_days[0]).strftime("%A")
    assert set(findings["note"]) == {f"recurs on {weekday}s"}


def test_outlier_of_the_largest_component_alone_is_no_event():
    table = build_daily_table().with_columns(hub_share_all="hub_share", nodes_all="nodes")
    table = scale_columns(table, DAY_INDEX.is_in([20, 40]), hub_share=4)
    table = scale_columns(table, DAY_INDEX.is_in([40, 60]), hub_share_all=4)
    expected = [(format_day(40), "event", "hub_share"), (format_day(60), "event", "hub_share_all")]
    assert sorted(list_findings(table)) == expected


def test_day_is_not_judged_where_the_tests_have_no_power():
    factors = np.random.default_rng(0).lognormal(0, 0.5, 7)
    noisy_table = build_daily_table(7).with_columns(pl.col(METRIC_LEVELS) * factors + 0)
    noisy_table = noisy_table.with_columns(pl.col("gamma_in", "gamma_out") + 1)
    for table, expected in ((noisy_table, "not judged"), (build_daily_table(), "ordinary")):
        tests = EventDetector(table, EventSettings()).tests
        assert set(classify_days(table["day"], tests)["structure"]) == {expected}
        ranges = build_expected_table(tests).filter(metric="mean_path")
        assert ranges["low"].count() == (len(table) if expected == "ordinary" else 0)


def test_quiet_weekends_are_no_gaps():
    is_weekend = pl.col("day").str.to_date().dt.weekday() > 5
    table = scale_columns(build_daily_table(), is_weekend, **dict.fromkeys(HOUR_COLUMNS, 0.05))
    table = scale_columns(table, DAY_INDEX == 40, **dict.fromkeys(HOUR_COLUMNS, 0.05))
    assert list_findings(table) == [(format_day(40), "gap", "posts")]


@pytest.mark.parametrize(
    ("day_indices", "factors"),
    [
        ([0], dict.fromkeys(HOUR_COLUMNS[:20], 0)),
        ([19], dict.fromkeys(HOUR_COLUMNS[9:], 0)),
        ([18, 19], dict.fromkeys(HOUR_COLUMNS, 0.03)),
        ([0, 1, 2, 3], dict.fromkeys(HOUR_COLUMNS, 0.001)),
    ],
)
def test_stubs_are_gaps_and_change_no_expected_range(day_indices, factors):
    is_stub = DAY_INDEX.is_in(day_indices)
    table = scale_columns(build_daily_table(20), is_stub, mean_path=3, **factors)
    detector = EventDetector(table, EventSettings())
    actual = detector.build_findings_table().select("day", "kind", "note").rows()
    assert actual == [(format_day(day), "gap", STUB_NOTE) for day in day_indices]
    assert detector.tests.equals(EventDetector(table.filter(~is_stub), EventSettings()).tests)
