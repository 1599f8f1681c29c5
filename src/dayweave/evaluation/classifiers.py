"""Binary classifiers that scikit-learn fits, stored as plain arrays. All of them return log-odds.

Loading such a model file cannot execute code, and does not depend on the scikit-learn version.
"""

import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from dayweave.core.types import BoolArray, FloatArray, IntArray
from dayweave.kernels.jit import kernel

# The key suffixes in .npz files, in the order of the fields of Perceptron and RandomForest.
PERCEPTRON_KEYS = ("hidden", "thresholds", "outer", "linear", "constant")
FOREST_KEYS = ("roots", "features", "thresholds", "children")

ROW_BATCH_SIZE = 256  # rows that traverse a tree together


class Perceptron(NamedTuple):
    """One hidden layer of ReLUs plus a linear term. With no units, it is a logistic regression."""

    hidden: FloatArray  # (feature_count, unit_count) input weights
    thresholds: FloatArray  # (unit_count,) negated biases of the units
    outer: FloatArray  # (unit_count,) output weights
    linear: FloatArray  # (feature_count,) weights of the linear term
    constant: FloatArray  # (1,) intercept

    def score(self, features: FloatArray, min_score: float = -np.inf) -> FloatArray:
        """Return the log-odds of each row of `features`. `min_score` is only for RandomForest."""
        activations = features @ self.hidden
        # max(x + b, 0) = max(x, -b) + b. The last b is in `constant`, which saves one pass.
        np.maximum(activations, self.thresholds, out=activations)
        return activations @ self.outer + features @ self.linear + self.constant


class RandomForest(NamedTuple):
    """The nodes of all trees, concatenated."""

    roots: IntArray  # (tree_count,) node indices
    features: IntArray  # (node_count,) split feature, or -1 for a leaf
    thresholds: FloatArray  # (node_count,) split threshold, or a leaf's fraction of positives
    children: IntArray  # (node_count, 2) node indices

    def score(self, features: FloatArray, min_score: float = -np.inf) -> FloatArray:
        """Return the log-odds of each row of `features`.

        A row that cannot reach `min_score` is pruned early, and gets an arbitrary lower score.
        """
        min_probability = 1 / (1 + np.exp(-min_score)) - 1e-3
        probabilities = _predict_forest(*self, features, min_probability)
        return np.log((probabilities + 1e-4) / (1 - probabilities + 1e-4))


type Classifier = Perceptron | RandomForest


def fit_logistic(features: FloatArray, labels: BoolArray, sparse: bool = False) -> Perceptron:
    """Fit a logistic regression of `labels` on `features`, with an L1 penalty if `sparse`."""
    from sklearn.linear_model import LogisticRegression

    lasso_options = {"alpha": 1 / 0.15, "l1_ratio": 1, "solver": "newton-cd-gram"}
    estimator = LogisticRegression(max_iter=200, **(lasso_options if sparse else {}))
    means, scales = _fit_standardized(estimator, features, labels)
    no_units = np.zeros((len(means), 0)), np.zeros(0), np.zeros(0)
    network = Perceptron(*no_units, estimator.coef_[0], estimator.intercept_)
    return rescale_inputs(network, means, scales)


