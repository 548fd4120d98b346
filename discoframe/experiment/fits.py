"""One fit: a model is trained on some pairs and tested on others, in whichever process is given the work."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, Self

import msgspec
import numpy as np
from attrs import evolve, frozen
from msgspec import Struct
from numpy.typing import NDArray

from discoframe.data.funnel import Stage
from discoframe.data.pairset import PairSet
from discoframe.data.probabilities import best_labels
from discoframe.experiment.sampling import Subset
from discoframe.stages.encode import HeldViews, encoding_funnel
from discoframe.stages.model import Model
from discoframe.stages.recipe import Recipe
from discoframe.stages.saving import SavedModel
from discoframe.stages.train import EncodedPairs


class Target(NamedTuple):
    """A set that models are scored on."""

    name: str
    part: str
    """`test` or `dev`."""


@frozen
class Task:
    """The labels that a model tells apart: all of them, or two that are given equal weight."""

    name: str
    labels: tuple[str, ...]
    balanced: bool

    def tested(self, pairs: PairSet) -> Subset:
        """The pairs that the task is tested on. A balanced task has none unless both its labels occur."""
        if not self.balanced:
            return Subset.whole(pairs)
        return Subset.whole(pairs).keep(pairs.with_label(self.labels) & (pairs.label_counts().keys() >= {*self.labels}))


@frozen(eq=False)
class FitData:
    """The prepared pairs of one task in one fold."""

    task: Task
    repeat: int
    fold: int
    seed: int
    train: PairSet
    earlier: PairSet
    """The pairs to pre-train on."""
    dev: PairSet | None
    targets: dict[Target, Subset]
    stages: tuple[Stage, ...]
    """What was left out in making the fold."""

    def digests(self) -> list[object]:
        """Equal for data that give the same model, and the same answers."""
        sets = [self.train, self.earlier, self.dev or PairSet(), *(part.pairs for part in self.targets.values())]
        return [self.task, self.seed, *([(batch.digest, batch.weight) for batch in each.batches] for each in sets)]


class Fit(NamedTuple):
    cell: int
    recipe: Recipe
    data: FitData
    keep_model: bool


class Answers(Struct):
    """A model's answers on one target, as bytes that the cache can keep."""

    _best: bytes
    _probabilities: bytes

    @classmethod
    def of(cls, probabilities: NDArray[np.float64]) -> Self:
        return cls(best_labels(probabilities).astype("<u2").tobytes(), probabilities.astype("<f4").tobytes())

    @property
    def best(self) -> NDArray[np.uint16]:
        """Positions in the task's labels, or their number for an abstention."""
        return np.frombuffer(self._best, "<u2")

    @property
    def probabilities(self) -> NDArray[np.float32]:
        return np.frombuffer(self._probabilities, "<f4").reshape(len(self.best), -1)


class FitResult(NamedTuple):
    answers: list[Answers]
    """For each target."""
    model: Model | None
    failures: tuple[Stage, ...] = ()
    """The counts of pairs on which an annotator failed. That may have a passing cause, so the result is not cached."""

    def encode(self) -> bytes | None:
        """An abstention may have a passing cause too, such as a busy server."""
        if self.failures or not all(each.probabilities.any(axis=1).all() for each in self.answers):
            return None
        return msgspec.msgpack.encode([self.answers, self.model and self.model.saved().pack()])

    @classmethod
    def decode(cls, fit: Fit, data: bytes) -> Self:
        answers, files = msgspec.msgpack.decode(data, type=tuple[list[Answers], dict[str, bytes] | None])
        model = Model.restored(fit.recipe, SavedModel.unpack(files.__getitem__, Path())) if files else None
        return cls(answers, model and evolve(model, funnel=fit.data.train.funnel))


def run_fits(fits: Sequence[Fit]) -> Iterator[FitResult]:
    """Fits on the same data differ only in their classifier and prior, so the pairs are encoded once for them all."""
    for data, group in groupby(fits, lambda fit: fit.data):
        same = list(group)
        encoded = EncodedPairs.of(same[0].recipe, data.train, data.seed, data.dev, data.earlier)
        tested = [part.pairs for part in data.targets.values()]
        views = [[HeldViews.of(encoded.encodings, batch) for batch in pairs.batches] for pairs in tested]
        sets = [("", data.train + data.earlier), *((target.name, part.pairs) for target, part in data.targets.items())]
        failures = tuple([evolve(stage, data=name) for name, pairs in sets for stage in encoding_funnel(pairs)])
        for fit in same:
            model = encoded.fit(fit.recipe)
            # A rare label may be absent from a fold's training pairs, and so from its model.
            places = {label: place for place, label in enumerate(model.labels)}
            columns = [places.get(label, -1) for label in data.task.labels]
            scores = (np.pad(model.score_views(batches), ((0, 0), (0, 1))) for batches in views)
            answers = [Answers.of(each.take(columns, axis=1)) for each in scores]
            yield FitResult(answers, model if fit.keep_model else None, failures)
