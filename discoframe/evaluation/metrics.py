"""Predictions set against gold labels, and the metrics on their confusion matrix."""

from collections.abc import Sequence
from typing import Self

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

    def confusion(self) -> NDArray[np.int64]:
        """Summed over the repeats."""
        size = len(self.labels)
        return np.bincount(self.cells().ravel(), minlength=size * size).reshape(size, size)

    def cells(self) -> NDArray[np.int64]:
        """Where each prediction lies in the flattened confusion matrix."""
        return self.gold.astype(np.int64) * len(self.labels) + self.predicted.astype(np.int64)

    def score(self, metric: str = "accuracy") -> float:
        return float(self.measure(self.confusion(), metric))

    def measure(self, counts: NDArray[np.number], metric: str) -> NDArray[np.float64]:
        """The metric of confusion matrices over these labels."""
        shares = as_shares(counts, self.balanced)
        return accuracy(shares) if metric == "accuracy" else macro_f1(shares, self.labels)

    def over(self, labels: Sequence[str]) -> Self:
        """The same predictions as positions in a longer list of labels."""
        places = _places(self.labels, labels)
        return type(self)(tuple(labels), places[self.gold], places[self.predicted], self.balanced)


def _places(some: Sequence[str], labels: Sequence[str]) -> NDArray[np.unsignedinteger]:
    """A sweep holds a prediction for each cell, task and pair, so each takes as few bytes as it can."""
    index = {label: i for i, label in enumerate(labels)}
    return np.array([index[label] for label in some], np.min_scalar_type(len(labels)))


def as_shares(counts: NDArray[np.number], balanced: bool) -> NDArray[np.float64]:
    """Confusion matrices, along the last two axes, scaled to sum to one."""
    weighted = ratio(counts, counts.sum(axis=-1, keepdims=True)) if balanced else counts
    return ratio(weighted, weighted.sum(axis=(-2, -1), keepdims=True))


def accuracy(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.trace(shares, axis1=-2, axis2=-1))


def macro_f1(shares: NDArray[np.float64], labels: Sequence[str]) -> NDArray[np.float64]:
    """An abstention lowers its pair's recall, and is no label to average over."""
    totals = (shares.sum(axis=-1) + shares.sum(axis=-2)) * [label != NO_ANSWER for label in labels]
    f1 = ratio(2 * np.diagonal(shares, axis1=-2, axis2=-1), totals)
    return ratio(f1.sum(axis=-1), (totals > 0).sum(axis=-1))


def ratio(top: NDArray[np.number], bottom: NDArray[np.number]) -> NDArray[np.float64]:
    return np.asarray(top / np.where(bottom > 0, bottom, 1), np.float64)


METRICS = ("accuracy", "macro_f1")
