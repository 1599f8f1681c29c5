import numpy as np
from scipy.special import softmax

from dayweave.evaluation.classifiers import Perceptron
from dayweave.evaluation.listwise import (
    LOSS_EXPONENT,
    REFERENCE_PROBABILITY,
    compute_gradients,
    fit_listwise_perceptron,
)


def test_gradients_match_finite_differences():
    rng = np.random.default_rng(0)
    network = Perceptron(*(rng.normal(size=shape) for shape in ((3, 4), 4, 4, 3, 1)))
    features = rng.normal(size=(12, 3))
    labels = np.isin(np.arange(12), [0, 6, 7])

    def compute_loss():
        scores = network.score(features) + np.where(labels, 0, np.log(10))
        probabilities = np.concatenate([softmax(scores[:5]), softmax(scores[5:])])[labels]
        return -np.sum((probabilities / REFERENCE_PROBABILITY) ** LOSS_EXPONENT) / LOSS_EXPONENT

    gradients = compute_gradients(network, features, labels, np.array([0, 5, 12]), 0.1)
    loss = compute_loss()
    for weights, gradient in zip(network, gradients, strict=True):
        for index in np.ndindex(weights.shape):
            weights[index] += 1e-7
            np.testing.assert_allclose(gradient[index], (compute_loss() - loss) / 1e-7, atol=1e-4)
            weights[index] -= 1e-7


def test_fit_learns_a_nonlinear_order_from_unscaled_features():
    rng = np.random.default_rng(0)
    features = rng.normal(500, 20, size=(400, 10, 2))
    best_rows = abs(features[:, :, 0] - 500).argmax(axis=1)
    labels = np.arange(10) == best_rows[:, None]
    groups = np.repeat(np.arange(300), 10)
    network = fit_listwise_perceptron(
        features[:300].reshape(-1, 2), labels[:300].ravel(), groups, negative_rate=1, seed=0
    )
    assert (network.score(features[300:]).argmax(axis=1) == best_rows[300:]).mean() > 0.9
