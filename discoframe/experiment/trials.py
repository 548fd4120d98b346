"""Fitting and testing the models of one fold, wherever that runs."""

from collections.abc import Sequence
from collections.abc import Set as AbstractSet
from typing import NamedTuple, Self

import numpy as np
from attrs import frozen
from msgspec import Struct
from numpy.typing import NDArray

from discoframe.data.pairset import PairSet
from discoframe.experiment.parts import Subset
from discoframe.runtime.finished import Entry
from discoframe.stages.encode import HeldViews
from discoframe.stages.model import Model
from discoframe.stages.recipe import Recipe
from discoframe.stages.train import Encoded


class Target(NamedTuple):
    """A set that models are scored on."""

    name: str
    part: str
    """`test` or `dev`."""


@frozen
class Task:
    name: str
    labels: tuple[str, ...]
    balanced: bool

    def rows(self, pairs: PairSet) -> NDArray[np.int64]:
        """The pairs that the task is tested on. A balanced task has none unless both its labels occur."""
        if not self.balanced:
            return np.arange(len(pairs))
        return np.flatnonzero(pairs.with_label(self.labels) & (pairs.label_counts().keys() >= set(self.labels)))


@frozen(eq=False)
class Fold:
    """The prepared pairs that one model is fitted and tested on."""

    task: Task
    repeat: int
    number: int
    seed: int
    train: PairSet
    earlier: PairSet
    """The pairs to pre-train on."""
    dev: PairSet | None
    targets: dict[Target, Subset]
    failures: AbstractSet[str]
    """Those of the plan that annotates the pairs. They may have a passing cause, so nothing is kept after one."""

    def digests(self) -> list[object]:
        """Equal for folds that give the same model, and the same answers."""
        sets = [self.train, self.earlier, self.dev or PairSet(), *(part.pairs for part in self.targets.values())]
        return [self.task, self.seed, *([(batch.digest, batch.weight) for batch in each.batches] for each in sets)]

    def encoded(self, recipe: Recipe) -> Encoded:
        return Encoded.of(recipe, self.train, self.seed, self.dev, self.earlier)


class Answers(Struct):
    """A model's answers on one target, as bytes that the cache can keep."""

    _best: bytes
    _probabilities: bytes

    @classmethod
    def of(cls, probabilities: NDArray[np.float64]) -> Self:
        return cls(probabilities.argmax(axis=1).astype("<u2").tobytes(), probabilities.astype("<f4").tobytes())

    @property
    def best(self) -> NDArray[np.uint16]:
        """Positions in the task's labels."""
        return np.frombuffer(self._best, "<u2")

    @property
    def probabilities(self) -> NDArray[np.float32]:
        return np.frombuffer(self._probabilities, "<f4").reshape(len(self.best), -1)


class Result(NamedTuple):
    answers: list[Answers]
    """For each of the fold's targets."""
    model: Model | None = None
    keepable: bool = False
    """Whether it is new, and fit for the cache."""


@frozen(eq=False)
class Trial:
    """A fold, with recipes that differ only in their classifier and prior. It holds all that a worker needs."""

    fold: Fold
    recipes: Sequence[Recipe]
    entries: Sequence[Entry]
    """Where each recipe's answers are to be kept."""

    def run(self, keep_models: bool) -> list[Result]:
        """The pairs are encoded once for all the recipes."""
        if not self.recipes:
            return []
        encoded = self.fold.encoded(self.recipes[0])
        views = [
            [HeldViews.of(encoded.encodings, batch) for batch in part.pairs.batches]
            for part in self.fold.targets.values()
        ]

        def result(recipe: Recipe, entry: Entry) -> Result:
            model = encoded.fit(recipe)
            # A rare label may be absent from a fold's training pairs, and so from its model.
            spread = np.array([[known == label for label in self.fold.task.labels] for known in model.labels], float)
            answers = [Answers.of(model.score_views(batches) @ spread) for batches in views]
            if keepable := not self.fold.failures:
                entry.write(answers)
            return Result(answers, model if keep_models else None, keepable)

        return list(map(result, self.recipes, self.entries))


def run_trials(trials: Sequence[Trial], keep_models: bool) -> list[list[Result]]:
    return [trial.run(keep_models) for trial in trials]
