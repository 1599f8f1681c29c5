"""The monitored metrics, with transforms that stabilize their variance and reduce their skew."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dayweave.core.types import FloatArray

MAX_LOGARITHM = 50  # the bound of a range without power must not overflow
ALL_COMPONENTS_SUFFIX = "_all"


class Transform(NamedTuple):
    """A variance-stabilizing transform, with constants in transformed units."""

    apply: Callable[[FloatArray], FloatArray]
    invert: Callable[[FloatArray], FloatArray]
    # The change that doubling the volume caused on real days. The change measured on a day's own
    # half sample replaces it, with half of this value as the lower bound. It is added as a
    # tolerance wherever volumes differ too much for the regression to be reliable.
    doubling_effect: float
    min_noise_std: float
    max_margin: float  # a test that misses a larger change than this has no power
    volume_direction: int = 0  # the sign of the change that more volume can cause; 0 for either
    count_unit: int = 0  # for a fraction: how many edges or accounts one occurrence has
    counts_remainder: bool = False  # whether the occurrences make up one minus the fraction


def _build_log_transform(
    doubling_effect: float,
    min_noise_std: float,
    max_factor: float,
    minimum: float = 0,
    maximum: float = np.inf,
) -> Transform:
    """Return the transform log(value - `minimum`), whose inverse is capped at `maximum`."""
    return Transform(
        lambda values: np.log(np.where(values > minimum, values - minimum, np.nan)),
        lambda logs: np.minimum(minimum + np.exp(np.minimum(logs, MAX_LOGARITHM)), maximum),
        doubling_effect,
        min_noise_std,
        max_margin=np.log(max_factor),
    )


def _build_arcsine_transform(doubling_effect: float) -> Transform:
    """Return the arcsine square root transform, for fractions."""
    return Transform(
        lambda fractions: np.arcsin(np.sqrt(np.clip(fractions, 0, 1))),
        lambda angles: np.sin(np.clip(angles, 0, np.pi / 2)) ** 2,
        doubling_effect,
        min_noise_std=0.01,
        max_margin=0.5,
    )


FRACTION_TRANSFORM = _build_arcsine_transform(0)
_EXPONENT_OPTIONS = {"min_noise_std": 0.005, "max_factor": 2, "minimum": 1}
MONITORED_METRICS = {
    "gamma_in": _build_log_transform(0.06, **_EXPONENT_OPTIONS),
    "gamma_out": _build_log_transform(0.2, **_EXPONENT_OPTIONS),
    "mean_path": _build_log_transform(0.14, 0.005, max_factor=2),
    "diameter_top10": _build_log_transform(0.2, 0.05, max_factor=2.5),
    "reciprocity": _build_arcsine_transform(0.07)._replace(count_unit=2),
    "giant_share": _build_arcsine_transform(0.2)._replace(
        volume_direction=1, count_unit=3, counts_remainder=True
    ),
    "hub_share": _build_log_transform(0.7, 0.02, max_factor=10, maximum=1)._replace(
        volume_direction=-1, count_unit=1
    ),
}
# These are also measured on all components, in the column with ALL_COMPONENTS_SUFFIX.
DEGREE_METRICS = ("gamma_in", "gamma_out", "reciprocity", "hub_share")
