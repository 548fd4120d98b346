"""Finding the weights, and choosing their cost and scale on held-out pairs."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from discoframe_plugins.classifiers.calibration import fit_scale, softmax
from discoframe_plugins.classifiers.linear.kernels import hinge, logistic, padded
from discoframe_plugins.classifiers.linear.rows import Floats, Rows, products
from discoframe_plugins.classifiers.ngrams import Int64s

_GAP = 0.003
"""Training ends when the mean loss is about this close to the least."""
_MOST_PASSES = 30
_FEWEST_VISITS = 10_000
"""A small set is solved more closely, which takes no time."""
_PSEUDO_PAIRS = 20
"""A feature's labels are judged as if so many more pairs had it, with the labels in their usual shares."""
_PAIRS_AT_ONCE = 4096
_KERNELS = {"logistic": logistic, "hinge": hinge}


@frozen(eq=False)
class Problem:
    rows: Rows
    labels: Int64s
    weights: NDArray[np.float64]
    size: int
    """The number of labels."""
    loss: str
    seed: int
    emphasis: float = 0.0

    def solve(self, cost: float, pairs: Int64s, factors: Floats | None = None) -> Floats:
        """The weights that minimise half their squared length plus `cost` times the loss of these pairs."""
        factors = self._factors(pairs) if factors is None else factors
        weights = np.zeros((len(factors), padded(self.size)), np.float32)
        duals = np.zeros((len(self.labels), self.size))
        costs, random, kernel = cost * self.weights, np.random.default_rng(self.seed), _KERNELS[self.loss]
        for done in range(1, _MOST_PASSES + 1):
            gap = kernel(self.rows, factors, self.labels, costs, random.permutation(pairs), weights, duals)
            if gap < _GAP * costs[pairs].sum() and done * len(pairs) >= _FEWEST_VISITS:
                break
        weights *= factors[:, None]
        return np.ascontiguousarray(weights[:, : self.size])

    def tune(self, costs: Sequence[float], held: NDArray[np.bool_]) -> tuple[float, float]:
        """The cost, and the scale of the scores, under which the held-out labels are likeliest.

        The costs are tried in order, for as long as each is better than the last.
        """
        rows, others = self.rows.take(np.flatnonzero(held)), np.flatnonzero(~held)
        factors = self._factors(others)
        labels, best = self.labels[held], (np.inf, costs[0], 1.0)
        # With the same total cost, the other pairs give scores of the size that all pairs will give.
        share = self.weights[~held].sum() / self.weights.sum()
        for cost in costs:
            scores = rows.scores(self.size, partial(products, self.solve(cost / share, others, factors)))
            scale = fit_scale(scores, labels)
            likelihoods = softmax(scale * scores)[np.arange(len(labels)), labels]
            if (loss := -self.weights[held] @ np.log(likelihoods.clip(1e-300))) >= best[0]:
                break
            best = loss, cost, scale
        return best[1:]

    def _factors(self, pairs: Int64s) -> Floats:
        """For each symbolic column, a power of how far the labels of the pairs that have it diverge from the usual.

        Their mean square is 1 over the features' occurrences, so the same costs suit.
        """
        symbolic = len(self.rows.groups)
        factors = np.ones(symbolic + self.rows.numbers.shape[1], np.float32)
        if not (self.emphasis and symbolic):
            return factors
        counts, weights = np.zeros(symbolic * self.size, np.float32), self.weights.astype(np.float32)
        for start in range(0, len(pairs), _PAIRS_AT_ONCE):
            rows = self.rows.take(own := pairs[start : start + _PAIRS_AT_ONCE])
            sizes = np.diff(rows.starts)
            places = rows.columns * np.int64(self.size) + self.labels[own].repeat(sizes)
            np.add.at(counts, places, weights[own].repeat(sizes))
        usual = np.bincount(self.labels[pairs], weights[pairs], self.size) / weights[pairs].sum(dtype=np.float64)
        totals = counts.reshape(symbolic, -1).sum(axis=1)
        powers = _divergences(counts, totals, usual).clip(1e-9) ** self.emphasis
        if totals.any():
            factors[:symbolic] = powers / np.sqrt(np.average(powers**2, weights=totals))
        return factors


def _divergences(counts: Floats, totals: Floats, usual: NDArray[np.float64]) -> NDArray[np.float64]:
    """For each column, the Kullback-Leibler divergence of its labels' smoothed shares from the usual ones.

    The labels that it never has all fall short of their usual shares by one ratio, so they are summed as one.
    """
    columns, labels = np.divmod(cells := np.flatnonzero(counts), len(usual))
    shortfalls = _PSEUDO_PAIRS / (totals.astype(np.float64) + _PSEUDO_PAIRS)
    shares = (counts[cells] / _PSEUDO_PAIRS + usual[labels]) * shortfalls[columns]
    met = np.bincount(columns, shares * np.log(shares / usual[labels]), len(totals))
    unmet = 1 - np.bincount(columns, usual[labels], len(totals))
    return np.asarray(met + unmet * shortfalls * np.log(shortfalls))
