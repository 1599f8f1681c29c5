"""Test each day's structure, and decide which days are unusual, ordinary or not judged."""

import calendar

import numpy as np
import polars as pl

from dayweave.analyses.events.design import MetricSeries, get_weekdays
from dayweave.analyses.events.findings import Finding
from dayweave.analyses.events.outliers import compute_prediction_intervals
from dayweave.analyses.events.transforms import ALL_COMPONENTS_SUFFIX, Transform

MIN_CONFIRMING_SCORE = 2  # on all components, for an outlier of the largest one
RANGE_COLUMNS = ("expected", "low", "high")
TEST_SCHEMA = pl.Schema(
    dict.fromkeys(("day", "metric"), pl.String)
    | dict.fromkeys(("value", *RANGE_COLUMNS, "score"), pl.Float64)
    | dict.fromkeys(("is_event", "has_power"), pl.Boolean)
    | {"note": pl.String}
)
UNUSUAL, ORDINARY, UNTESTED = "unusual", "ordinary", "not judged"


def run_metric_tests(
    metric: str, series: MetricSeries, step_days: list[int], transform: Transform, false_rate: float
) -> pl.DataFrame:
    """Return a row of TEST_SCHEMA per day of `series`. See `compute_prediction_intervals`."""
    intervals = compute_prediction_intervals(series, step_days, transform, false_rate)
    predictions, lows, highs = intervals[:3]
    # A count cannot fall below zero, so only its upper bound shows the power.
    margins = highs - predictions
    if transform.counts_remainder or not transform.count_unit:
        margins = np.maximum(margins, predictions - lows)
    weekdays = get_weekdays(series.days)
    notes = [
        f"recurs on {calendar.Day(weekday).name.title()}s" if is_weekly else None
        for weekday, is_weekly in zip(weekdays, intervals.is_weekly, strict=True)
    ]
    columns = {
        "day": pl.Series(series.days).cast(pl.Date).cast(pl.String),
        "metric": [metric] * len(notes),
        "value": transform.invert(series.values),
        "expected": transform.invert(predictions),
        "low": transform.invert(lows),
        "high": transform.invert(highs),
        "score": intervals.z_scores,
        "is_event": (series.values < lows) | (series.values > highs),
        "has_power": margins <= transform.max_margin,
        "note": notes,
    }
    return pl.DataFrame(columns, TEST_SCHEMA)


def reconcile_components(tests: pl.DataFrame) -> pl.DataFrame:
    """Return `tests` with events that do not depend on the cut to the largest component.

    An outlier of the largest component is no event unless all components deviate in the same
    direction. An outlier of all components is listed unless the largest component shows it too.
    """
    is_whole = pl.col("metric").str.ends_with(ALL_COMPONENTS_SUFFIX)
    group = ["day", pl.col("metric").str.strip_suffix(ALL_COMPONENTS_SUFFIX)]
    direction = (pl.col("value") - pl.col("expected")).sign()
    whole_score = pl.when(is_whole).then(direction * pl.col("score")).max().over(group) * direction
    is_refuted = ~is_whole & (whole_score < MIN_CONFIRMING_SCORE).fill_null(False)
    tests = tests.with_columns(
        is_event=pl.col("is_event") & ~is_refuted,
        score=pl.when(is_refuted)
        .then(pl.min_horizontal("score", whole_score.abs()))
        .otherwise("score"),
    )
    is_duplicate = is_whole & (pl.col("is_event") & ~is_whole).any().over(group)
    return tests.with_columns(is_event=pl.col("is_event") & ~is_duplicate).sort("day", "metric")


def list_events(tests: pl.DataFrame) -> list[Finding]:
    """Return a finding for each event in `tests`."""
    events = tests.filter("is_event").drop("is_event", "has_power")
    return [Finding(kind="event", **row) for row in events.iter_rows(named=True)]


def build_expected_table(tests: pl.DataFrame) -> pl.DataFrame:
    """Return `tests` for expected.csv, with an empty range where a test has no power."""
    is_informative = pl.col("has_power") | pl.col("is_event")
    return tests.select(
        "day", "metric", "value", pl.when(is_informative).then(pl.col(RANGE_COLUMNS))
    )


def classify_days(days: pl.Series, tests: pl.DataFrame) -> pl.DataFrame:
    """Return the verdict on the `structure` of each of `days`, and its largest `score` in `tests`.

    A day is ordinary only if most of its tests had the power to show otherwise.
    """
    verdict = (
        pl.when(pl.col("is_event").any())
        .then(pl.lit(UNUSUAL))
        .when(pl.col("has_power").mean() > 0.5)
        .then(pl.lit(ORDINARY))
    )
    verdicts = tests.group_by("day").agg(structure=verdict, score=pl.col("score").max())
    table = days.to_frame().join(verdicts, on="day", how="left", maintain_order="left")
    return table.with_columns(pl.col("structure").fill_null(UNTESTED))
