"""Train a Perceptron to rank the rows of each group, with a softmax loss.

Unlike a classifier, it spends no capacity on how many positives a group has. The loss is the
generalized cross-entropy (Zhang and Sabuncu 2018), which gives less weight to positives that
cannot be ranked near the top.
"""

import numpy as np

from dayweave.core.types import BoolArray, FloatArray, IntArray
from dayweave.evaluation.classifiers import Perceptron, compute_standardization, rescale_inputs

UNIT_COUNT = 24
STEP_COUNT = 1000
GROUPS_PER_STEP = 32
LEARNING_RATE = 0.01  # of Adam, decreasing linearly to 0
PRIOR_PRECISION = 8.0  # the L2 coefficient, against the loss summed over all positives
# A positive of probability p has the loss -(p / REFERENCE_PROBABILITY) ** q / q, with this q.
LOSS_EXPONENT = 0.2
REFERENCE_PROBABILITY = 0.01


def fit_listwise_perceptron(
    features: FloatArray, labels: BoolArray, groups: IntArray, negative_rate: float, seed: int
) -> Perceptron:
    """Fit scores that rank the rows of `features` with true `labels` first within their group.

    `groups` is sorted, and the negative rows are a random fraction `negative_rate` of all. Scores
    are comparable only within a group. `seed` determines the initial weights and the minibatches.
    """
    has_positive = np.isin(groups, groups[labels])
    features, labels = features[has_positive], labels[has_positive]
    _, starts, lengths = np.unique(groups[has_positive], return_index=True, return_counts=True)
    means, scales = compute_standardization(features)
    features = ((features - means) / scales).astype(np.float32)

    rng = np.random.default_rng(seed)
    feature_count = features.shape[1]
    network = Perceptron(
        hidden=0.1 * rng.standard_normal((feature_count, UNIT_COUNT), np.float32),
        thresholds=np.zeros(UNIT_COUNT, np.float32),
        outer=0.1 * rng.standard_normal(UNIT_COUNT, np.float32),
        linear=np.zeros(feature_count, np.float32),
        constant=np.zeros(1, np.float32),
    )
    first_moments = [np.zeros(weights.shape) for weights in network]
    second_moments = [np.zeros(weights.shape) for weights in network]
    penalty = PRIOR_PRECISION * GROUPS_PER_STEP / len(starts)
    for step in range(STEP_COUNT):
        batch = rng.integers(len(starts), size=GROUPS_PER_STEP)
        indptr = np.append(0, np.cumsum(lengths[batch]))
        rows = np.arange(indptr[-1]) + np.repeat(starts[batch] - indptr[:-1], lengths[batch])
        gradients = compute_gradients(network, features[rows], labels[rows], indptr, negative_rate)
        learning_rate = LEARNING_RATE * (1 - step / STEP_COUNT)
        for weights, gradient, first_moment, second_moment in zip(
            network, gradients, first_moments, second_moments, strict=True
        ):
            gradient += penalty * weights
            first_moment += 0.1 * (gradient - first_moment)
            second_moment += 0.01 * (gradient**2 - second_moment)
            weights -= learning_rate * first_moment / (np.sqrt(second_moment) + 1e-4)
    return rescale_inputs(network, means, scales)


def compute_gradients(
    network: Perceptron,
    features: FloatArray,
    labels: BoolArray,
    indptr: IntArray,
    negative_rate: float,
) -> Perceptron:
    """Return the gradient of the summed loss for each field of `network`.

    Group g has the rows `indptr[g]:indptr[g + 1]` of `features` and `labels`. In its softmax, a
    negative row counts 1 / `negative_rate` times.
    """

    def reduce_groups(function: np.ufunc, values: FloatArray) -> FloatArray:
        return np.repeat(function.reduceat(values, indptr[:-1]), np.diff(indptr))

    activations = np.maximum(features @ network.hidden, network.thresholds)
    scores = activations @ network.outer + features @ network.linear
    scores[labels] += np.log(negative_rate)
    odds = np.exp(scores - reduce_groups(np.maximum, scores))
    probabilities = odds / reduce_groups(np.add, odds)
    positive_weights = labels * (probabilities / REFERENCE_PROBABILITY) ** LOSS_EXPONENT
    score_gradients = probabilities * reduce_groups(np.add, positive_weights) - positive_weights
    unit_gradients = np.outer(score_gradients, network.outer)
    input_gradients = unit_gradients * (activations > network.thresholds)
    return Perceptron(
        hidden=features.T @ input_gradients,
        thresholds=(unit_gradients - input_gradients).sum(axis=0),
        outer=score_gradients @ activations,
        linear=score_gradients @ features,
        constant=np.zeros(1),
    )
