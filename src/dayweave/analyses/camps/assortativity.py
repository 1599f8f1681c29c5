"""Newman's (2003) assortativity coefficient of interactions by group, with an interval."""

from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.core.types import FloatArray, IntArray

MIN_INTERACTIONS = 20
MIN_EXPECTED_CROSSINGS = 5  # with fewer, one group is almost absent
NORMAL_QUANTILE = 1.959964  # for 95%


class Mixing(NamedTuple):
    """The mixing of the interactions whose two accounts both have a group."""

    interactions: int
    between_share: float | None = None
    polarisation: float | None = None
    polarisation_low: float | None = None
    polarisation_high: float | None = None


MIXING_SCHEMA = dict.fromkeys(Mixing._fields, pl.Float64) | {"interactions": pl.Int64}


def compute_assortativity(endpoint_groups: IntArray) -> float:
    """Return the coefficient of edges with the (m, 2) `endpoint_groups`, or 0 with one group."""
    fractions = np.bincount(endpoint_groups.ravel()) / max(1, endpoint_groups.size)
    if np.count_nonzero(fractions) < 2:
        return 0.0
    return float(1 - np.not_equal(*endpoint_groups.T).mean() / (1 - fractions @ fractions))


def measure_mixing(pairs: pl.DataFrame, groups: IntArray) -> Mixing:
    """Measure the `source`, `target` and `count` of `pairs`. An account of group 0 is left out.

    The interval is Wilson's for the fraction between groups. Its sample size is the effective one
    given that an account's interactions are not independent.
    """
    endpoints = pairs.select("source", "target").to_numpy()
    is_eligible = (groups[endpoints] > 0).all(axis=1)
    endpoints = endpoints[is_eligible]
    counts = pairs["count"].to_numpy()[is_eligible].astype(np.float64)
    total = counts.sum()
    if total < MIN_INTERACTIONS:
        return Mixing(int(total))
    endpoint_groups = groups[endpoints]
    fractions = np.bincount(endpoint_groups.ravel(), counts.repeat(2)) / (2 * total)
    is_crossing = np.not_equal(*endpoint_groups.T)
    observed = float(counts[is_crossing].sum() / total)
    expected = float(1 - np.square(fractions).sum())
    if expected * total < MIN_EXPECTED_CROSSINGS:
        return Mixing(int(total), observed)

    # The linearization of observed / expected, in units of the observed fraction.
    expected_terms = 2 * (1 - fractions[endpoint_groups].mean(axis=1) - expected)
    residuals = is_crossing - observed - observed / expected * expected_terms
    sample_size = _estimate_sample_size(endpoints[:, 0], counts, residuals, observed)
    lower, upper = _compute_wilson_interval(observed, sample_size)
    values = (max(-1.0, 1 - fraction / expected) for fraction in (observed, upper, lower))
    return Mixing(int(total), observed, *values)


def _estimate_sample_size(
    sources: IntArray, counts: FloatArray, residuals: FloatArray, fraction: float
) -> float:
    """Return the number of independent trials that give `fraction` its variance over `sources`."""
    source_indices = np.unique(sources, return_inverse=True)[1]
    total = counts.sum()
    variance = np.square(np.bincount(source_indices, counts * residuals)).sum() / total**2
    if variance > 0 and 0 < fraction < 1:
        return float(min(total, fraction * (1 - fraction) / variance))
    return float(total**2 / np.square(np.bincount(source_indices, counts)).sum())  # Kish


def _compute_wilson_interval(fraction: float, sample_size: float) -> tuple[float, float]:
    correction = NORMAL_QUANTILE**2 / sample_size
    centre = fraction + correction / 2
    radius = np.sqrt(correction * fraction * (1 - fraction) + correction**2 / 4)
    return float(centre - radius) / (1 + correction), float(centre + radius) / (1 + correction)
