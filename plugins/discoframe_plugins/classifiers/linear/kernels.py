"""One pass of dual coordinate ascent, for each loss (Shalev-Shwartz and Zhang 2013; Hsieh et al. 2008).

A pair has a dual variable for each label, and `weights` is always the sum over pairs of cost × row × duals.
A pass visits the pairs in `order`, and returns the duality gap that they showed: about how far the objective
is from its least.
"""

import numpy as np
from numpy.typing import NDArray

from discoframe_plugins.classifiers.linear.columns import Floats, Rows
from discoframe_plugins.classifiers.ngrams import Int64s
from discoframe_plugins.compiling import compiled

Doubles = NDArray[np.float64]


@compiled
def logistic(rows: Rows, labels: Int64s, costs: Doubles, order: Int64s, weights: Floats, duals: Doubles) -> float:
    """A step moves the pair's belief, its true label less its duals, towards the model's probabilities.

    It goes as far as is sure to raise the dual objective.
    """
    size = weights.shape[1]
    scores, change, total = np.zeros(size, np.float32), np.zeros(size), 0.0
    for pair in order:
        square = _score(rows, pair, weights, scores)
        highest, powers = scores.max(), 0.0
        for label in range(size):
            change[label] = np.exp(scores[label] - highest)
            powers += change[label]
        normaliser, gap, distance = np.log(powers) + highest, 0.0, 1e-20
        for label in range(size):
            belief = (label == labels[pair]) - duals[pair, label]
            if belief > 0:
                gap += belief * (np.log(belief) - scores[label] + normaliser)
            change[label] = belief - change[label] / powers
            distance += change[label] ** 2
        total += costs[pair] * gap
        step = min(1.0, (max(gap, 0.0) + distance) / (distance * (2 + costs[pair] * square)))
        for label in range(size):
            duals[pair, label] += step * change[label]
            scores[label] = costs[pair] * step * change[label]
        _add(rows, pair, scores, weights)
    return total


@compiled
def hinge(rows: Rows, labels: Int64s, costs: Doubles, order: Int64s, weights: Floats, duals: Doubles) -> float:
    """The squared hinge loss of each label against the rest, whose best step has a closed form."""
    scores, total = np.zeros(weights.shape[1], np.float32), 0.0
    for pair in order:
        square = _score(rows, pair, weights, scores)
        for label in range(len(scores)):
            sign = 1.0 if label == labels[pair] else -1.0
            shortfall, old = 1 - sign * scores[label], sign * duals[pair, label]
            total += costs[pair] * (max(shortfall, 0.0) ** 2 - old * shortfall + old * old / 4)
            new = max(old + (shortfall - old / 2) / (costs[pair] * square + 0.5), 0.0)
            duals[pair, label] = sign * new
            scores[label] = costs[pair] * sign * (new - old)
        _add(rows, pair, scores, weights)
    return total


@compiled
def _score(rows: Rows, pair: int, weights: Floats, scores: Floats) -> float:
    """Fill in the pair's scores, and return the squared length of its row."""
    start, end = rows.starts[pair], rows.starts[pair + 1]
    columns, values = rows.columns[start:end], rows.values[start:end]
    scores[:] = 0
    square = 0.0
    for place in range(len(columns)):
        value, column = values[place], np.uint32(columns[place])
        square += value * value
        for label in range(len(scores)):
            scores[label] += value * weights[column, label]
    return square


@compiled
def _add(rows: Rows, pair: int, factors: Floats, weights: Floats) -> None:
    start, end = rows.starts[pair], rows.starts[pair + 1]
    columns, values = rows.columns[start:end], rows.values[start:end]
    for place in range(len(columns)):
        value, column = values[place], np.uint32(columns[place])
        for label in range(len(factors)):
            weights[column, label] += value * factors[label]
