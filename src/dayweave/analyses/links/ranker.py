"""The model `dayweave`: small neural networks that rank each account's candidate targets."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl
from scipy.sparse import csr_array
from scipy.special import expit

from dayweave.analyses.links.features import (
    SOURCE_FEATURE_COLUMNS,
    PairFeatureExtractor,
    build_pair_matrix,
    is_repeated_pair,
)
from dayweave.analyses.links.products import multiply_sampled
from dayweave.core.types import BoolArray, FloatArray, IntArray
from dayweave.evaluation.classifiers import Perceptron, average_perceptrons, fit_logistic
from dayweave.evaluation.listwise import fit_listwise_perceptron
from dayweave.graphs.pooled import Timeline
from dayweave.kernels.jit import kernel

MIN_TRAINING_LINKS = 30
MAX_TRAINING_LINKS = 8000
MAX_TRAINING_DAYS = 120  # the latest days; fewer once they contain MAX_TRAINING_LINKS new links
MAX_TRAINING_SOURCES = 3000  # per day
MIN_REPEATED_CLASS_COUNT = 5  # to fit a separate classifier for repeated pairs
MIN_ACTIVATION_FRACTION = 0.05
NEGATIVE_SAMPLING_RATE = 0.1
NETWORK_COUNT = 3
SOURCE_BATCH_SIZE = 256


class TrainingSet(NamedTuple):
    """The features of candidate pairs, and whether each pair then interacted."""

    features: FloatArray
    labels: BoolArray
    sources: IntArray  # sorted


class Ranker(NamedTuple):
    """One classifier for new pairs, and one for pairs that have interacted before."""

    new: Perceptron
    repeated: Perceptron


class ScoredBatch(NamedTuple):
    """The candidates of a batch of sources."""

    sources: IntArray
    log_odds: csr_array  # a row per source, and an entry per candidate
    is_repeated: BoolArray  # per entry of `log_odds`


def build_training_set(
    extractor: PairFeatureExtractor, future_pairs: pl.DataFrame, rng: np.random.Generator
) -> TrainingSet:
    """Label the candidates of `extractor` by whether they occur in `future_pairs`.

    These are the same candidates that the model ranks. `rng` subsamples sources and negatives.
    """
    future_pairs = future_pairs.filter(pl.max_horizontal("source", "target") < extractor.node_count)
    future_links = build_pair_matrix(extractor.node_count, future_pairs)
    active_sources = np.flatnonzero(np.diff(future_links.indptr))
    sources = np.sort(rng.permutation(active_sources)[:MAX_TRAINING_SOURCES])
    candidates = extractor.select_candidates(sources)
    labels = multiply_sampled(extractor.identity[sources], future_links, candidates) > 0
    is_sampled = labels | (rng.random(len(labels)) < NEGATIVE_SAMPLING_RATE)
    candidates.data = is_sampled.astype(np.float32)
    candidates.eliminate_zeros()
    return TrainingSet(
        extractor.compute_features(sources, candidates),
        labels[is_sampled],
        np.repeat(sources, np.diff(candidates.indptr)),
    )


def iterate_daily_training_sets(
    timeline: Timeline, row_limit: int, seed: int
) -> Iterator[TrainingSet]:
    """Yield a training set per day of `timeline`, latest first, with features from earlier days.

    `row_limit` is passed to PairFeatureExtractor, and `seed` determines the subsampling.
    """
    rng = np.random.default_rng(seed)
    for day_index in range(len(timeline.days) - 1, 0, -1)[:MAX_TRAINING_DAYS]:
        if timeline.account_counts[day_index - 1]:
            yield build_training_set(
                PairFeatureExtractor(*timeline.get_pairs_before(day_index), row_limit),
                timeline.days[day_index],
                rng,
            )


def fit_ranker(training_sets: Iterable[TrainingSet], seed: int) -> Ranker | None:
    """Fit a Ranker on the first `training_sets` that total MAX_TRAINING_LINKS new links.

    Return None if they have fewer than MIN_TRAINING_LINKS new links, or no negative new pair.
    `seed` determines the networks' initial weights.
    """
    selected_sets = []
    new_link_count = 0
    for training_set in training_sets:
        selected_sets.append(training_set)
        new_link_count += int(training_set.labels[~is_repeated_pair(training_set.features)].sum())
        if new_link_count >= MAX_TRAINING_LINKS:
            break
    if new_link_count < MIN_TRAINING_LINKS:
        return None

    features = np.concatenate([training_set.features for training_set in selected_sets])
    labels = np.concatenate([training_set.labels for training_set in selected_sets])
    is_repeated = is_repeated_pair(features)
    if labels[~is_repeated].all():
        return None
    # Each source of each set is a group. Its rows are consecutive.
    is_group_start = np.concatenate(
        [np.diff(training_set.sources, prepend=-1) != 0 for training_set in selected_sets]
    )
    groups = np.cumsum(is_group_start)
    new = _fit_new_pair_network(
        features[~is_repeated], labels[~is_repeated], groups[~is_repeated], seed
    )
    if np.bincount(labels[is_repeated], minlength=2).min() < MIN_REPEATED_CLASS_COUNT:
        return Ranker(new, new)
    return Ranker(new, fit_logistic(features[is_repeated], labels[is_repeated]))


def _fit_new_pair_network(
    features: FloatArray, labels: BoolArray, groups: IntArray, seed: int
) -> Perceptron:
    """Fit networks that rank the rows of each of `groups`, and calibrate their mean to log-odds."""
    # A single network is sensitive to its initial weights, and to a few training links.
    networks = [
        fit_listwise_perceptron(features, labels, groups, NEGATIVE_SAMPLING_RATE, seed ^ index)
        for index in range(NETWORK_COUNT)
    ]
    ensemble = average_perceptrons([*networks, fit_logistic(features, labels)])
    # The calibration adds only features of the source, so it keeps the order of its targets.
    calibration = fit_logistic(
        np.column_stack([ensemble.score(features), features[:, SOURCE_FEATURE_COLUMNS]]), labels
    )
    slope = calibration.linear[0]
    linear = slope * ensemble.linear
    linear[SOURCE_FEATURE_COLUMNS] += calibration.linear[1:]
    sampling_correction = np.float32(np.log(NEGATIVE_SAMPLING_RATE))
    constant = slope * ensemble.constant + calibration.constant + sampling_correction
    return ensemble._replace(outer=slope * ensemble.outer, linear=linear, constant=constant)


def score_candidates(
    extractor: PairFeatureExtractor, ranker: Ranker, sources: IntArray
) -> Iterator[ScoredBatch]:
    """Score the candidates that `extractor` selects for `sources` with `ranker`, in batches."""
    for start in range(0, len(sources), SOURCE_BATCH_SIZE):
        batch_sources = sources[start : start + SOURCE_BATCH_SIZE]
        candidates = extractor.select_candidates(batch_sources)
        features = extractor.compute_features(batch_sources, candidates)
        is_repeated = is_repeated_pair(features)
        candidates.data = ranker.new.score(features)
        candidates.data[is_repeated] = ranker.repeated.score(features[is_repeated])
        yield ScoredBatch(batch_sources, candidates, is_repeated)


def select_possible_sources(node_count: int, pairs: pl.DataFrame) -> IntArray:
    """Return the nodes below `node_count` to predict targets for, given the days' `pairs`.

    These are all nodes, unless fewer than MIN_ACTIVATION_FRACTION of those that were first seen as
    a target later became a source. Then the data cover the posts of a fixed set of accounts, and
    only the past sources are returned.
    """
    first_times = np.full((2, node_count), np.inf)
    for times, column in zip(first_times, ("source", "target"), strict=True):
        np.minimum.at(times, pairs[column].to_numpy(), pairs["last"].to_numpy().astype(float))
    is_source = np.isfinite(first_times[0])
    was_target_first = first_times[1] < first_times[0]
    if is_source[was_target_first].sum() < MIN_ACTIVATION_FRACTION * was_target_first.sum():
        return np.flatnonzero(is_source)
    return np.arange(node_count)


def predict_top_targets(
    extractor: PairFeatureExtractor, ranker: Ranker, all_sources: IntArray, k: int
) -> pl.DataFrame:
    """Return the `k` new targets that `ranker` scores highest for each of `all_sources`.

    The columns are `source`, `target`, `rank` and `score`, which is a probability.
    """
    batch_columns = []
    for sources, log_odds, is_repeated in score_candidates(extractor, ranker, all_sources):
        new_log_odds = np.where(is_repeated, -np.inf, log_odds.data)
        top_entries = _select_top_entries(log_odds.indptr.astype(np.int64), new_log_odds, k)
        rows, ranks = np.nonzero(top_entries >= 0)
        entries = top_entries[rows, ranks]
        batch_columns.append(
            (sources[rows], log_odds.indices[entries], ranks + 1, log_odds.data[entries])
        )
    *columns, top_log_odds = map(np.concatenate, zip(*batch_columns, strict=True))
    table = pl.DataFrame(columns, ["source", "target", "rank"])
    return table.with_columns(score=expit(top_log_odds.astype(float)))


@kernel
def _select_top_entries(indptr: IntArray, scores: FloatArray, k: int) -> IntArray:
    """Return the indices of each row's `k` highest `scores` by insertion sort, padded with -1.

    Scores of -inf are skipped.
    """
    top_entries = np.full((len(indptr) - 1, k + 1), -1)
    for row in range(len(top_entries)):
        entry_count = 0
        for entry in range(indptr[row], indptr[row + 1]):
            if scores[entry] > -np.inf:
                position = entry_count
                while position and scores[top_entries[row, position - 1]] < scores[entry]:
                    top_entries[row, position] = top_entries[row, position - 1]
                    position -= 1
                top_entries[row, position] = entry
                entry_count = min(k, entry_count + 1)
    return top_entries[:, :k]
