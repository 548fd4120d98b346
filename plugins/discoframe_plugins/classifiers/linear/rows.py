"""The features of many pairs, in four bytes for each."""

from collections.abc import Callable, Iterable
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from discoframe_plugins.classifiers.ngrams import Int64s

Floats = NDArray[np.float32]

_TERMS_AT_ONCE = 1 << 18


class Rows(NamedTuple):
    """Pair `i` has the symbolic columns from `starts[i]` to `starts[i + 1]`, and then a number in every other."""

    starts: Int64s
    columns: NDArray[np.int32]
    values: Floats
    """For each pair and group, the value that the pair has in each of its columns of that group."""
    numbers: Floats
    """The last of them is the bias."""
    groups: NDArray[np.uint8]
    """The group of each symbolic column."""

    @classmethod
    def stacked(cls, parts: Iterable[Self]) -> Self:
        """No part is kept, and a `bytearray` grows in place, so nothing is ever in memory twice."""
        sizes, columns, values, numbers = [np.zeros(1, np.int64)], bytearray(), bytearray(), bytearray()
        for part in parts:
            sizes.append(np.diff(part.starts))
            columns += part.columns.data
            values += part.values.data
            numbers += part.numbers.data
        starts = np.concatenate(sizes).cumsum()
        tables = (np.frombuffer(each, np.float32).reshape(len(starts) - 1, -1) for each in (values, numbers))
        return cls(starts, np.frombuffer(columns, np.int32), next(tables), next(tables), part.groups)

    def take(self, pairs: Int64s) -> Self:
        sizes = self.starts[pairs + 1] - self.starts[pairs]
        starts = np.concatenate(([0], sizes.cumsum()))
        places = (self.starts[pairs] - starts[:-1]).repeat(sizes) + np.arange(starts[-1])
        return type(self)(starts, self.columns[places], self.values[pairs], self.numbers[pairs], self.groups)

    def cells(self) -> tuple[Int64s, Int64s, Floats]:
        """The same rows with the numbers among their columns: their starts, and each cell's column and value."""
        (pairs, width), sizes = self.numbers.shape, self.starts[1:] - self.starts[:-1]
        rows, starts = np.arange(pairs), self.starts + np.arange(0, (pairs + 1) * width, width)
        columns, values = np.empty(starts[-1], np.int64), np.empty(starts[-1], np.float32)
        places = (rows * width).repeat(sizes) + np.arange(len(self.columns))
        columns[places] = self.columns
        values[places] = self.values.take((rows * self.values.shape[1]).repeat(sizes) + self.groups.take(self.columns))
        places = starts[1:, None] + np.arange(-width, 0)
        columns[places], values[places] = len(self.groups) + np.arange(width), self.numbers
        return starts, columns, values

    def scores(self, labels: int, terms: Callable[[Int64s, Floats], Floats]) -> NDArray[np.float64]:
        """For each pair and label, the sum of its cells' `terms`. It is the same whatever other pairs there are."""
        starts, columns, values = self.cells()
        scores = np.empty((labels, len(self.numbers)))
        step = max(1, _TERMS_AT_ONCE * len(self.numbers) // (labels * len(columns)))
        for first, last in pairwise([*range(0, len(self.numbers), step), len(self.numbers)]):
            own = slice(starts[first], starts[last])
            found = terms(columns[own], values[own])
            scores[:, first:last] = np.add.reduceat(found, starts[first:last] - own.start, 1, np.float64)
        return scores.T


def products(weights: NDArray[np.number], columns: Int64s, values: Floats) -> Floats:
    """A row for each label, since NumPy is quickest along the last axis."""
    return np.asarray(np.multiply(weights.take(columns, axis=0).T, values, order="C"))
