"""Compute a leave-one-out prediction interval for each day, from the days that are inliers."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, pdtrik, stdtr, stdtrit

from dayweave.analyses.events.design import (
    MetricSeries,
    build_step_terms,
    build_trend_terms,
    build_weekday_terms,
    estimate_robust_std,
)
from dayweave.analyses.events.recurrence import find_weekly_offsets
from dayweave.analyses.events.transforms import Transform
from dayweave.core.types import BoolArray, FloatArray

MIN_ELIGIBLE_DAYS = 7
DAYS_PER_TREND_SEGMENT = 20


class PredictionIntervals(NamedTuple):
    """One interval per day, in transformed units."""

    predictions: FloatArray
    lows: FloatArray
    highs: FloatArray
    z_scores: FloatArray  # standard normal equivalents, independent of the number of days
    is_weekly: BoolArray  # the day's weekday differs from all others in most weeks


def compute_prediction_intervals(
    series: MetricSeries, step_days: list[int], transform: Transform, false_rate: float
) -> PredictionIntervals:
    """Predict each day of `series` from the other days, excluding outliers from every fit.

    `series` is in the units of `transform`, and the regression has a step at each of `step_days`.
    An inlier falls outside its interval with probability `false_rate`.
    """
    days, values, log_volumes, _, sizes = series
    min_noise_std = transform.min_noise_std
    typical_volumes = _clip_volumes(log_volumes)
    weekly_offsets = find_weekly_offsets(series, min_noise_std)
    is_weekly = weekly_offsets != 0
    terms = np.column_stack(
        [
            build_weekday_terms(days + weekly_offsets),
            build_trend_terms(days, (len(days) + 6) // DAYS_PER_TREND_SEGMENT),
            build_step_terms(days, step_days),
            typical_volumes - typical_volumes.mean(),
        ]
    )
    residuals = _compute_robust_residuals(terms, values, ~is_weekly, min_noise_std)
    noise_scales = _estimate_noise_scales(log_volumes, residuals, min_noise_std)
    deviations = np.abs(residuals / noise_scales)
    is_inlier = deviations <= 3 * max(estimate_robust_std(deviations), min_noise_std)
    if is_inlier.sum() < terms.shape[1] + 4:
        is_inlier = deviations <= np.sort(deviations)[-2]
    is_inlier &= ~is_weekly
    volume_tolerances = _compute_volume_tolerances(series, typical_volumes, transform)

    # The inlier set only grows, so the loop terminates. Its last iteration evaluates every day.
    while True:
        predictions, standard_errors, degrees_of_freedom = _predict_leave_one_out(
            terms, values, noise_scales, is_inlier, min_noise_std
        )
        noise_margins = stdtrit(degrees_of_freedom, 1 - false_rate / 2) * standard_errors
        margins = noise_margins + volume_tolerances  # below and above, with shape (2, day_count)
        if transform.count_unit:
            count_bounds = _compute_count_bounds(
                predictions, values[is_inlier], sizes, transform, false_rate
            )
            margins = np.fmax(margins, (count_bounds - predictions) * [[-1], [1]])
        errors = values - predictions
        relevant_margins = np.where(errors < 0, *margins)
        is_new_inlier = (np.abs(errors) <= relevant_margins) & ~is_inlier & ~is_weekly
        if not is_new_inlier.any():
            break
        is_inlier |= is_new_inlier

    # Scaling the error by its margin gives every bound the same score, whatever widened it.
    t_statistics = np.abs(errors) / relevant_margins * noise_margins / standard_errors
    tail_probabilities = np.maximum(stdtr(degrees_of_freedom, -t_statistics), 1e-300)
    lows, highs = predictions - margins[0], predictions + margins[1]
    return PredictionIntervals(predictions, lows, highs, -ndtri(tail_probabilities), is_weekly)


def _clip_volumes(log_volumes: FloatArray) -> FloatArray:
    """Clip `log_volumes` to their typical range, beyond which the regression must not extrapolate.

    Otherwise a few very large days would determine the effect of volume, and explain themselves.
    """
    median = np.median(log_volumes)
    low = np.quantile(log_volumes, 0.05, method="higher")
    high = np.quantile(log_volumes, 0.95, method="lower")
    return np.clip(
        log_volumes, low, min(high, median + 3 * estimate_robust_std(log_volumes - median))
    )


def _compute_volume_tolerances(
    series: MetricSeries, typical_volumes: FloatArray, transform: Transform
) -> FloatArray:
    """Return how far each day's atypical volume could lower and raise it, with shape (2, days)."""
    doubling_counts = series.log_volumes - typical_volumes
    # The fitted effect of volume is least reliable at the end of its range, so a day beyond it is
    # also allowed up to the distance from the median volume to there.
    doubling_counts += np.clip(
        doubling_counts, 0, typical_volumes.max() - np.median(typical_volumes)
    )
    effects = np.maximum(series.doubling_effects, np.median(series.doubling_effects))
    directions = transform.volume_direction * doubling_counts
    return effects * np.abs(doubling_counts) * np.array([directions <= 0, directions >= 0])


