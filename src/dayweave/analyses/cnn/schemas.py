"""The schemas of the tables in cnn/. A skipped run needs them without importing PyTorch."""

import polars as pl

from dayweave.analyses.cnn.periods import METRICS

STORED_MODELS = ("paper", "degree_statistics")  # predictions.csv has their columns too
CURVE_SCHEMA = pl.Schema(
    {"model": pl.String, "step": pl.Int64, "train": pl.Float64, "validation": pl.Float64}
)
ESTIMATE_SCHEMA = pl.Schema(
    {metric + suffix: pl.Float64 for suffix in ("", "_low", "_high") for metric in METRICS}
    | {"unfamiliar": pl.Boolean}
)
PREDICTION_SCHEMA = pl.Schema(
    [
        ("day", pl.String),
        ("split", pl.String),
        *ESTIMATE_SCHEMA.items(),
        *((f"{model}_{metric}", pl.Float64) for model in STORED_MODELS for metric in METRICS),
    ]
)
