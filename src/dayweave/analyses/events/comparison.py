"""The paper's comparison of the days before a given date with the days from it on."""

import datetime
from collections.abc import Sequence

import numpy as np
import polars as pl

from dayweave.analyses.events.contrast import Contrast, estimate_contrast
from dayweave.analyses.events.design import build_step_terms, build_weekday_terms
from dayweave.analyses.events.detection import EventDetector
from dayweave.analyses.events.findings import EPOCH

MIN_DAYS_PER_SIDE = 3
COMPARISON_SCHEMA = pl.Schema(
    dict.fromkeys(("date", "metric", "adjusted_for"), pl.String)
    | dict.fromkeys(("days_before", "days_after"), pl.Int64)
    | dict.fromkeys(("before", "after", "difference", "low", "high", "effect_size"), pl.Float64)
)


def compare_periods(detector: EventDetector, dates: Sequence[datetime.date]) -> pl.DataFrame:
    """Compare the metrics of `detector` before and from each of `dates`, for comparisons.csv.

    The columns `before` and `after` are unadjusted means. `effect_size` is the adjusted difference
    divided by the standard deviation of the noise.
    """
    rows = []
    for date in sorted(set(dates)):
        for metric in [*detector.transforms, "diameter"]:
            days, values, log_volumes, *_ = detector.build_series(metric)
            step = build_step_terms(days, [(date - EPOCH).days])[:, 0]
            sides = values[step == 0], values[step == 1]
            day_counts = [len(side) for side in sides]
            means = [side.mean() if len(side) else None for side in sides]
            covariates_by_adjustment = {"weekday": [], "weekday and size": [log_volumes]}
            for adjustment, covariates in covariates_by_adjustment.items():
                contrast = None
                if min(day_counts) >= MIN_DAYS_PER_SIDE:
                    terms = np.column_stack([build_weekday_terms(days), *covariates])
                    contrast = estimate_contrast(values, step, terms)
                statistics = _summarize_contrast(contrast)
                rows.append((str(date), metric, adjustment, *day_counts, *means, *statistics))
    return pl.DataFrame(rows, COMPARISON_SCHEMA, orient="row")


def _summarize_contrast(contrast: Contrast | None) -> list[float | None]:
    """Return the values of the columns `difference`, `low`, `high` and `effect_size`."""
    if contrast is None:
        return [None] * 4
    difference, margin, noise_std = contrast
    effect_size = difference / noise_std if noise_std else None
    return [difference, difference - margin, difference + margin, effect_size]
