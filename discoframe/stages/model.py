"""A fitted model."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from discoframe.data.batch import PairBatch
from discoframe.data.funnel import Stage
from discoframe.data.pairset import PairLike, PairSet
from discoframe.data.views import View
from discoframe.errors import DiscoFrameError, located
from discoframe.plugin.component import Choice
from discoframe.plugin.registry import Registry
from discoframe.runtime.workers import Workers
from discoframe.stages import storage
from discoframe.stages.encode import Encoding
from discoframe.stages.engine import Engine
from discoframe.stages.explain import Explanation, Reason, most_telling, reasons_between
from discoframe.stages.filter import plan_filters
from discoframe.stages.layers import plan_layers, providers, required
from discoframe.stages.recipe import Recipe

_EXPLAINED_AT_ONCE = 256


class Prediction(NamedTuple):
    label: str
    scores: dict[str, float]
    """A probability for each of the model's labels."""


@frozen(eq=False, repr=False)
class Model:
    """Predicts the relation between two spans. It never changes, so threads may share it."""

    labels: tuple[str, ...]
    recipe: Recipe
    encodings: tuple[Encoding, ...]
    classifier: Any
    """What the classifier's `fit` returned."""
    funnel: tuple[Stage, ...] = ()
    """How its training pairs came to be."""
    reweighting: tuple[float, ...] = ()
    """A factor on each label's probability, where the labels' prior has been changed."""

    def __repr__(self) -> str:
        encoders = " + ".join(encoder.name for encoder in self.recipe.encoders)
        return f"<Model {encoders} → {self.recipe.classifier.name}: {', '.join(self.labels)}>"

    def predict(self, pairs: Iterable[PairLike]) -> list[Prediction]:
        """A prediction for each pair, in order."""
        return self.predictions(self.probabilities(pairs))

    def probabilities(self, pairs: Iterable[PairLike], workers: Workers | None = None) -> NDArray[np.float64]:
        """A row for each pair, and a column for each of `labels`."""
        return self.score((self.recipe.on(workers) if workers else self.recipe).prepare(PairSet.of(pairs)))

    def predictions(self, probabilities: NDArray[np.float64]) -> list[Prediction]:
        return [
            Prediction(self.labels[best], dict(zip(self.labels, row, strict=True)))
            for best, row in zip(probabilities.argmax(axis=1).tolist(), probabilities.tolist(), strict=True)
        ]

    def score(self, prepared: PairSet) -> NDArray[np.float64]:
        """The probabilities of pairs that have been through `recipe.prepare`."""
        return self.score_views(map(self._views, prepared.batches))

    def score_views(self, batches: Iterable[Sequence[View]]) -> NDArray[np.float64]:
        """The probabilities of pairs that have been through `encodings`."""
        parts = [np.empty((0, len(self.labels)))]
        for views in map(tuple, batches):
            with self.recipe.classifier.blamed():
                parts.append(np.asarray(self.classifier.predict(views), np.float64))
            if parts[-1].shape != (len(views[0]), len(self.labels)) or not np.isfinite(parts[-1]).all():
                raise self.recipe.classifier.failure("must give a finite probability for each pair and label.")
        probabilities = np.concatenate(parts)
        if self.reweighting:
            probabilities *= self.reweighting
            probabilities /= probabilities.sum(axis=1, keepdims=True)
        return probabilities

    def explain(self, pair: PairLike, top: int = 10) -> Explanation:
        """The prediction, with the word pairs or rules that most set it apart from the next label."""
        return next(self.explanations([pair], top))

    def explanations(self, pairs: Iterable[PairLike], top: int = 10) -> Iterator[Explanation]:
        """An explanation for each pair, in order."""
        if not hasattr(self.classifier, "explain"):
            raise DiscoFrameError(f"{self.recipe.classifier} cannot explain its predictions.")
        prepared, names = self.recipe.prepare(PairSet.of(pairs)), [each.name for each in self.recipe.encoders]
        for start in range(0, len(prepared), _EXPLAINED_AT_ONCE):
            part = prepared.take(np.arange(start, min(start + _EXPLAINED_AT_ONCE, len(prepared))))
            with self.recipe.classifier.blamed():
                evidence = [each for batch in part.batches for each in self.classifier.explain(self._views(batch))]
            scores = self.score(part)
            for prediction, row, found in zip(self.predictions(scores), scores, evidence, strict=True):
                best, rival = np.argsort(-row, kind="stable")[:2].tolist()
                yield Explanation(*prediction, self.labels[rival], reasons_between(found, names, best, rival, top))

    def features(self, top: int = 15) -> dict[str, list[Reason]]:
        """The most telling features of each label. It is empty if the classifier cannot say."""
        with self.recipe.classifier.blamed():
            evidence = self.classifier.features() if hasattr(self.classifier, "features") else ()
            return most_telling(evidence, [each.name for each in self.recipe.encoders], self.labels, top)

    def _views(self, batch: PairBatch) -> tuple[View, ...]:
        return tuple([encoding.encode(batch) for encoding in self.encodings])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a folder of JSON and arrays. An earlier model there is replaced only on success."""
        recipe, part = self.recipe, storage.Part.of
        saved = storage.Saved(
            labels=self.labels,
            annotators=[part(annotator) for annotator in recipe.annotators],
            layers={layer: part(annotator).qualified for layer, annotator in providers(recipe.plans).items()},
            filters=[part(step.filter) for step in recipe.filters],
            encoders=[part(each.encoder, each.fitted, each.vocabulary) for each in self.encodings],
            classifier=part(recipe.classifier, self.classifier),
            funnel=self.funnel,
            reweighting=self.reweighting,
        )
        storage.write(saved, Path(path))

    @classmethod
    def load(
        cls, path: str | os.PathLike[str], registry: Registry | None = None, preferred: Choice | Iterable[Choice] = ()
    ) -> Self:
        """Open a saved model. Its components are found by name in the registry; its files run no code."""
        saved = storage.read(Path(path))
        with located(str(path)):
            engine = Engine(registry, annotators=preferred, jobs=1)
            annotators = {part.qualified: part.component("annotator", engine.registry) for part in saved.annotators}
            engine.providers = {layer: annotators[name] for layer, name in saved.layers.items()} | engine.providers
            filters = [part.component("filter", engine.registry) for part in saved.filters]
            encoders = tuple([part.component("encoder", engine.registry) for part in saved.encoders])
            classifier = saved.classifier.component("classifier", engine.registry)
            plan = plan_layers(engine, required(encoders) - {"sentence"})
            recipe = Recipe(plan_filters(engine, filters), encoders, classifier, plan).on(Workers())
            encodings = [
                Encoding(encoder, part.restore(encoder), part.vocabulary)
                for encoder, part in zip(encoders, saved.encoders, strict=True)
            ]
            fitted = saved.classifier.restore(classifier)
            return cls(saved.labels, recipe, tuple(encodings), fitted, saved.funnel, saved.reweighting)


def check_saveable(recipe: Recipe) -> None:
    """Refuse before training what `Model.save` would refuse after it."""
    for component in (*recipe.annotators, *recipe.components):
        if reason := getattr(component.instance, "unsaveable", None):
            raise DiscoFrameError(f"{component} cannot be saved: {reason}")
        storage.Part.of(component)


def why_unsaveable(recipe: Recipe) -> str | None:
    try:
        check_saveable(recipe)
    except DiscoFrameError as error:
        return str(error)
    return None
