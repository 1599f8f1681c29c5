"""Rank correlations between a variant's series and the main study's."""

import math

import numpy as np
import polars as pl

from dayweave.analyses.variants.settings import Window
from dayweave.core.types import FloatArray
from dayweave.evaluation.scores import compute_spearman

COMPARED_METRICS = (
    "posts", "interactions", "nodes", "edges", "giant_share", "reciprocity", "hub_share",
    "mean_path", "diameter_top10", "gamma_in", "gamma_out", "polarisation",
)  # fmt: skip
COMPARISON_SCHEMA = pl.Schema(
    dict.fromkeys(("variant", "metric"), pl.String)
    | dict.fromkeys(("correlation", "low", "high"), pl.Float64)
    | {"cases": pl.Int64, "unit": pl.String, "median": pl.Float64, "main_median": pl.Float64}
)
MIN_CASES = 4
SPEARMAN_VARIANCE_FACTOR = 1.06  # Fieller, Hartley and Pearson 1957
NORMAL_QUANTILE = 1.96


def compare_series(
    name: str, window: Window, variant: pl.DataFrame, main: pl.DataFrame
) -> pl.DataFrame:
    """Return a row of COMPARISON_SCHEMA for each of COMPARED_METRICS in the variant `name`.

    Both tables have `day` and those metrics, and `variant` has `partial`. The series of shorter
    windows is averaged over the other's: hours over days, and the main study's days over weeks.
    """
    unit = "week" if window == "1w" else "day"
    key = pl.col("day").str.to_date().dt.truncate("1w" if window == "1w" else "1d")
    if window != "1d":  # a partial day is as partial in the main study
        variant = variant.filter(~pl.col("partial"))
    rows = []
    for metric in COMPARED_METRICS:
        variant_means, main_means = (
            table.drop_nulls(metric).group_by(key).agg(pl.col(metric).mean().round(9))
            for table in (variant, main)
        )
        pairs = variant_means.join(main_means, on="day", suffix="_main").sort("day").drop("day")
        medians = pairs.median().row(0)
        rows.append((name, metric, *_correlate(*pairs.to_numpy().T), len(pairs), unit, *medians))
    return pl.DataFrame(rows, COMPARISON_SCHEMA, orient="row")


def _correlate(first: FloatArray, second: FloatArray) -> tuple[float, float, float]:
    """Return Spearman's correlation, and its 95% interval by Fisher's transformation."""
    if len(first) < MIN_CASES:
        return math.nan, math.nan, math.nan
    correlation = float(np.clip(compute_spearman(first, second), -1, 1))
    if not abs(correlation) < 1:  # the transformation gives no interval
        return correlation, math.nan, math.nan
    margin = NORMAL_QUANTILE * math.sqrt(SPEARMAN_VARIANCE_FACTOR / (len(first) - 3))
    centre = math.atanh(correlation)
    return correlation, math.tanh(centre - margin), math.tanh(centre + margin)
