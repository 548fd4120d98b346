"""A fitted linear model: a weight for each column and label."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.calibration import softmax
from discoframe_plugins.classifiers.linear.columns import Columns, chunks, split
from discoframe_plugins.classifiers.linear.rows import Floats, products
from discoframe_plugins.classifiers.linear.templates import Templates
from discoframe_plugins.classifiers.ngrams import Int64s

_TELLING = 200
"""How many features of each label stand for the model as a whole."""
_BLOCK = 1 << 20
_STEPS = np.iinfo(np.int8).max


@frozen(eq=False)
class Weights:
    """A column's weights are held as bytes, which count steps of the column's own size."""

    columns: Columns
    steps: NDArray[np.int8]
    sizes: Floats
    vocabularies: Sequence[Sequence[str]]
    places: Sequence[int]
    """The position of each `Symbols` view among all views."""
    numbers: Sequence[tuple[str, int]]
    """The name and the view of each `Dense` column."""

    @classmethod
    def of(cls, columns: Columns, weights: Floats, views: Sequence[df.View]) -> Self:
        """`weights` is overwritten."""
        sizes = (np.maximum(weights.max(axis=1), -weights.min(axis=1)) / _STEPS).clip(1e-30)
        weights /= sizes[:, None]
        return cls(
            columns,
            np.rint(weights, out=weights).astype(np.int8),
            sizes,
            [list(view.vocabulary) for view in split(views)[0]],
            [place for place, view in enumerate(views) if isinstance(view, df.Symbols)],
            [
                (name, place)
                for place, view in enumerate(views)
                if isinstance(view, df.Dense)
                for name in view.names or [f"number {column}" for column in range(view.values.shape[1])]
            ],
        )

    def predict(self, views: Sequence[df.View]) -> NDArray[np.float64]:
        scores, done = np.empty((len(views[0]), labels := self.steps.shape[1])), 0
        for rows in map(self.columns.rows, chunks(views, np.arange(len(scores)))):
            scores[done : (done := done + len(rows.numbers))] = rows.scores(labels, self._terms)
        return softmax(scores)

    def explain(self, views: Sequence[df.View]) -> list[list[df.Evidence]]:
        """With the bias, a pair's evidence adds up to its scores."""
        starts, cells, values = self.columns.rows(views).cells()
        columns, terms = cells.tolist(), list(map(tuple, self._terms(cells, values).T.tolist()))
        return [
            list(map(self._evidence, columns[start : end - 1], terms[start : end - 1]))
            for start, end in pairwise(starts.tolist())
        ]

    def features(self) -> Iterator[df.Evidence]:
        steps, sizes = self.steps[:-1], self.sizes[:-1, None]
        blocks = np.array_split(steps, steps.size // _BLOCK + 1)
        best = np.concatenate([np.partition(block.astype(np.int32), -2)[:, -2:].astype(np.int8) for block in blocks])
        order = np.argsort(-np.diff(best * sizes)[:, 0], kind="stable")
        order = order[np.argsort(favoured := steps.argmax(axis=1)[order], kind="stable")]
        for columns in np.split(order, np.bincount(favoured).cumsum()):
            for column in columns[:_TELLING].tolist():
                yield self._evidence(column, steps[column] * sizes[column])

    def export(self) -> dict[str, Any]:
        names = ("steps", "sizes", "vocabularies", "places", "numbers")
        empty = {"empty": list(self.columns.templates.empty)}
        return self.columns.export() | {name: getattr(self, name) for name in names} | empty

    @classmethod
    def restore(cls, state: df.State, templates: Templates) -> Self:
        columns = Columns.restore(state, templates)
        return cls(columns, state["steps"], state["sizes"], state["vocabularies"], state["places"], state["numbers"])

    def _terms(self, columns: Int64s, values: Floats) -> Floats:
        return products(self.steps, columns, self.sizes.take(columns) * values)

    def _evidence(self, column: int, weights: tuple[float, ...] | Floats) -> df.Evidence:
        keys = self.columns.keys
        if column >= len(keys):
            name, place = self.numbers[column - len(keys)]
            return df.Evidence(name, weights, place)
        words, view = self.columns.templates.describe(int(keys[column]), self.vocabularies)
        return df.Evidence(words, weights, self.places[view])
