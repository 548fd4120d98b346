import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from discoframe_plugins.classifiers.linear.fitting import Problem
from discoframe_plugins.classifiers.linear.rows import Rows


@pytest.mark.parametrize("cost", [0.05, 0.2])
@pytest.mark.parametrize(("loss", "peer"), [("logistic", LogisticRegression), ("hinge", LinearSVC)])
def test_the_weights_are_those_that_scikit_learn_finds(loss, peer, cost):
    random = np.random.default_rng(0)
    present, groups = random.random((300, 36)) < 0.1, np.arange(36, dtype=np.uint8) % 5
    values, numbers = random.normal(size=(300, 5)).astype("f"), random.normal(size=(300, 4)).astype("f") / 3
    dense = np.hstack([present * values[:, groups], numbers]).astype(float)
    labels = (dense @ random.normal(size=(40, 3)) + random.gumbel(size=(300, 3))).argmax(axis=1)
    weights, starts = random.uniform(0.2, 2, 300), np.cumsum([0, *present.sum(axis=1)])
    rows = Rows(starts, present.nonzero()[1].astype(np.int32), values, numbers, groups)
    found = Problem(rows, labels, weights, 3, loss, 0).solve(cost, np.arange(300))
    expected = peer(C=cost, fit_intercept=False, tol=1e-8).fit(dense, labels, weights).coef_.T
    assert found == pytest.approx(expected, abs=0.01)


def test_emphasis_is_a_power_of_each_features_divergence():
    random = np.random.default_rng(0)
    present, labels, weights = random.random((60, 12)) < 0.1, random.integers(4, size=60), random.uniform(0.5, 2, 60)
    starts, ones = np.cumsum([0, *present.sum(axis=1)]), np.ones((60, 1), "f")
    rows = Rows(starts, present.nonzero()[1].astype(np.int32), ones, ones, np.zeros(12, np.uint8))
    labelled = np.eye(5)[labels] * weights[:, None]
    counts, usual = present.T @ labelled, labelled.sum(axis=0) / weights.sum()
    powers = entropy(counts + 20 * usual, usual, axis=1).clip(1e-9) ** 0.5
    expected = powers / np.sqrt(np.average(powers**2, weights=counts.sum(axis=1)))
    found = Problem(rows, labels, weights, 5, "hinge", 0, 0.5)._factors(np.arange(60))
    assert found == pytest.approx([*expected, 1], rel=1e-4)
