"""Finding the weights, and choosing their cost and scale on held-out pairs."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from scipy import sparse

from discoframe_plugins.classifiers.calibration import fit_scale, softmax
from discoframe_plugins.classifiers.linear.columns import Floats, Rows
from discoframe_plugins.classifiers.linear.kernels import ascend
from discoframe_plugins.classifiers.linear.templates import Int64s

_GAP = 0.003
"""Training ends when the mean loss is about this close to the least."""
_MOST_PASSES = 30


@frozen(eq=False)
class Problem:
    rows: Rows
    labels: Int64s
    weights: NDArray[np.float64]
    shape: tuple[int, int]
    """The numbers of columns and of labels."""
    seed: int

    def solve(self, cost: float, pairs: Int64s) -> Floats:
        """The weights that minimise half their squared length plus `cost` times the log loss of these pairs."""
        weights, beliefs = np.zeros(self.shape, np.float32), np.eye(self.shape[1])[self.labels]
        costs, random = cost * self.weights, np.random.default_rng(self.seed)
        for _ in range(_MOST_PASSES):
            if ascend(*self.rows, costs, random.permutation(pairs), weights, beliefs) < _GAP * costs[pairs].sum():
                break
        return weights

    def tune(self, costs: Sequence[float], held: NDArray[np.bool_]) -> tuple[float, float]:
        """The cost, and the scale of the scores, under which the held-out labels are likeliest.

        The costs are tried in order, for as long as each is better than the last.
        """
        starts, columns, values = self.rows
        matrix = sparse.csr_matrix((values, columns, starts), shape=(len(held), self.shape[0]))[held]
        labels, best = self.labels[held], (np.inf, costs[0], 1.0)
        for cost in costs:
            scores = (matrix @ self.solve(cost, np.flatnonzero(~held))).astype(np.float64)
            scale = fit_scale(scores, labels)
            likelihoods = softmax(scale * scores)[np.arange(len(labels)), labels]
            if (loss := -self.weights[held] @ np.log(likelihoods.clip(1e-300))) >= best[0]:
                break
            best = loss, cost, scale
        return best[1:]


def stacked(parts: Sequence[Rows]) -> Rows:
    starts, columns, values = zip(*parts, strict=True)
    return Rows(np.concatenate([[0], *map(np.diff, starts)]).cumsum(), np.concatenate(columns), np.concatenate(values))
