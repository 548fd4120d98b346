"""One cell's predictions for one task on one set, gathered from its folds."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from attrs import asdict, frozen
from numpy.typing import NDArray

from discoframe.data.pairset import PairSet
from discoframe.evaluation.metrics import Judged
from discoframe.evaluation.scores import score
from discoframe.experiment.folds import FoldResult, Target, Task
from discoframe.pipeline.model import Model


@frozen(eq=False)
class Outcome:
    cell: int
    target: Target
    task: Task
    pairs: PairSet
    probabilities: NDArray[np.float32]
    """Of the first repeat: a row for each pair, and a column for each of the task's labels."""
    folds: NDArray[np.int64]
    """The fold that tested each pair: a row for each repeat."""
    judged: Judged
    trained_on: int
    """The mean number of training pairs."""
    model: Model | None

    @classmethod
    def of(cls, target: Target, everything: PairSet, results: Sequence[FoldResult]) -> Self:
        first = results[0]
        rows = np.unique(np.concatenate([result.scored[target][0] for result in results]))
        shape = max(result.repeat for result in results) + 1, len(rows)
        predicted, folds = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
        probabilities = np.zeros((len(rows), len(first.task.labels)), np.float32)
        for result in results:
            own, scores = result.scored[target]
            places = np.searchsorted(rows, own)
            predicted[result.repeat, places], folds[result.repeat, places] = (scores.argmax(axis=1), result.number)
            if result.repeat == 0:
                probabilities[places] = scores
        pairs = everything.take(rows)
        judged = Judged.of(pairs, first.task.labels, predicted, balanced=first.task.balanced)
        trained_on = round(sum(result.trained_on for result in results) / len(results))
        return cls(first.cell, target, first.task, pairs, probabilities, folds, judged, trained_on, first.model)

    def row(self, seed: int, *, subsets: bool = False) -> dict[str, Any]:
        scores = asdict(score(self.judged, self.pairs, seed, subsets=subsets))
        return {"test": self.target.name, "task": self.task.name, "trained_on": self.trained_on, **scores}

    def predictions(self) -> Iterator[dict[str, Any]]:
        """Each pair's record with its prediction, from the first repeat."""
        for record, best, row in zip(
            self.pairs.records(), self.judged.predicted[0], self.probabilities.tolist(), strict=True
        ):
            scores = {label: round(score, 6) for label, score in zip(self.task.labels, row, strict=True)}
            yield record.to_dict() | {"task": self.task.name, "predicted": self.judged.labels[best], "scores": scores}
