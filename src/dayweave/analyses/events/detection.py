"""Detect gaps, then shifts, then events in a table of days. Each step uses the earlier results."""

from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from dayweave.analyses.events.contrast import estimate_contrast
from dayweave.analyses.events.design import MetricSeries, build_step_terms, build_weekday_terms
from dayweave.analyses.events.findings import Finding, format_day, tabulate_findings
from dayweave.analyses.events.gaps import assess_coverage
from dayweave.analyses.events.outliers import MIN_ELIGIBLE_DAYS
from dayweave.analyses.events.settings import EventSettings
from dayweave.analyses.events.shifts import find_spikes, find_steps
from dayweave.analyses.events.structure import (
    TEST_SCHEMA,
    list_events,
    reconcile_components,
    run_metric_tests,
)
from dayweave.analyses.events.transforms import (
    ALL_COMPONENTS_SUFFIX,
    MONITORED_METRICS,
    Transform,
)
from dayweave.core.types import BoolArray, FloatArray, IntArray

HALF_SAMPLE_SAFETY_FACTOR = 1.25  # the effect measured on one half sample is a noisy estimate


class EventDetector:
    """Runs the detection on construction, and holds its results.

    `table` has the columns of metrics.csv, in date order. It may also have HOUR_COLUMNS, the post
    counts per local hour in `timezone`; `<metric>_halved`, the metrics of a half sample; and
    `nodes`, `edges` and the DEGREE_METRICS of all components, with ALL_COMPONENTS_SUFFIX.

    `transforms` maps each monitored metric in `table` to its transform. `is_eligible` marks the
    days that have no gap and at least `settings.least_nodes` nodes. `tests` is in TEST_SCHEMA.
    """

    def __init__(self, table: pl.DataFrame, settings: EventSettings, timezone: str = "UTC") -> None:
        self.transforms = {
            metric: transform for metric, transform in MONITORED_METRICS.items() if metric in table
        }
        self._table = table
        self._settings = settings
        self._step_days: set[int] = set()
        self.days: IntArray = table["day"].str.to_date().to_physical().to_numpy().astype(np.int64)
        self.coverage = assess_coverage(table, self.days, timezone)
        self._findings = list(self.coverage.findings)
        self.is_eligible = self._find_eligible_days("") | self._find_eligible_days(
            ALL_COMPONENTS_SUFFIX
        )
        self.tests = self._test_metrics(self._detect_shifts())
        self._findings += list_events(self.tests)

    def build_series(self, metric: str, transform: Transform | None = None) -> MetricSeries:
        """Return `metric` on the eligible days where it is finite, after `transform` if given."""
        values = self._get_column(metric)
        doubling_effects = np.zeros(len(values))
        if transform is not None:
            values = transform.apply(values)
            doubling_effects = np.full(len(values), transform.doubling_effect)
            graph_metric = metric.removesuffix(ALL_COMPONENTS_SUFFIX)
            if f"{graph_metric}_halved" in self._table:
                full_values, half_sample_values = (
                    transform.apply(self._get_column(name))
                    for name in (graph_metric, f"{graph_metric}_halved")
                )
                measured_effects = HALF_SAMPLE_SAFETY_FACTOR * np.abs(
                    full_values - half_sample_values
                )
                doubling_effects = np.fmax(doubling_effects / 2, measured_effects)
        volumes = np.maximum(self._get_column("interactions"), 1)
        suffix = ALL_COMPONENTS_SUFFIX if metric.endswith(ALL_COMPONENTS_SUFFIX) else ""
        size_column = "nodes" if metric == "giant_share" else f"edges{suffix}"
        sizes = np.fmax(self._get_column(size_column), 1) if size_column in self._table else volumes
        series = MetricSeries(self.days, values, np.log2(volumes), doubling_effects, sizes)
        return series.filter_days(self._find_eligible_days(suffix) & np.isfinite(values))

    def build_findings_table(self, surges: Iterable[Finding] = ()) -> pl.DataFrame:
        """Return the events, `surges` and shifts, each ranked by score, and then the gaps."""
        return tabulate_findings([*self._findings, *surges])

    def _get_column(self, name: str) -> FloatArray:
        return self._table[name].cast(pl.Float64).to_numpy()

    def _find_eligible_days(self, suffix: str) -> BoolArray:
        """Return a mask of the complete days with enough nodes in the column `nodes<suffix>`."""
        if f"nodes{suffix}" not in self._table:
            return np.zeros(len(self.days), bool)
        has_enough_nodes = self._get_column(f"nodes{suffix}") >= self._settings.least_nodes
        return self.coverage.is_complete & has_enough_nodes

    def _test_metrics(self, steps_by_metric: dict[str, list[int]]) -> pl.DataFrame:
        """Test every metric on the days' graphs, and on all components if the table has them."""
        tables = [TEST_SCHEMA.to_frame()]
        for metric, transform in self.transforms.items():
            false_rate = self._settings.false_event_rate / len(self.transforms)
            for column in (metric, metric + ALL_COMPONENTS_SUFFIX):
                if column not in self._table:
                    continue
                series = self.build_series(column, transform)
                if len(series.days) >= MIN_ELIGIBLE_DAYS:
                    step_days = steps_by_metric[metric]
                    tables.append(
                        run_metric_tests(column, series, step_days, transform, false_rate)
                    )
        return reconcile_components(pl.concat(tables))

    def _detect_shifts(self) -> dict[str, list[int]]:
        """Record the shifts. Return each metric's steps, whether or not they are shifts."""
        series_by_metric = {
            metric: self.build_series(metric, transform)
            for metric, transform in self.transforms.items()
        }
        # A spike in one metric is often a small deviation in the others, so exclude it from all.
        spike_days = np.array(
            [
                day
                for metric, series in series_by_metric.items()
                for day in find_spikes(series, self.transforms[metric].min_noise_std)
            ]
        )
        inliers_by_metric = {
            metric: series.exclude_days(spike_days) for metric, series in series_by_metric.items()
        }
        max_statistics = {
            metric: max(self._find_steps(metric, inliers).values(), default=0)
            for metric, inliers in inliers_by_metric.items()
        }
        steps_by_metric = dict.fromkeys(self.transforms, self.coverage.change_days)
        # Process the strongest steps first, so that weaker ones with the same cause get their date.
        for metric in sorted(max_statistics, key=lambda metric: -max_statistics[metric]):
            if len(series_by_metric[metric].days) < MIN_ELIGIBLE_DAYS:
                continue
            inliers = inliers_by_metric[metric]
            steps = self._find_steps(metric, inliers) if max_statistics[metric] else {}
            step_days = sorted([*self.coverage.change_days, *steps])
            self._step_days.update(step_days)
            self._add_shifts(metric, inliers, step_days)
            steps_by_metric[metric] = step_days
        return steps_by_metric

    def _find_steps(self, metric: str, inliers: MetricSeries) -> dict[int, float]:
        return find_steps(
            inliers,
            self.coverage.change_days,
            self.transforms[metric].min_noise_std,
            self._settings.false_shift_rate / len(self.transforms),
            preferred_days=self._step_days,
        )

    def _add_shifts(self, metric: str, inliers: MetricSeries, step_days: Sequence[int]) -> None:
        """Record each of `step_days` that is not explained by volume or a change of collection."""
        boundaries = [-np.inf, *step_days, np.inf]
        for start, day, stop in zip(boundaries, step_days, boundaries[2:], strict=False):
            if day in self.coverage.change_days:
                continue
            adjacent_levels = inliers.filter_days((inliers.days >= start) & (inliers.days < stop))
            shift = _measure_shift(metric, self.transforms[metric], adjacent_levels, day)
            if shift is not None:
                self._findings.append(shift)


