"""Find the windows that a study's data cover only in part."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from dayweave.analyses.variants.periods import compute_boundaries, get_window_seconds
from dayweave.analyses.variants.settings import Window
from dayweave.core.io import read_parquet
from dayweave.core.types import FloatArray

# The first post of a complete collection comes a little after its start.
MIN_COMPLETE_COVERAGE = 0.95


def read_time_span(post_paths: Sequence[Path]) -> tuple[float, float]:
    """Return the times of the first and the last post in the days' `post_paths`, in epoch seconds.

    A day whose posts all have one time, as in dumps with only dates, gives an infinite bound.
    """
    first_times, last_times = (
        read_parquet(path, ["time"]).to_series().dt.epoch("s")
        for path in (post_paths[0], post_paths[-1])
    )
    return (
        first_times[0] if first_times.n_unique() > 1 else -np.inf,
        last_times[-1] if last_times.n_unique() > 1 else np.inf,
    )


def lacks_clock_times(post_path: Path, timezone: str) -> bool:
    """Return whether most posts in a day's `post_path` are at midnight in `timezone`.

    That is where a date without a clock time is stored.
    """
    midnight = compute_boundaries(post_path.parent.name, "1d", timezone)[0]
    seconds = read_parquet(post_path, ["time"]).to_series().dt.epoch("s")
    return 2 * (seconds == midnight).sum() > len(seconds)


def compute_coverage(
    periods: Mapping[str, Sequence[str]], window: Window, span: tuple[float, float], timezone: str
) -> FloatArray:
    """Return the fraction of each window of `periods` that lies on its days and within `span`.

    The last hours of a day are measured against a whole `window`, which a change of the clocks may
    leave no room for.
    """
    fractions = []
    for period, days in periods.items():
        boundaries = np.array(compute_boundaries(period, window, timezone))
        covered_seconds = np.zeros(len(boundaries) - 1)
        for day in days:
            start, end = np.clip(compute_boundaries(day, "1d", timezone), *span)
            covered_seconds += np.diff(boundaries.clip(start, end))
        fractions.append(covered_seconds / (get_window_seconds(window) or np.diff(boundaries)))
    return np.concatenate([np.empty(0), *fractions])
