"""Finding the weights, and choosing their cost and scale on held-out pairs."""

from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray
from scipy import sparse

from discoframe_plugins.classifiers.calibration import fit_scale, softmax
from discoframe_plugins.classifiers.linear.columns import Floats, Rows
from discoframe_plugins.classifiers.linear.kernels import hinge, logistic
from discoframe_plugins.classifiers.ngrams import Int64s

_GAP = 0.003
"""Training ends when the mean loss is about this close to the least."""
_MOST_PASSES = 30
_FEWEST_VISITS = 10_000
"""A small set is solved more closely, which takes no time."""
_PSEUDO_PAIRS = 20
"""A feature's labels are judged as if so many more pairs had it, with the labels in their usual shares."""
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
    emphasis: float = 0.0
    symbolic: int = 0
    """The number of the first columns, to which `emphasis` applies."""

    def solve(self, cost: float, pairs: Int64s) -> Floats:
        """The weights that minimise half their squared length plus `cost` times the loss of these pairs."""
        if self.emphasis and self.symbolic:
            factors = self._factors(pairs)
            rows = self.rows._replace(values=self.rows.values * factors[self.rows.columns])
            return evolve(self, rows=rows, emphasis=0.0).solve(cost, pairs) * factors[:, None]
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

    def _factors(self, pairs: Int64s) -> Floats:
        """For each column, a power of how far the labels of those pairs that have it diverge from those of them all.

        Their mean square is 1 over the features' occurrences, so the same costs suit.
        """
        from scipy.special import rel_entr  # It is slow to import, and by default is not needed.

        starts, columns, values = self.rows
        labelled = np.zeros((len(self.labels), self.shape[1]), np.float32)
        labelled[pairs, self.labels[pairs]] = self.weights[pairs]
        present = sparse.csc_matrix((np.ones_like(values), columns, starts), shape=(self.shape[0], len(labelled)))
        counts, usual = (present @ labelled)[: self.symbolic], labelled.sum(axis=0) / labelled.sum()
        totals = counts.sum(axis=1)
        shares = (counts + _PSEUDO_PAIRS * usual) / (totals[:, None] + _PSEUDO_PAIRS)
        powers = rel_entr(shares, usual).sum(axis=1).clip(1e-9) ** self.emphasis
        factors = np.ones(self.shape[0], np.float32)
        if totals.any():
            factors[: self.symbolic] = powers / np.sqrt(np.average(powers**2, weights=totals))
        return factors


def stacked(parts: Sequence[Rows]) -> Rows:
    starts, columns, values = zip(*parts, strict=True)
    return Rows(np.concatenate([[0], *map(np.diff, starts)]).cumsum(), np.concatenate(columns), np.concatenate(values))
