import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from discoframe_plugins.classifiers.linear.columns import Rows
from discoframe_plugins.classifiers.linear.fitting import Problem


@pytest.mark.parametrize("cost", [0.05, 0.2])
@pytest.mark.parametrize(("loss", "peer"), [("logistic", LogisticRegression), ("hinge", LinearSVC)])
def test_the_weights_are_those_that_scikit_learn_finds(loss, peer, cost):
    random = np.random.default_rng(0)
    dense = random.normal(size=(300, 40)) * (random.random((300, 40)) < 0.1)
    labels = (dense @ random.normal(size=(40, 3)) + random.gumbel(size=(300, 3))).argmax(axis=1)
    weights, matrix = random.uniform(0.2, 2, 300), sparse.csr_matrix(dense, dtype=np.float32)
    rows = Rows(matrix.indptr.astype(np.int64), matrix.indices, matrix.data)
    found = Problem(rows, labels, weights, (40, 3), loss, 0).solve(cost, np.arange(300))
    expected = peer(C=cost, fit_intercept=False, tol=1e-8).fit(dense, labels, weights).coef_.T
    assert found == pytest.approx(expected, abs=0.01)
