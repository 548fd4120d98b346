"""Multinomial logistic regression by stochastic dual coordinate ascent (Shalev-Shwartz and Zhang 2013)."""

import numpy as np
from numpy.typing import NDArray

from discoframe_plugins.compiling import compiled


@compiled
def ascend(
    starts: NDArray[np.int64],
    columns: NDArray[np.int32],
    values: NDArray[np.float32],
    costs: NDArray[np.float64],
    order: NDArray[np.int64],
    weights: NDArray[np.float32],
    beliefs: NDArray[np.float64],
) -> float:
    """Visit the pairs in `order`, and return the duality gap that they showed.

    `weights` is always the sum, over pairs, of cost × row × (true label − belief). A step moves a pair's belief
    towards the model's own probabilities, as far as is sure to raise the dual objective.
    """
    size = weights.shape[1]
    scores, change, total = np.zeros(size, np.float32), np.zeros(size), 0.0
    for pair in order:
        row, row_values = columns[starts[pair] : starts[pair + 1]], values[starts[pair] : starts[pair + 1]]
        scores[:] = 0
        square = 0.0
        for place in range(len(row)):
            value, column = row_values[place], np.uint32(row[place])
            square += value * value
            for label in range(size):
                scores[label] += value * weights[column, label]
        highest, powers = scores.max(), 0.0
        for label in range(size):
            change[label] = np.exp(scores[label] - highest)
            powers += change[label]
        normaliser, gap, distance = np.log(powers) + highest, 0.0, 1e-20
        for label in range(size):
            belief = beliefs[pair, label]
            if belief > 0:
                gap += belief * (np.log(belief) - scores[label] + normaliser)
            change[label] = change[label] / powers - belief
            distance += change[label] ** 2
        total += costs[pair] * gap
        step = min(1.0, (max(gap, 0.0) + distance) / (distance * (2 + costs[pair] * square)))
        for label in range(size):
            beliefs[pair, label] += step * change[label]
            scores[label] = -costs[pair] * step * change[label]
        for place in range(len(row)):
            value, column = row_values[place], np.uint32(row[place])
            for label in range(size):
                weights[column, label] += value * scores[label]
    return total
