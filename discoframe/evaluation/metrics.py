"""Predictions set against gold labels, and the metrics on their confusion matrix."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from discoframe.data.labels import NO_ANSWER
from discoframe.data.pairset import PairSet


@frozen(eq=False)
class Predictions:
    """Gold and predicted labels as positions in `labels`: a row for each repeat, a column for each pair."""

    labels: tuple[str, ...]
    gold: NDArray[np.unsignedinteger]
    predicted: NDArray[np.unsignedinteger]
    balanced: bool
    """Whether pairs are weighted so that every gold label counts the same."""

    @classmethod
    def of(
        cls, pairs: PairSet, model_labels: Sequence[str], predicted: NDArray[np.integer], *, balanced: bool = False
    ) -> Self:
        """`predicted` holds positions in `model_labels`, as `best_labels` gives them.

        One that matches any of a pair's senses is right, and an abstention is wrong.
        """
        if (predicted == len(model_labels)).any():
            model_labels = [*model_labels, NO_ANSWER]
        names, codes = pairs.codes("label")
        labels = tuple(sorted({*names, *model_labels}))
        answers = _places(model_labels, labels)[np.atleast_2d(predicted)]
        gold = np.tile(_places(names, labels)[codes], (len(answers), 1))
        senses, codes = pairs.codes("other_labels")
        if any(senses):
            also = np.array([[label in others for label in labels] for others in senses])
            gold = np.where(also[codes, answers], answers, gold)
        return cls(labels, gold, answers, balanced)

    @classmethod
    def named(cls, pairs: PairSet, repeats: Sequence[Sequence[str | None]], *, balanced: bool = False) -> Self:
        """From each repeat's label for each pair, or None for an abstention."""
        answers = [[label or NO_ANSWER for label in own] for own in repeats]
        places = {label: place for place, label in enumerate(sorted(set().union(*answers)))}
        predicted = np.array([[places[label] for label in own] for own in answers])
        return cls.of(pairs, list(places), predicted, balanced=balanced)

    def repeated(self, repeats: int) -> Self:
        """The same predictions as so many repeats, which is a multiple of their own."""
        gold, predicted = (np.tile(each, (repeats // len(each), 1)) for each in (self.gold, self.predicted))
        return type(self)(self.labels, gold, predicted, self.balanced)

    def take(self, rows: NDArray[np.bool_]) -> Self:
        return type(self)(self.labels, self.gold[:, rows], self.predicted[:, rows], self.balanced)

    def by_seed(self, seeds: int) -> list[Self]:
        """The repeats in so many equal runs."""
        runs = zip(np.split(self.gold, seeds), np.split(self.predicted, seeds), strict=True)
        return [type(self)(self.labels, gold, predicted, self.balanced) for gold, predicted in runs]

    def confusion(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The cells of the confusion matrix that occur, in order, and their counts over all the repeats."""
        return np.unique(self.cells(), return_counts=True)

    def cells(self) -> NDArray[np.int64]:
        """Where each prediction lies in the flattened confusion matrix."""
        return self.gold.astype(np.int64) * len(self.labels) + self.predicted.astype(np.int64)

    def score(self, metric: str = "accuracy") -> float:
        return float(self.margins(*self.confusion()).measure(metric, self.labels))

    def margins(self, cells: NDArray[np.int64], counts: NDArray[np.number]) -> "Margins":
        """Those of confusion matrices over these labels, each with a count of each cell along the last axis."""
        size, matrices = len(self.labels), counts.reshape(-1, len(cells))
        rows, columns = np.divmod(cells, size)

        def sums(values: NDArray[np.number], labels: NDArray[np.int64]) -> NDArray[np.float64]:
            places = np.arange(0, len(values) * size, size)[:, None] + labels
            totals = np.bincount(places.ravel(), values.ravel(), len(values) * size)
            return np.asarray(totals, np.float64).reshape(-1, size)

        gold = sums(matrices, rows)
        if self.balanced:
            matrices, gold = ratio(matrices, gold[:, rows]), np.sign(gold)
        parts = sums(matrices[:, rows == columns], rows[rows == columns]), gold, sums(matrices, columns)
        total = gold.sum(axis=1, keepdims=True)
        return Margins(*(ratio(each, total).reshape(*counts.shape[:-1], size) for each in parts))

    def over(self, labels: Sequence[str]) -> Self:
        """The same predictions as positions in a longer list of labels."""
        places = _places(self.labels, labels)
        return type(self)(tuple(labels), places[self.gold], places[self.predicted], self.balanced)


def _places(some: Sequence[str], labels: Sequence[str]) -> NDArray[np.unsignedinteger]:
    """A sweep holds a prediction for each cell, task and pair, so each takes as few bytes as it can."""
    index = {label: i for i, label in enumerate(labels)}
    return np.array([index[label] for label in some], np.min_scalar_type(len(labels)))


class Margins(NamedTuple):
    """All that the metrics need of a confusion matrix: for each label, along the last axis, three shares of its sum."""

    right: NDArray[np.float64]
    gold: NDArray[np.float64]
    predicted: NDArray[np.float64]

    def measure(self, metric: str, labels: Sequence[str]) -> NDArray[np.float64]:
        """For macro-F1, an abstention lowers its pair's recall, and is no label to average over."""
        if metric == "accuracy":
            return np.asarray(self.right.sum(axis=-1) / self.gold.sum(axis=-1).clip(1e-300))
        totals = (self.gold + self.predicted) * [label != NO_ANSWER for label in labels]
        return ratio(ratio(2 * self.right, totals).sum(axis=-1), (totals > 0).sum(axis=-1))


def ratio(top: NDArray[np.number], bottom: NDArray[np.number]) -> NDArray[np.float64]:
    return np.asarray(top / np.where(bottom > 0, bottom, 1), np.float64)


METRICS = ("accuracy", "macro_f1")
