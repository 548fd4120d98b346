"""One cell's predictions for one task on one set, gathered from its folds."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
from attrs import asdict, frozen
from numpy.typing import NDArray

from discoframe.data.pairset import PairSet
from discoframe.evaluation.metrics import Judged
from discoframe.evaluation.scores import Scores, score_all, with_subsets
from discoframe.experiment.parts import Subset
from discoframe.experiment.planning import Cell
from discoframe.experiment.trials import Answers, Fold, Target, Task
from discoframe.stages.model import Model


@frozen(eq=False)
class Outcome:
    cell: int
    seed: int
    target: Target
    task: Task
    pairs: PairSet
    _probabilities: Callable[[], NDArray[np.float32]]
    folds: NDArray[np.int32]
    """The fold that tested each pair: a row for each repeat."""
    judged: Judged
    trained_on: int
    """The mean number of training pairs."""
    model: Model | None

    @property
    def probabilities(self) -> NDArray[np.float32]:
        """Of the first repeat: a row for each pair, and a column for each of the task's labels."""
        return self._probabilities()

    def predictions(self) -> Iterator[dict[str, Any]]:
        """Each pair's record with its prediction, from the first repeat."""
        rows = map(np.ndarray.tolist, self.probabilities.astype(np.float64).round(6))
        for record, best, row in zip(self.pairs.records(), self.judged.predicted[0].tolist(), rows, strict=True):
            scores = dict(zip(self.task.labels, row, strict=True))
            yield record.to_dict() | {"task": self.task.name, "predicted": self.judged.labels[best], "scores": scores}


def scored_on(outcomes: Sequence[Outcome], cell: int, part: str) -> list[Outcome]:
    """One cell's outcomes on its `test` sets, or on its `dev` set."""
    return [each for each in outcomes if (each.cell, each.target.part) == (cell, part)]


def rows_of(outcomes: Sequence[Outcome], detailed: Collection[Outcome] = ()) -> list[dict[str, Any]]:
    """Each outcome's scores; for the `detailed` ones, by type and cue too. Those on the same pairs go together."""
    alike: dict[tuple[int, int], list[Outcome]] = defaultdict(list)
    for outcome in outcomes:
        alike[id(outcome.pairs), outcome.seed].append(outcome)
    scores: dict[Outcome, Scores] = {}
    for same in alike.values():
        scores |= zip(same, score_all([each.judged for each in same], same[0].pairs, same[0].seed), strict=True)
    scores |= {each: with_subsets(scores[each], each.judged, each.pairs, each.seed) for each in detailed}
    return [
        {"test": each.target.name, "task": each.task.name, "trained_on": each.trained_on, **asdict(scores[each])}
        for each in outcomes
    ]


class _Answered(NamedTuple):
    repeat: int
    fold: int
    trained_on: int
    rows: NDArray[np.int64]
    answers: Callable[[], Answers]


class Gathering:
    """Collects the folds of one outcome. The answers on pairs that are on disk wait there too."""

    def __init__(self) -> None:
        self._folds: list[_Answered] = []
        self._model: Model | None = None

    def add(self, fold: Fold, target: Target, answers: Answers, model: Model | None) -> None:
        part = fold.targets[target]
        held = part.pairs.batches[0].hold(answers)
        self._folds.append(_Answered(fold.repeat, fold.number, len(fold.train), part.rows, held))
        self._model = self._model or model

    def outcome(self, cell: Cell, target: Target, task: Task, tested: Subset) -> Outcome:
        shape = max(each.repeat for each in self._folds) + 1, len(tested.rows)
        predicted, folds = np.zeros(shape, np.uint16), np.zeros(shape, np.int32)
        probabilities = np.zeros((len(tested.rows), len(task.labels)), np.float32)
        for each in self._folds:
            answers, places = each.answers(), np.searchsorted(tested.rows, each.rows)
            predicted[each.repeat, places], folds[each.repeat, places] = answers.best, each.fold
            if each.repeat == 0:
                probabilities[places] = answers.probabilities
        judged = Judged.of(tested.pairs, task.labels, predicted, balanced=task.balanced)
        trained_on = round(mean(each.trained_on for each in self._folds))
        held = tested.pairs.batches[0].hold(probabilities)
        folds = folds if folds.any() else np.broadcast_to(np.int32(0), shape)
        return Outcome(
            cell.number, cell.engine.seed, target, task, tested.pairs, held, folds, judged, trained_on, self._model
        )
