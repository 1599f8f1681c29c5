"""The rows of each analysis's scores.csv: measures with 95% confidence intervals.

The `task`, `model` and `measure` parameters are copied to the fields of Score.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from dayweave.core.imports import IMPORT_LOCK
from dayweave.core.types import BoolArray, FloatArray, IntArray

RESAMPLE_COUNT = 2000
INTERVAL_QUANTILES = (0.025, 0.975)
MIN_CASES_FOR_INTERVAL = 5
MAX_RESAMPLING_BLOCKS = 400


class Score(NamedTuple):
    """One row of scores.csv. The field names are its column names."""

    task: str
    model: str
    measure: str
    value: float
    low: float  # the bounds of the 95% interval, or NaN if there is none
    high: float
    cases: int


def build_score_table(scores: Iterable[Score]) -> pl.DataFrame:
    """Return `scores` as a table, rounded to six decimals."""
    table = pl.DataFrame(list(scores), dict(Score.__annotations__), orient="row")
    return table.with_columns(pl.col(pl.Float64).round(6))


def make_score(task: str, model: str, measure: str, value: float, cases: int) -> Score:
    """Return a Score with no interval, for a `value` measured on `cases` cases."""
    return Score(task, model, measure, float(value), np.nan, np.nan, cases)


def compute_spearman(truth: FloatArray, predicted: FloatArray) -> FloatArray:
    """Return the Spearman correlation of `truth` and `predicted` along the last axis.

    It is NaN where either input is constant, or if there are fewer than three cases.
    """
    with IMPORT_LOCK:
        from scipy.stats import rankdata

    case_count = truth.shape[-1]
    mean_rank = (case_count + 1) / 2
    x = rankdata(truth, axis=-1) - mean_rank
    y = rankdata(predicted, axis=-1) - mean_rank
    denominator = np.sqrt((x * x).sum(-1) * (y * y).sum(-1))
    return (x * y).sum(-1) / np.where((denominator > 0) & (case_count > 2), denominator, np.nan)


REGRESSION_MEASURES: dict[str, Callable[[FloatArray, FloatArray], FloatArray]] = {
    "spearman": compute_spearman,
    "mae": lambda truth, predicted: np.abs(truth - predicted).mean(-1),
    "rmse": lambda truth, predicted: np.sqrt(np.square(truth - predicted).mean(-1)),
}


def score_regression(
    task: str, model: str, truth: FloatArray, predicted: FloatArray, seed: int
) -> list[Score]:
    """Return REGRESSION_MEASURES over the cases where `truth` and `predicted` are both finite.

    The intervals are percentile bootstrap intervals, from resamples drawn with `seed`.
    """
    is_finite = np.isfinite(truth) & np.isfinite(predicted)
    truth = truth[is_finite]
    predicted = predicted[is_finite]
    case_count = len(truth)
    if not case_count:
        return []
    resamples = np.random.default_rng(seed).integers(case_count, size=(RESAMPLE_COUNT, case_count))
    scores = []
    for measure, compute_measure in REGRESSION_MEASURES.items():
        distribution = compute_measure(truth[resamples], predicted[resamples])
        distribution = distribution[np.isfinite(distribution)]
        low = high = np.nan
        if case_count >= MIN_CASES_FOR_INTERVAL and len(distribution):
            low, high = np.quantile(distribution, INTERVAL_QUANTILES)
        value = float(compute_measure(truth, predicted))
        scores.append(Score(task, model, measure, value, low, high, case_count))
    return scores


def score_mean(
    task: str,
    model: str,
    measure: str,
    values: FloatArray,
    seed: int,
    groups: IntArray | None = None,
) -> Score:
    """Return the mean of `values`, with a percentile bootstrap interval drawn with `seed`.

    Cases with the same value in `groups`, such as those of one account, are resampled together.
    """
    group_indices = np.arange(len(values)) if groups is None else np.unique_inverse(groups)[1]
    group_count = group_indices.max() + 1
    low = high = np.nan
    if group_count >= MIN_CASES_FOR_INTERVAL:
        rng = np.random.default_rng(seed)
        # Resampling random blocks of groups gives the same interval at a bounded cost.
        blocks = rng.permutation(group_count)[group_indices] % MAX_RESAMPLING_BLOCKS
        block_sums = np.bincount(blocks, values)
        block_counts = np.bincount(blocks)
        resamples = rng.integers(len(block_sums), size=(RESAMPLE_COUNT, len(block_sums)))
        means = block_sums[resamples].sum(1) / block_counts[resamples].sum(1)
        low, high = np.quantile(means, INTERVAL_QUANTILES)
    return Score(task, model, measure, float(values.mean()), low, high, len(values))


def score_auc(task: str, model: str, labels: BoolArray, scores: FloatArray) -> list[Score]:
    """Return the ROC AUC of `scores` with DeLong's interval, or [] if `labels` has one class."""
    with IMPORT_LOCK:
        from scipy.stats import rankdata

    if labels.all() or not labels.any():
        return []
    ranks = rankdata(scores)
    # DeLong's placement values: for each case, the fraction of the other class that scores lower.
    placements = [
        (ranks[mask] - rankdata(scores[mask])) / (~mask).sum() for mask in (labels, ~labels)
    ]
    auc = float(placements[0].mean())
    margin = np.nan
    if min(map(len, placements)) >= MIN_CASES_FOR_INTERVAL:
        margin = 1.96 * np.sqrt(sum(values.var(ddof=1) / len(values) for values in placements))
    low, high = np.clip([auc - margin, auc + margin], 0, 1)
    return [Score(task, model, "auc", auc, low, high, len(labels))]


def score_nmi(task: str, model: str, labels: pl.Series, clusters: IntArray) -> list[Score]:
    """Return the normalized mutual information of `clusters` and the non-null `labels`.

    The list is empty unless `labels` has at least two distinct values.
    """
    with IMPORT_LOCK:
        from sklearn.metrics import normalized_mutual_info_score

    known_labels = labels.drop_nulls()
    if known_labels.n_unique() < 2:
        return []
    is_labelled = labels.is_not_null().to_numpy()
    nmi = normalized_mutual_info_score(known_labels.rank("dense"), clusters[is_labelled])
    return [make_score(task, model, "nmi", nmi, len(known_labels))]


def score_purity(task: str, model: str, labels: pl.Series, clusters: IntArray) -> list[Score]:
    """Return the fraction of the non-null `labels` that are the commonest in their cluster.

    Unlike NMI, it is not lowered by splitting one label over several `clusters`. The list is empty
    unless `labels` has at least two distinct values.
    """
    table = pl.DataFrame({"label": labels, "cluster": clusters}).drop_nulls()
    if table["label"].n_unique() < 2:
        return []
    counts = table.group_by("cluster", "label").len().group_by("cluster").agg(pl.max("len"))
    return [make_score(task, model, "purity", int(counts["len"].sum()) / len(table), len(table))]


def score_fraction(task: str, model: str, measure: str, hits: BoolArray) -> list[Score]:
    """Return the fraction of True in `hits` with Wilson's interval, or [] if `hits` is empty."""
    with IMPORT_LOCK:
        from scipy.stats import binomtest

    if not len(hits):
        return []
    low, high = binomtest(int(hits.sum()), len(hits)).proportion_ci(method="wilson")
    return [Score(task, model, measure, float(hits.mean()), low, high, len(hits))]
