"""The model that scores a pair at a moment, by contrasting events with sampled non-events.

One classifier estimates the density ratio of events to random negatives, which have an event's
source and time and a uniform target. Another does so for historical negatives, which are uniform
over the pairs seen before that time. The score is the log-ratio to a mixture of the two.
"""

from typing import Any, NamedTuple

import numpy as np

from dayweave.analyses.links.event_features import (
    EventFeatureExtractor,
    encode_pairs,
    is_repeated_query,
)
from dayweave.analyses.links.history import Events, choose_time_scales, find_first_occurrences
from dayweave.core.errors import UserError
from dayweave.core.types import FloatArray
from dayweave.evaluation.classifiers import Perceptron, fit_boosted_trees, fit_perceptron

MIN_TRAINING_EVENTS = 30
MAX_TRAINING_EVENTS = 40_000
RANDOM_NEGATIVES_PER_EVENT = 3
HISTORICAL_FRACTION = 0.03  # the weight of historical negatives in the mixture
NETWORK_COUNT = 2
QUERY_BATCH_SIZE = 20_000


class DensityRatio(NamedTuple):
    """The mean log-odds of `trees` and `networks`, corrected for the class ratio by `offset`."""

    trees: Any  # scikit-learn's HistGradientBoostingClassifier
    networks: list[Perceptron]
    offset: float

    def score(self, features: FloatArray) -> FloatArray:
        """Return the log-ratio of each row of `features`."""
        # In float32, a row's rounding errors would depend on its position in the batch.
        features = features.astype(float)
        log_odds = [network.score(features) for network in self.networks]
        return np.mean([self.trees.decision_function(features), *log_odds], axis=0) + self.offset


class FutureLinkModel(NamedTuple):
    scales: FloatArray
    random: DensityRatio
    historical: DensityRatio | None  # for repeated pairs; None if too few events repeat a pair


def fit_future_link_model(node_count: int, events: Events, seed: int) -> FutureLinkModel:
    """Fit a model on `events`, which is sorted by time and has nodes below `node_count`.

    `seed` determines the samples and the classifiers. Raise UserError if `events` are too few.
    """
    # The events at the first time have no history to be predicted from.
    eligible_rows = np.flatnonzero(events.times > events.times.min(initial=np.inf))
    if len(eligible_rows) < MIN_TRAINING_EVENTS:
        raise UserError(
            f"training needs {MIN_TRAINING_EVENTS} events that are later than the first and not "
            f"later than train_until, but events has {len(eligible_rows)}"
        )
    rng = np.random.default_rng(seed)
    latest_rows = eligible_rows[-max(MAX_TRAINING_EVENTS, len(eligible_rows) // 2) :]
    positives = events.select(np.sort(rng.permutation(latest_rows)[:MAX_TRAINING_EVENTS]))
    scales = choose_time_scales(events)
    compute_features = EventFeatureExtractor(node_count, events, scales).compute_features

    positive_features = compute_features(positives)
    random_features = [
        compute_features(_sample_random_negatives(events, positives, rng))
        for _ in range(RANDOM_NEGATIVES_PER_EVENT)
    ]
    random = _fit_density_ratio(positive_features, random_features, seed)
    repeated_features = positive_features[is_repeated_query(positive_features)]
    if len(repeated_features) < MIN_TRAINING_EVENTS:
        return FutureLinkModel(scales, random, None)
    historical_features = [compute_features(_sample_historical_negatives(events, positives, rng))]
    historical = _fit_density_ratio(repeated_features, historical_features, seed)
    return FutureLinkModel(scales, random, historical)


def score_queries(
    model: FutureLinkModel, node_count: int, events: Events, queries: Events
) -> FloatArray:
    """Return the log-odds that `model` gives each of `queries`, from the `events` before it.

    `events` is sorted by time and not empty. All nodes are below `node_count`.
    """
    extractor = EventFeatureExtractor(node_count, events, model.scales)
    log_odds = np.empty(len(queries.times))
    for start in range(0, len(log_odds), QUERY_BATCH_SIZE):
        batch = slice(start, start + QUERY_BATCH_SIZE)
        features = extractor.compute_features(queries.select(batch))
        # The log-density of the negatives, relative to that of the events.
        log_densities = np.log1p(-HISTORICAL_FRACTION) - model.random.score(features)
        is_repeated = is_repeated_query(features)
        if model.historical is not None and is_repeated.any():
            historical = np.log(HISTORICAL_FRACTION) - model.historical.score(features[is_repeated])
            log_densities[is_repeated] = np.logaddexp(log_densities[is_repeated], historical)
        log_odds[batch] = -log_densities
    return log_odds


def _sample_random_negatives(events: Events, positives: Events, rng: np.random.Generator) -> Events:
    """Return `positives` with targets drawn uniformly from the distinct targets of `events`."""
    return positives._replace(targets=rng.choice(np.unique(events.targets), len(positives.times)))


def _sample_historical_negatives(
    events: Events, positives: Events, rng: np.random.Generator
) -> Events:
    """Return `positives` with pairs drawn uniformly from the distinct earlier pairs of `events`."""
    pairs = events.select(find_first_occurrences(encode_pairs(events.sources, events.targets)))
    earlier_pair_counts = np.searchsorted(pairs.times, positives.times)
    return pairs.select(rng.integers(earlier_pair_counts))._replace(times=positives.times)


def _fit_density_ratio(
    positives: FloatArray, negative_sets: list[FloatArray], seed: int
) -> DensityRatio:
    """Fit the feature rows `positives` against `negative_sets`, each with a row per event."""
    features = np.vstack([positives, *negative_sets])
    labels = np.arange(len(features)) < len(positives)
    trees = fit_boosted_trees(features, labels, learning_rate=0.08, max_leaf_count=24, seed=seed)
    step_count = 1000 * (1 + len(negative_sets))
    networks = [
        fit_perceptron(features, labels, 128, step_count, penalty=0.02, seed=seed ^ network_index)
        for network_index in range(NETWORK_COUNT)
    ]
    return DensityRatio(trees, networks, np.log(len(negative_sets)))
