"""Score both CNNs and the baselines on the test days."""

import numpy as np
import polars as pl

from dayweave.analyses.cnn.baselines import predict_baselines
from dayweave.analyses.cnn.periods import METRICS
from dayweave.analyses.cnn.schemas import STORED_MODELS
from dayweave.evaluation.scores import Score, score_fraction, score_regression


def score_models(table: pl.DataFrame, predictions: pl.DataFrame, seed: int) -> list[Score]:
    """Return the scores of every model on every metric, over the test days in `predictions`.

    `table` has the exact metrics of the same days in the same order. `seed` seeds the bootstrap.
    """
    is_test = (predictions["split"] == "test").to_numpy()
    if not is_test.any():
        return []
    scores = []
    for metric in METRICS:
        exact = table[metric].cast(pl.Float64).to_numpy()
        predictions_by_model = {
            "dayweave": predictions[metric].to_numpy(),
            **{model: predictions[f"{model}_{metric}"].to_numpy() for model in STORED_MODELS},
            **predict_baselines(table, metric, ~is_test),
        }
        for model, predicted in predictions_by_model.items():
            scores += score_regression(metric, model, exact[is_test], predicted[is_test], seed)
        low = predictions[f"{metric}_low"].to_numpy()
        high = predictions[f"{metric}_high"].to_numpy()
        is_covered = (low <= exact) & (exact <= high)
        is_scored = is_test & np.isfinite(exact + low)
        scores += score_fraction(metric, "dayweave", "coverage_90", is_covered[is_scored])
    return scores