def fit_perceptron(
    features: FloatArray, labels: BoolArray, units: int, steps: int, penalty: float, seed: int
) -> Perceptron:
    """Fit a network with `units` hidden ReLUs that predicts `labels` from `features`.

    Training runs for about `steps` minibatches, within 3 to 150 epochs, with the L2 coefficient
    `penalty`. `seed` determines the initial weights and the minibatches.
    """
    from sklearn.neural_network import MLPClassifier

    batch_size = min(256, len(labels))
    epoch_count = int(np.clip(steps * batch_size // len(labels), 3, 150))
    estimator = MLPClassifier(
        [units],
        alpha=penalty,
        batch_size=batch_size,
        max_iter=epoch_count,
        n_iter_no_change=epoch_count,
        random_state=seed,
    )
    means, scales = _fit_standardized(estimator, features, labels)
    output_weights = estimator.coefs_[1][:, 0]
    biases = estimator.intercepts_[0].astype(float)
    constant = estimator.intercepts_[1] + biases @ output_weights
    network = Perceptron(estimator.coefs_[0], -biases, output_weights, 0 * scales, constant)
    return rescale_inputs(network, means, scales)


def average_perceptrons(networks: list[Perceptron]) -> Perceptron:
    """Return one Perceptron whose log-odds are the mean of those of `networks`."""
    hidden, thresholds, outer, linear, constant = zip(*networks, strict=True)
    return _build_perceptron(
        np.hstack(hidden),
        np.hstack(thresholds),
        np.hstack(outer) / len(networks),
        np.mean(linear, axis=0),
        np.mean(constant, axis=0),
    )


def compute_standardization(features: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Return the means of the columns of `features`, and their positive scales."""
    return features.mean(0, dtype=float), features.std(0, dtype=float) + 1e-3


def rescale_inputs(network: Perceptron, means: FloatArray, scales: FloatArray) -> Perceptron:
    """Return the Perceptron that scores x as `network` scores (x - `means`) / `scales`."""
    hidden = network.hidden / scales[:, None]
    linear = network.linear / scales
    shifts = means @ hidden
    constant = network.constant - shifts @ network.outer - means @ linear
    return _build_perceptron(hidden, network.thresholds + shifts, network.outer, linear, constant)


def _fit_standardized(
    estimator: Any, features: FloatArray, labels: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Fit `estimator` on standardized `features`, and return the columns' means and scales."""
    from sklearn.exceptions import ConvergenceWarning

    means, scales = compute_standardization(features)
    # The iteration limit acts as regularization, so reaching it is expected.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        estimator.fit(((features - means) / scales).astype(np.float32), labels)
    return means, scales


def _build_perceptron(*fields: Any) -> Perceptron:
    """Return a Perceptron with `fields` converted to float32 arrays."""
    return Perceptron(*(np.asarray(field, np.float32) for field in fields))


def fit_boosted_trees(
    features: FloatArray, labels: BoolArray, learning_rate: float, max_leaf_count: int, seed: int
) -> Any:
    """Fit 100 gradient-boosted trees that predict `labels` from `features`, using `seed`.

    Return scikit-learn's estimator, which `serialize_classifier` cannot store.
    """
    from sklearn.ensemble import HistGradientBoostingClassifier

    estimator = HistGradientBoostingClassifier(
        learning_rate=learning_rate,
        max_leaf_nodes=max_leaf_count,
        max_features=0.3,
        early_stopping=False,
        random_state=seed,
    )
    return estimator.fit(features, labels)


def fit_forest(features: FloatArray, labels: BoolArray, seed: int) -> RandomForest:
    """Fit a random forest of 40 trees that predicts `labels` from `features`, using `seed`."""
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(40, min_samples_leaf=5, max_samples=0.5, random_state=seed)
    trees = [estimator.tree_ for estimator in forest.fit(features, labels)]
    roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
    split_features = [np.maximum(tree.feature, -1) for tree in trees]
    thresholds = [np.where(tree.feature < 0, tree.value[:, 0, 1], tree.threshold) for tree in trees]
    children = [
        root + np.column_stack([tree.children_left, tree.children_right])
        for root, tree in zip(roots, trees, strict=True)
    ]
    return RandomForest(
        roots.astype(np.uint32),
        np.concatenate(split_features).astype(np.int32),
        np.concatenate(thresholds),
        np.vstack(children).astype(np.uint32),
    )


@kernel
def _predict_forest(
    roots: IntArray,
    split_features: IntArray,
    thresholds: FloatArray,
    children: IntArray,
    samples: FloatArray,
    min_probability: float,
) -> FloatArray:
    """Return the mean leaf value of each row of `samples`, pruning those below `min_probability`.

    A batch of rows descends each tree level by level, so consecutive steps are independent.
    """
    tree_count = len(roots)
    votes = np.zeros(len(samples))
    nodes = np.empty(ROW_BATCH_SIZE, np.uint32)
    for start in range(0, len(samples), ROW_BATCH_SIZE):
        # Rows that can still reach `min_probability`, and those of them not yet at a leaf.
        active_rows = np.arange(start, min(len(samples), start + ROW_BATCH_SIZE)).astype(np.uint32)
        active_count = len(active_rows)
        pending_rows = active_rows.copy()
        for tree in range(tree_count):
            for index in range(active_count):
                pending_rows[index] = active_rows[index]
                nodes[index] = roots[tree]
            pending_count = active_count
            while pending_count:
                next_pending_count: Any = np.uint32(0)
                for index in range(pending_count):
                    row = pending_rows[index]
                    node = nodes[index]
                    feature = split_features[node]
                    threshold = thresholds[node]
                    votes[row] += threshold * (feature < 0)  # branchless: only a leaf votes
                    side = np.uint32(samples[row, np.uint32(max(feature, 0))] > threshold)
                    child = children[node, side]
                    pending_rows[next_pending_count] = row
                    nodes[next_pending_count] = child
                    next_pending_count = np.uint32(next_pending_count + (feature >= 0))
                pending_count = next_pending_count

            min_votes = min_probability * tree_count - (tree_count - tree - 1)
            next_active_count = 0
            for index in range(active_count):
                active_rows[next_active_count] = active_rows[index]
                next_active_count += votes[active_rows[index]] >= min_votes
            active_count = next_active_count
    return votes / tree_count


def serialize_classifier(name: str, model: Classifier) -> dict[str, Any]:
    """Return the arrays of `model` for an .npz file, under keys that start with `name`."""
    keys = FOREST_KEYS if isinstance(model, RandomForest) else PERCEPTRON_KEYS
    return {f"{name}.{key}": values for key, values in zip(keys, model, strict=True)}


def deserialize_classifier(name: str, arrays: Mapping[str, Any]) -> Classifier:
    """Return the classifier that `serialize_classifier` stored in `arrays` under `name`."""
    if f"{name}.roots" in arrays:
        return RandomForest(*(arrays[f"{name}.{key}"] for key in FOREST_KEYS))
    return Perceptron(*(arrays[f"{name}.{key}"] for key in PERCEPTRON_KEYS))
