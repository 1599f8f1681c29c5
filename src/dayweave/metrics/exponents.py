"""Three fits of a power law p(k) ~ k^-gamma to positive integers."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import zeta

from dayweave.core.errors import UserError
from dayweave.core.types import FloatArray, IntArray
from dayweave.core.validation import validate_integer

MIN_TAIL_COUNT = 10  # the KS distance of fewer values is uninformative
MIN_GAMMA = 1.002
MAX_GAMMA = 50.0  # a fit that reaches this bound is treated as having no maximum
MAX_CUTOFF_COUNT = 500  # more candidates than this are subsampled evenly by rank
BISECTION_ITERATIONS = 36


@dataclass(frozen=True)
class PowerLawFit:
    """One fit of a power law. If the fit is undefined, `kmin` is None and the floats are NaN.

    Attributes
    ----------
    gamma : float
        The exponent.
    error : float
        Standard error of `gamma`.
    kmin : int or None
        The smallest value to which the fit applies.
    scale : float
        `scale * k**-gamma` is the fitted fraction of positive values that equal k >= `kmin`.
    ks : float
        Kolmogorov-Smirnov distance between the fit and the data. NaN for the least-squares line.
    """

    gamma: float = math.nan
    error: float = math.nan
    kmin: int | None = None
    scale: float = math.nan
    ks: float = math.nan


@dataclass(frozen=True)
class Exponents:
    """The result of `fit_exponents`.

    Attributes
    ----------
    likelihood : PowerLawFit
        Discrete maximum likelihood over all positive values.
    line : PowerLawFit
        Least-squares line on log-log axes.
    tail : PowerLawFit
        Maximum likelihood from the cut-off with the minimum Kolmogorov-Smirnov distance.
    """

    likelihood: PowerLawFit
    line: PowerLawFit
    tail: PowerLawFit


def fit_exponents(values: ArrayLike, line_min_count: int = 10) -> Exponents:
    """Fit a discrete power law p(k) ~ k^-gamma by three methods.

    Parameters
    ----------
    values : array-like of shape (n,)
        Non-negative integers, such as degrees. Zeros are ignored.
    line_min_count : int, default=10
        The least-squares line uses only the values that occur at least this many times.

    Returns
    -------
    Exponents
        The fits `likelihood`, `line` and `tail`, each with `gamma` and its standard `error`. Both
        are NaN if `values` has too few distinct values for that fit.

    Raises
    ------
    UserError
        If `values` is not a 1-D array, or a value is negative, fractional or not finite.

    References
    ----------
    Clauset, Shalizi and Newman (2009), for the tail fit.

    Examples
    --------
    >>> values = [1] * 160 + [2] * 40 + [4] * 10
    >>> round(fit_exponents(values).line.gamma, 6)
    2.0
    """
    line_min_count = validate_integer("line_min_count", line_min_count)
    degrees, counts = count_degrees(values)
    return Exponents(
        fit_likelihood(degrees, counts),
        fit_line(degrees, counts, line_min_count),
        fit_tail(degrees, counts),
    )


def count_degrees(values: ArrayLike) -> tuple[IntArray, IntArray]:
    """Return the distinct positive `values` in increasing order, and the count of each."""
    requirement = "values must be a one-dimensional array of non-negative integers"
    try:
        array = np.asarray(values)
    except ValueError:
        raise UserError(f"{requirement}, not rows of unequal length") from None
    if array.ndim != 1 or array.dtype.kind not in "iuf":
        raise UserError(
            f"{requirement}, not {type(values).__name__} of shape {array.shape} "
            f"and dtype {array.dtype}"
        )
    is_valid = np.isfinite(array) & (array >= 0) & (array == np.floor(array))
    if not is_valid.all():
        raise UserError(f"values must be non-negative integers, not {array[~is_valid][0]}")
    degrees, counts = np.unique(array[array >= 1], return_counts=True)
    return degrees.astype(np.int64), counts


def fit_likelihood(degrees: IntArray, counts: IntArray) -> PowerLawFit:
    """Fit all `degrees`, with multiplicities `counts`, by discrete maximum likelihood.

    The cut-off is fixed at 1, which keeps days comparable.
    """
    if counts.sum() < 2:
        return PowerLawFit()
    return _fit_best_cutoff(degrees, counts, np.array([1]))


def fit_tail(degrees: IntArray, counts: IntArray) -> PowerLawFit:
    """Fit `degrees`, with multiplicities `counts`, from the cut-off of minimum KS distance.

    This is the method of Clauset, Shalizi and Newman (2009).
    """
    is_eligible = _count_tails(counts) >= MIN_TAIL_COUNT
    cutoffs = degrees[:-1][is_eligible[:-1]]
    if not len(cutoffs):
        return PowerLawFit()
    if len(cutoffs) > MAX_CUTOFF_COUNT:
        half_count = MAX_CUTOFF_COUNT // 2
        sampled_indices = np.linspace(half_count, len(cutoffs) - 1, half_count).astype(int)
        cutoffs = np.append(cutoffs[:half_count], cutoffs[sampled_indices])
    return _fit_best_cutoff(degrees, counts, cutoffs)


def fit_line(degrees: IntArray, counts: IntArray, min_count: int) -> PowerLawFit:
    """Fit a least-squares line on log-log axes to the `degrees` with `counts` >= `min_count`."""
    is_frequent = counts >= min_count
    if is_frequent.sum() < 3:  # two points leave no residual to estimate the error from
        return PowerLawFit()
    x = np.log(degrees[is_frequent])
    y = np.log(counts[is_frequent] / counts.sum())
    dx = x - x.mean()
    dy = y - y.mean()
    slope = (dx * dy).sum() / (dx * dx).sum()
    error = math.sqrt(np.square(dy - slope * dx).sum() / (len(x) - 2) / (dx * dx).sum())
    scale = math.exp(y.mean() - slope * x.mean())
    return PowerLawFit(float(-slope), error, int(degrees[is_frequent][0]), scale)


def _count_tails(counts: IntArray) -> IntArray:
    """Return the sum of `counts` from each index to the end."""
    return np.cumsum(counts[::-1])[::-1]


def _fit_best_cutoff(degrees: IntArray, counts: IntArray, cutoffs: IntArray) -> PowerLawFit:
    """Fit from all `cutoffs` at once, and return the fit with the minimum KS distance."""
    in_tail = degrees >= cutoffs[:, None]
    tail_counts = (counts * in_tail).sum(axis=1)
    mean_logs = (counts * np.log(degrees) * in_tail).sum(axis=1) / tail_counts
    gammas = _solve_gammas(mean_logs, cutoffs)
    normalizers = zeta(gammas, cutoffs)

    # Both survival functions are step functions, so they differ most at a value or just after it.
    rows, columns = np.nonzero(in_tail)
    empirical_survival = _count_tails(counts)[columns] / tail_counts[rows]
    model_survival = zeta(gammas[rows], degrees[columns]) / normalizers[rows]
    survival_error = empirical_survival - model_survival
    empirical_mass = counts[columns] / tail_counts[rows]
    model_mass = degrees[columns] ** -gammas[rows] / normalizers[rows]
    mass_error = empirical_mass - model_mass
    errors = np.zeros(in_tail.shape)
    errors[rows, columns] = np.maximum(np.abs(survival_error), np.abs(survival_error - mass_error))
    has_converged = gammas < _compute_max_gammas(cutoffs) - 0.01
    ks_distances = np.where(has_converged, errors.max(axis=1), np.inf)

    best = int(ks_distances.argmin())
    if ks_distances[best] == np.inf:
        return PowerLawFit()
    gamma = gammas[best]
    cutoff = int(cutoffs[best])
    # The Fisher information per value is the second derivative of ln zeta in gamma.
    step = 1e-3
    lower, centre, upper = np.log(zeta(gamma + step * np.arange(-1, 2), cutoff))
    information = tail_counts[best] * (lower - 2 * centre + upper) / step**2
    scale = tail_counts[best] / counts.sum() / normalizers[best]
    return PowerLawFit(
        float(gamma), float(information**-0.5), cutoff, float(scale), float(ks_distances[best])
    )


def _compute_max_gammas(cutoffs: IntArray) -> FloatArray:
    """Return the upper bound of gamma for each of `cutoffs`, at which zeta does not underflow."""
    return np.minimum(MAX_GAMMA, 600 / np.log1p(cutoffs))


def _solve_gammas(mean_logs: FloatArray, cutoffs: IntArray) -> FloatArray:
    """Bisect for the gammas at which the model's mean log, -d ln zeta / d gamma, is `mean_logs`."""
    lower = np.full(len(cutoffs), MIN_GAMMA)
    upper = _compute_max_gammas(cutoffs)
    step = 1e-5
    for _ in range(BISECTION_ITERATIONS):
        middle = (lower + upper) / 2
        expected = np.log(zeta(middle - step, cutoffs) / zeta(middle + step, cutoffs)) / (2 * step)
        # If every value equals the cut-off, the likelihood increases with gamma without a maximum.
        is_too_small = (expected > mean_logs) | (mean_logs <= np.log(cutoffs))
        lower = np.where(is_too_small, middle, lower)
        upper = np.where(is_too_small, upper, middle)
    return (lower + upper) / 2