def _measure_shift(
    metric: str, transform: Transform, series: MetricSeries, step_day: int
) -> Finding | None:
    """Return the levels of `series` from and before `step_day`, at equal volume.

    Return None if the difference is not significant, or if the change in volume can explain it.
    """
    step = build_step_terms(series.days, [step_day])[:, 0]
    terms = np.column_stack([build_weekday_terms(series.days), series.log_volumes])
    contrast = estimate_contrast(series.values, step, terms)
    if contrast is None:
        return None
    before = series.filter_days(step == 0)
    after = series.filter_days(step == 1)
    raw_difference = after.values.mean() - before.values.mean()
    if np.sign(raw_difference) * contrast.difference <= contrast.margin:
        return None
    higher_volume_side = max(before, after, key=lambda side: side.log_volumes.mean())
    doubling_count = abs(after.log_volumes.mean() - before.log_volumes.mean())
    volume_effect = higher_volume_side.doubling_effects.mean() * doubling_count
    if abs(raw_difference) <= volume_effect + contrast.noise_std / 2:
        return None

    new_level = after.values.mean()
    old_level = new_level - contrast.difference
    levels = [new_level, old_level, old_level - contrast.margin, old_level + contrast.margin]
    value, expected, low, high = transform.invert(np.array(levels)).tolist()
    score = abs(contrast.difference) / max(contrast.noise_std, transform.min_noise_std)
    last_date = format_day(series.days[-1])
    return Finding(
        format_day(step_day), "shift", metric, value, expected, low, high, score, last_date
    )
