"""Finding the weights, and choosing their cost and scale on held-out pairs."""

from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from scipy import sparse

from discoframe_plugins.classifiers.calibration import fit_scale, softmax
from discoframe_plugins.classifiers.linear.columns import Floats, Rows
from discoframe_plugins.classifiers.linear.kernels import hinge, logistic
from discoframe_plugins.classifiers.linear.templates import Int64s

_GAP = 0.003
"""Training ends when the mean loss is about this close to the least."""
_MOST_PASSES = 30
_FEWEST_VISITS = 10_000
"""A small set is solved more closely, which takes no time."""
_KERNELS = {"logistic": logistic, "hinge": hinge}


@frozen(eq=False)
class Problem:
    rows: Rows
    labels: Int64s
    weights: NDArray[np.float64]
    shape: tuple[int, int]
    """The numbers of columns and of labels."""
    loss: str
    seed: int

    def solve(self, cost: float, pairs: Int64s) -> Floats:
        """The weights that minimise half their squared length plus `cost` times the loss of these pairs."""
        weights, duals = np.zeros(self.shape, np.float32), np.zeros((len(self.labels), self.shape[1]))
        costs, random = cost * self.weights, np.random.default_rng(self.seed)
        for done in range(1, _MOST_PASSES + 1):
            gap = _KERNELS[self.loss](self.rows, self.labels, costs, random.permutation(pairs), weights, duals)
            if gap < _GAP * costs[pairs].sum() and done * len(pairs) >= _FEWEST_VISITS:
                break
        return weights

    def tune(self, costs: Sequence[float], held: NDArray[np.bool_]) -> tuple[float, float]:
        """The cost, and the scale of the scores, under which the held-out labels are likeliest.

        The costs are tried in order, for as long as each is better than the last.
        """
        starts, columns, values = self.rows
        matrix = sparse.csr_matrix((values, columns, starts), shape=(len(held), self.shape[0]))[held]
        labels, best = self.labels[held], (np.inf, costs[0], 1.0)
        # With the same total cost, the other pairs give scores of the size that all pairs will give.
        share = self.weights[~held].sum() / self.weights.sum()
        for cost in costs:
            scores = (matrix @ self.solve(cost / share, np.flatnonzero(~held))).astype(np.float64)
            scale = fit_scale(scores, labels)
            likelihoods = softmax(scale * scores)[np.arange(len(labels)), labels]
            if (loss := -self.weights[held] @ np.log(likelihoods.clip(1e-300))) >= best[0]:
                break
            best = loss, cost, scale
        return best[1:]


def stacked(parts: Sequence[Rows]) -> Rows:
    starts, columns, values = zip(*parts, strict=True)
    return Rows(np.concatenate([[0], *map(np.diff, starts)]).cumsum(), np.concatenate(columns), np.concatenate(values))
