"""One cell's predictions for one task on one set, gathered from its folds."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from statistics import mean
from typing import Any, NamedTuple, Self

import numpy as np
from attrs import asdict, evolve, frozen
from numpy.typing import NDArray

from discoframe.data.labels import NO_ANSWER
from discoframe.data.pairset import PairSet
from discoframe.evaluation.metrics import Predictions
from discoframe.evaluation.scores import Scores, score_all, unknown_labels, with_subsets
from discoframe.evaluation.seeds import over_seeds, seed_scores
from discoframe.experiment.fits import Answers, FitData, Target, Task
from discoframe.experiment.sampling import Subset
from discoframe.stages.model import Model


class FoldAnswers(NamedTuple):
    """One model's answers on one target. Those on pairs that are on disk wait there too."""

    repeat: int
    fold: int
    trained_on: int
    rows: NDArray[np.int64]
    answers: Callable[[], Answers]
    model: Model | None

    @classmethod
    def of(cls, data: FitData, target: Target, answers: Answers, model: Model | None) -> Self:
        part = data.targets[target]
        return cls(data.repeat, data.fold, len(data.train), part.rows, part.pairs.batches[0].hold(answers), model)


@frozen(eq=False)
class CellOutcome:
    cell: int
    seed: int
    target: Target
    task: Task
    pairs: PairSet
    _probabilities: Callable[[], NDArray[np.float32]]
    folds: NDArray[np.int32]
    """The fold that tested each pair: a row for each repeat."""
    predictions: Predictions
    trained_on: int
    """The mean number of training pairs."""
    model: Model | None
    seeds: int
    """The repeats are those of the first seed, then those of the second, and so on."""

    @classmethod
    def of(
        cls, cell: int, seeds: Sequence[int], target: Target, task: Task, tested: Subset, parts: Sequence[FoldAnswers]
    ) -> Self:
        shape = max(each.repeat for each in parts) + 1, len(tested.rows)
        predicted, folds = np.zeros(shape, np.uint16), np.zeros(shape, np.int32)
        probabilities = np.zeros((len(seeds), len(tested.rows), len(task.labels)), np.float32)
        for each in parts:
            answers, places = each.answers(), np.searchsorted(tested.rows, each.rows)
            predicted[each.repeat, places], folds[each.repeat, places] = answers.best, each.fold
            seed, repeat = divmod(each.repeat, shape[0] // len(seeds))
            if repeat == 0:
                probabilities[seed, places] = answers.probabilities
        predictions = Predictions.of(tested.pairs, task.labels, predicted, balanced=task.balanced)
        held, trained_on = tested.pairs.batches[0].hold(probabilities), round(mean(each.trained_on for each in parts))
        model = next(filter(None, (each.model for each in parts)), None)
        folds = folds if folds.any() else np.broadcast_to(np.int32(0), shape)
        return cls(cell, seeds[0], target, task, tested.pairs, held, folds, predictions, trained_on, model, len(seeds))

    @property
    def probabilities(self) -> NDArray[np.float32]:
        """Of the first repeat: a row for each pair, and a column for each of the task's labels."""
        return np.asarray(self._probabilities()[0])

    def score(self, metric: str) -> float:
        """The mean over the seeds."""
        return mean(each.score(metric) for each in self.predictions.by_seed(self.seeds))

    def records(self, seed: int = 0) -> Iterator[dict[str, Any]]:
        """Each pair's record with its prediction, from the first repeat of the seed at this position."""
        predicted = self.predictions.by_seed(self.seeds)[seed].predicted[0].tolist()
        rows = map(np.ndarray.tolist, self._probabilities()[seed].astype(np.float64).round(6))
        names = [None if label == NO_ANSWER else label for label in self.predictions.labels]
        for record, best, row in zip(self.pairs.records(), predicted, rows, strict=True):
            scores = dict(zip(self.task.labels, row, strict=True))
            yield record.to_dict() | {"task": self.task.name, "predicted": names[best], "scores": scores}


def scored_on(outcomes: Sequence[CellOutcome], cell: int, part: str) -> list[CellOutcome]:
    """One cell's outcomes on its `test` sets, or on its `dev` set."""
    return [each for each in outcomes if (each.cell, each.target.part) == (cell, part)]


def rows_of(
    outcomes: Sequence[CellOutcome], detailed: Collection[CellOutcome] = (), by: Sequence[str] = ()
) -> list[dict[str, Any]]:
    """Each outcome's scores; for the `detailed` ones, by type, cue and columns too."""
    alike: dict[tuple[PairSet, int], list[CellOutcome]] = defaultdict(list)
    for outcome in outcomes:
        alike[outcome.pairs, outcome.seed].append(outcome)
    scores: dict[CellOutcome, Scores] = {}
    for same in alike.values():
        scores |= zip(same, score_all([each.predictions for each in same], same[0].pairs, same[0].seed), strict=True)
    for each in detailed:
        scores[each] = with_subsets(scores[each], each.predictions, each.pairs, each.seed, by)
        scores[each] = evolve(scores[each], unknown_labels=unknown_labels(each.pairs, each.task.labels))
    return [
        {"test": each.target.name, "task": each.task.name, "trained_on": each.trained_on, **asdict(scores[each])}
        | over_seeds(seed_scores(each.predictions, each.seeds))
        for each in outcomes
    ]