def _compute_count_bounds(
    predictions: FloatArray,
    inlier_values: FloatArray,
    sizes: FloatArray,
    transform: Transform,
    false_rate: float,
) -> FloatArray:
    """Return Poisson bounds, with shape (2, day_count), for a fraction of `sizes`.

    A rare count, such as mutual pairs, is zero on most days. The regression then finds almost no
    noise, and would call a count of one an outlier.
    """

    def orient(fractions: FloatArray) -> FloatArray:
        return 1 - fractions if transform.counts_remainder else fractions

    capacities = sizes / transform.count_unit
    means = orient(transform.invert(predictions)) * capacities
    # A prediction underestimates a rare count's mean, and a few days can all have none by chance.
    pooled_means = orient(transform.invert(inlier_values)).mean() * capacities
    upper_means = np.clip(pooled_means + 3 / len(inlier_values), means, means + 1)
    lows = np.floor(pdtrik(false_rate / 2, np.maximum(means, 1e-9))) - 0.5
    highs = np.ceil(pdtrik(1 - false_rate / 2, upper_means)) + 0.5
    fractions = orient(np.maximum([lows, highs], 1e-9) / capacities)
    return np.sort(transform.apply(fractions), axis=0)


def _compute_robust_residuals(
    terms: FloatArray, values: FloatArray, is_fitted: BoolArray, min_noise_std: float
) -> FloatArray:
    """Return the residuals of iteratively reweighted least squares, with Cauchy weights.

    Starting from the median of `values` keeps a few outliers from attracting the fit. Days
    outside the mask `is_fitted` have no weight.
    """
    residuals: FloatArray = values - np.median(values)
    for _ in range(20):
        scale = 2.4 * max(estimate_robust_std(residuals), min_noise_std)
        sqrt_weights = is_fitted * (1 + (residuals / scale) ** 2) ** -0.5
        coefficients = np.linalg.lstsq(terms * sqrt_weights[:, None], values * sqrt_weights)[0]
        residuals = values - terms @ coefficients
    return residuals


def _estimate_noise_scales(
    log_volumes: FloatArray, residuals: FloatArray, min_noise_std: float
) -> FloatArray:
    """Return each day's relative noise, modeled as volume^-exponent with exponent in [0, 0.5].

    The exponent is fitted to `residuals` if there are enough days and `log_volumes` varies enough.
    """
    centered_volumes = log_volumes - np.median(log_volumes)
    exponent = 0.25
    if len(log_volumes) >= 30 and centered_volumes.std() > 0.5:
        slope = np.polyfit(centered_volumes, np.log2(np.abs(residuals) + min_noise_std), 1)[0]
        exponent = float(np.clip(-slope, 0, 0.5))
    return np.maximum(2 ** (-exponent * centered_volumes), 0.7)


def _predict_leave_one_out(
    terms: FloatArray,
    values: FloatArray,
    noise_scales: FloatArray,
    is_inlier: BoolArray,
    min_noise_std: float,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Return each day's prediction, standard error and degrees of freedom, from other inliers."""
    terms = terms / noise_scales[:, None]
    values = values / noise_scales
    # With a small ridge, a coefficient that no inlier determines has a large variance, not zero.
    ridge = 1e-8 * np.eye(terms.shape[1])
    inverse_gram = np.linalg.inv(terms[is_inlier].T @ terms[is_inlier] + ridge)
    residuals = values - terms @ (inverse_gram @ (terms[is_inlier].T @ values[is_inlier]))
    leverages = np.sum(terms @ inverse_gram * terms, axis=1)
    parameter_count = round(leverages[is_inlier].sum())
    degrees_of_freedom = np.maximum(is_inlier.sum() - parameter_count - is_inlier, 1)
    variance_factors = np.where(is_inlier, 1 / np.maximum(1 - leverages, 1e-9), 1 + leverages)
    errors = np.where(is_inlier, residuals * variance_factors, residuals)
    sums_of_squares = residuals[is_inlier] @ residuals[is_inlier] - is_inlier * residuals * errors
    noise_stds = np.sqrt(np.maximum(sums_of_squares / degrees_of_freedom, min_noise_std**2))
    standard_errors = noise_stds * np.sqrt(variance_factors) * noise_scales
    return (values - errors) * noise_scales, standard_errors, degrees_of_freedom
