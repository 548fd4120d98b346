"""A fitted linear model: a weight for each column and label."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.calibration import softmax
from discoframe_plugins.classifiers.linear.columns import Columns, Floats, Rows, chunks, split
from discoframe_plugins.classifiers.linear.templates import Templates

_TELLING = 200
"""How many features of each label stand for the model as a whole."""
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
        sizes = (np.abs(weights).max(axis=1) / _STEPS).clip(1e-30)
        return cls(
            columns,
            np.rint(weights / sizes[:, None]).astype(np.int8),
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
        scores = [np.empty((0, self.steps.shape[1]))]
        for rows in map(self.columns.rows, chunks(views)):
            scores.append(np.add.reduceat(self._terms(rows), rows.starts[:-1], dtype=np.float64))
        return softmax(np.concatenate(scores))

    def explain(self, views: Sequence[df.View]) -> list[list[df.Evidence]]:
        """With the bias, a pair's evidence adds up to its scores."""
        rows = self.columns.rows(views)
        columns, terms, starts = rows.columns.tolist(), self._terms(rows).tolist(), rows.starts.tolist()
        return [
            list(map(self._evidence, columns[start : end - 1], terms[start : end - 1]))
            for start, end in pairwise(starts)
        ]

    def features(self) -> Iterator[df.Evidence]:
        weights = (self.steps * self.sizes[:, None])[:-1]
        leads, favoured = np.diff(np.sort(weights)[:, -2:])[:, 0], weights.argmax(axis=1)
        order = np.argsort(-leads, kind="stable")
        for label in range(weights.shape[1]):
            for column in order[favoured[order] == label][:_TELLING].tolist():
                yield self._evidence(column, weights[column].tolist())

    def export(self) -> dict[str, Any]:
        names = ("steps", "sizes", "vocabularies", "places", "numbers")
        empty = {"empty": list(self.columns.templates.empty)}
        return self.columns.export() | {name: getattr(self, name) for name in names} | empty

    @classmethod
    def restore(cls, state: df.State, templates: Templates) -> Self:
        columns = Columns.restore(state, templates)
        return cls(columns, state["steps"], state["sizes"], state["vocabularies"], state["places"], state["numbers"])

    def _terms(self, rows: Rows) -> Floats:
        return self.steps.take(rows.columns, axis=0) * (self.sizes.take(rows.columns) * rows.values)[:, None]

    def _evidence(self, column: int, weights: Sequence[float]) -> df.Evidence:
        keys = self.columns.keys
        if column >= len(keys):
            name, place = self.numbers[column - len(keys)]
            return df.Evidence(name, tuple(weights), place)
        words, view = self.columns.templates.describe(int(keys[column]), self.vocabularies)
        return df.Evidence(words, tuple(weights), self.places[view])
