"""From a model's probabilities to the label, roles and score that `analyze` shows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray


@frozen(kw_only=True)
class Senses:
    no_relation: tuple[str, ...]
    roles: dict[str, tuple[str, str]]
    """By label, those of the first and the second argument. Such a label is shown without its last level."""

    def shown(self, label: str) -> str:
        return label.rpartition(".")[0] or label if label in self.roles else label


class Choice(NamedTuple):
    row: int
    label: str
    roles: tuple[str, str] | None
    score: float


@frozen(eq=False)
class Hierarchy:
    """A model's labels at three levels: the class before the first dot, the label as shown, and its own label.

    The likeliest class is chosen, then the likeliest label inside it, and so on. The score is the class's probability.
    """

    labels: tuple[str, ...]
    """Each of the model's labels as shown; "" for one that means no relation."""
    roles: tuple[tuple[str, str] | None, ...]
    same_class: NDArray[np.float64]
    same_label: NDArray[np.float64]
    calibration: NDArray[np.float64]
    """A row of probabilities, and one of their scores. Those between are interpolated."""

    @classmethod
    def of(cls, labels: Sequence[str], senses: Senses, calibration: Sequence[tuple[float, float]] = ()) -> Self:
        shown = ["" if label in senses.no_relation else senses.shown(label) for label in labels]
        classes = [label.partition(".")[0] for label in shown]
        same = [np.array([[a == b != "" for a in names] for b in names], np.float64) for names in (classes, shown)]
        curve = np.array(calibration or [(0, 0), (1, 1)], np.float64).T
        return cls(tuple(shown), tuple(map(senses.roles.get, labels)), same[0], same[1], curve)

    def choices(
        self, probabilities: NDArray[np.float64], threshold: float, max_no_relation_probability: float
    ) -> Iterator[Choice]:
        """One for each row whose score reaches the threshold, unless no relation is too likely."""
        # Rounding makes the sums of one class equal, whatever order they were added in.
        by_class, by_label = ((probabilities @ same).round(12) for same in (self.same_class, self.same_label))
        scores = by_class.max(axis=1, keepdims=True)
        by_label[by_class < scores] = -1
        best = np.where(by_label < by_label.max(axis=1, keepdims=True), -1, probabilities).argmax(axis=1)
        scores = np.interp(scores[:, 0], self.calibration[0], self.calibration[1]).round(3)
        no_relation = (probabilities @ (1 - self.same_class.diagonal())).round(12)
        rows = np.flatnonzero((scores >= threshold) & (no_relation <= max_no_relation_probability))
        for row, column, score in zip(rows.tolist(), best[rows].tolist(), scores[rows].tolist(), strict=True):
            if self.labels[column]:
                yield Choice(row, self.labels[column], self.roles[column], score)
