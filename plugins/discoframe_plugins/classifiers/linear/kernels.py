"""One pass of dual coordinate ascent, for each loss (Shalev-Shwartz and Zhang 2013; Hsieh et al. 2008).

A pair has a dual variable for each label, and `weights` is always the sum over pairs of cost × row × duals.
Each column of `rows` counts times its `factors`. A pass visits the pairs in `order`, and returns the duality gap that
they showed: about how far the objective is from its least.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from discoframe_plugins.classifiers.linear.rows import Floats, Rows
from discoframe_plugins.classifiers.ngrams import Int64s
from discoframe_plugins.compiling import compiled

Doubles = NDArray[np.float64]
Columns = NDArray[np.uint32]


def padded(labels: int) -> int:
    """The width of `weights`, whose rows are filled up with zeros to whole vectors of four or eight."""
    return 4 if labels <= 4 else labels + -labels % 8


@compiled
def logistic(
    rows: Rows, factors: Floats, labels: Int64s, costs: Doubles, order: Int64s, weights: Floats, duals: Doubles
) -> float:
    """A step moves the pair's belief, its true label less its duals, towards the model's probabilities.

    It goes as far as is sure to raise the dual objective.
    """
    size = duals.shape[1]
    scores, change, total = np.zeros(weights.shape[1], np.float32), np.zeros(size), 0.0
    columns, values = np.empty(len(factors), np.uint32), np.empty(len(factors), np.float32)
    for pair in order:
        cells, square = _score(rows, pair, factors, weights, scores, columns, values)
        highest, powers = scores[0], 0.0
        for label in range(size):
            highest = max(highest, scores[label])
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
        _add(cells, columns, values, scores, weights)
    return total


@compiled
def hinge(
    rows: Rows, factors: Floats, labels: Int64s, costs: Doubles, order: Int64s, weights: Floats, duals: Doubles
) -> float:
    """The squared hinge loss of each label against the rest, whose best step has a closed form."""
    scores, total = np.zeros(weights.shape[1], np.float32), 0.0
    columns, values = np.empty(len(factors), np.uint32), np.empty(len(factors), np.float32)
    for pair in order:
        cells, square = _score(rows, pair, factors, weights, scores, columns, values)
        for label in range(duals.shape[1]):
            sign = 1.0 if label == labels[pair] else -1.0
            shortfall, old = 1 - sign * scores[label], sign * duals[pair, label]
            total += costs[pair] * (max(shortfall, 0.0) ** 2 - old * shortfall + old * old / 4)
            new = max(old + (shortfall - old / 2) / (costs[pair] * square + 0.5), 0.0)
            duals[pair, label] = sign * new
            scores[label] = costs[pair] * sign * (new - old)
        _add(cells, columns, values, scores, weights)
    return total


@compiled
def _score(
    rows: Rows, pair: int, factors: Floats, weights: Floats, scores: Floats, columns: Columns, values: Floats
) -> tuple[int, float]:
    """Fill in the last three with the pair's scores and cells. Return the number of cells and their squared length."""
    start, size = rows.starts[pair], rows.starts[pair + 1] - rows.starts[pair]
    row, cells, width, square = np.uint64(pair), size + rows.numbers.shape[1], len(scores), 0.0
    scores[:] = 0
    for place in range(cells):
        if place < size:
            column = np.uint32(rows.columns[np.uint64(start + place)])
            value = rows.values[row, rows.groups[column]] * factors[column]
        else:
            column, value = np.uint32(len(rows.groups) + place - size), rows.numbers[row, np.uint64(place - size)]
        columns[place], values[place] = column, value
        square += value * value
        if width == 4:
            _add_four(scores, 0, weights, 4 * np.int64(column), value)
        else:
            for block in range(width >> 3):
                _add_eight(scores, 8 * block, weights, width * np.int64(column) + 8 * block, value)
    return cells, square


@compiled
def _add(cells: int, columns: Columns, values: Floats, changes: Floats, weights: Floats) -> None:
    width = len(changes)
    for place in range(cells):
        value, start = values[place], np.int64(columns[place]) * width
        if width == 4:
            _add_four(weights, start, changes, 0, value)
        else:
            for block in range(width >> 3):
                _add_eight(weights, start + 8 * block, changes, 8 * block, value)


def _adding(lanes: int) -> Any:
    """The instruction `target.flat[at : at + lanes] += factor * source.flat[start : start + lanes]`, on float32.

    The compiler uses vectors for long loops only, and would add a dozen labels one by one.
    """
    vector = ir.VectorType(ir.FloatType(), lanes)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def pointer(number: int) -> Any:
            array = context.make_array(signature.args[number])(context, builder, arguments[number])
            return builder.bitcast(builder.gep(array.data, [arguments[number + 1]]), vector.as_pointer())

        factors = ir.Constant(vector, None)
        for lane in range(lanes):
            factors = builder.insert_element(factors, arguments[4], ir.IntType(32)(lane))
        terms = builder.fmul(factors, builder.load(pointer(2), align=4))
        builder.store(builder.fadd(builder.load(pointer(0), align=4), terms), pointer(0), align=4)

    def add(_: Any, target: Any, at: Any, source: Any, start: Any, factor: Any) -> Any:
        fitting = all(each.dtype == types.float32 and each.layout == "C" for each in (target, source))
        return (types.void(target, types.intp, source, types.intp, types.float32), generate) if fitting else None

    return intrinsic(add)


_add_four, _add_eight = _adding(4), _adding(8)
