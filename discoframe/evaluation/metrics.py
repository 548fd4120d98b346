"""Scores of predictions against gold labels."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from discoframe.data.pairset import PairSet


@frozen
class LabelScores:
    precision: float
    recall: float
    f1: float
    support: int


@frozen
class Scores:
    """Shares from 0 to 1. Labels are those that are gold or predicted at least once."""

    pairs: int
    accuracy: float
    macro_f1: float
    kappa: float
    """Cohen's kappa between the predictions and the gold labels."""
    majority: float
    """The accuracy of always answering with the commonest gold label."""
    per_label: dict[str, LabelScores]
    confusion: dict[str, dict[str, int]]
    """Counts by gold label, then by predicted label."""


@frozen(eq=False)
class Judged:
    """Gold and predicted labels as positions in `labels`: a row for each repeat, a column for each pair."""

    labels: tuple[str, ...]
    gold: NDArray[np.int64]
    predicted: NDArray[np.int64]
    balanced: bool
    """Whether pairs are weighted so that every gold label counts the same."""

    @classmethod
    def of(
        cls, pairs: PairSet, model_labels: Sequence[str], predicted: NDArray[np.int64], *, balanced: bool = False
    ) -> Self:
        """`predicted` holds positions in `model_labels`. One that matches any of a pair's senses is right."""
        names = pairs.column("label")
        labels = tuple(sorted({*names, *model_labels}))
        index = {label: i for i, label in enumerate(labels)}
        answers = np.array([index[label] for label in model_labels])[np.atleast_2d(predicted)]
        gold = np.tile(np.array([index[name] for name in names], np.int64), (len(answers), 1))
        for i, others in enumerate(pairs.column("other_labels")):
            if others:
                also = np.isin(answers[:, i], [index[label] for label in others if label in index])
                gold[also, i] = answers[also, i]
        return cls(labels, gold, answers, balanced)

    def take(self, rows: NDArray[np.bool_]) -> Self:
        return type(self)(self.labels, self.gold[:, rows], self.predicted[:, rows], self.balanced)

    def confusion(self) -> NDArray[np.int64]:
        """Summed over the repeats."""
        size = len(self.labels)
        return np.bincount((self.gold * size + self.predicted).ravel(), minlength=size * size).reshape(size, size)

    def accuracy(self) -> float:
        return float(accuracy(as_shares(self.confusion(), self.balanced)))

    def scores(self) -> Scores:
        counts = self.confusion()
        shares = as_shares(counts, self.balanced)
        gold, predicted = shares.sum(axis=1), shares.sum(axis=0)
        right, chance = shares.diagonal(), float(gold @ predicted)
        precision, recall, f1 = (_ratio(right, predicted), _ratio(right, gold), _ratio(2 * right, gold + predicted))
        used = np.flatnonzero(gold + predicted).tolist()
        support = counts.sum(axis=1) // len(self.gold)
        return Scores(
            pairs=self.gold.shape[1],
            accuracy=float(accuracy(shares)),
            macro_f1=float(macro_f1(shares)),
            kappa=float((right.sum() - chance) / (1 - chance)) if chance < 1 else 0.0,
            majority=float(gold.max()),
            per_label={
                self.labels[i]: LabelScores(float(precision[i]), float(recall[i]), float(f1[i]), int(support[i]))
                for i in used
            },
            confusion={self.labels[i]: {self.labels[j]: int(counts[i, j]) for j in used} for i in used},
        )


def as_shares(counts: NDArray[np.number], balanced: bool) -> NDArray[np.float64]:
    """Confusion matrices, along the last two axes, scaled to sum to one."""
    weighted = _ratio(counts, counts.sum(axis=-1, keepdims=True)) if balanced else counts
    return _ratio(weighted, weighted.sum(axis=(-2, -1), keepdims=True))


def accuracy(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    return np.asarray(np.trace(shares, axis1=-2, axis2=-1))


def macro_f1(shares: NDArray[np.float64]) -> NDArray[np.float64]:
    totals = shares.sum(axis=-1) + shares.sum(axis=-2)
    f1 = _ratio(2 * np.diagonal(shares, axis1=-2, axis2=-1), totals)
    return _ratio(f1.sum(axis=-1), (totals > 0).sum(axis=-1))


def _ratio(top: NDArray[np.number], bottom: NDArray[np.number]) -> NDArray[np.float64]:
    return np.asarray(top / np.where(bottom > 0, bottom, 1), np.float64)
