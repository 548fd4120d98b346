"""A fitted model of pairs."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from discoframe.data.batch import PairBatch
from discoframe.data.funnel import Stage
from discoframe.data.labels import normal
from discoframe.data.pairset import PairLike, PairSet
from discoframe.data.probabilities import best_labels
from discoframe.data.views import View
from discoframe.errors import DiscoFrameError, located
from discoframe.files import model_folder
from discoframe.plugin.kinds import Classifier
from discoframe.plugin.registry import Registry
from discoframe.plugin.training import Explaining, FittedClassifier, HasFeatures
from discoframe.runtime.workers import Workers
from discoframe.stages.encode import Encoding, encoding_funnel
from discoframe.stages.engine import Choices
from discoframe.stages.explain import Explanation, Reason, most_telling, reasons_between
from discoframe.stages.filter import plan_filters
from discoframe.stages.layers import plan_layers, required
from discoframe.stages.recipe import Recipe, prepare
from discoframe.stages.saving import SavedComponent, SavedModel

_EXPLAINED_AT_ONCE = 256


class Prediction(NamedTuple):
    label: str | None
    """None where the classifier abstains, or no label reaches the threshold."""
    scores: dict[str, float]
    """A probability for each of the model's labels."""


@frozen(eq=False, repr=False)
class Model:
    """Predicts the relation between two spans. It never changes, so threads may share it."""

    labels: tuple[str, ...]
    recipe: Recipe
    """Its filters, encoders and classifier."""
    encodings: tuple[Encoding, ...]
    """Internal: the fitted encoders."""
    classifier: FittedClassifier | Classifier
    """What the classifier's `fit` returned."""
    funnel: tuple[Stage, ...] = ()
    """How its training pairs came to be."""
    reweighting: tuple[float, ...] = ()
    """A factor on each label's probability, where the labels' prior has been changed."""

    def __repr__(self) -> str:
        encoders = " + ".join(encoder.name for encoder in self.recipe.encoders)
        return f"<Model {encoders} → {self.recipe.classifier.name}: {', '.join(self.labels)}>"

    def predict(self, pairs: Iterable[PairLike], threshold: float = 0.0) -> list[Prediction]:
        """A prediction for each pair, in order. One whose best probability is under `threshold` has no label."""
        return self.predictions(self.probabilities(pairs), threshold)

    def probabilities(self, pairs: Iterable[PairLike], workers: Workers | None = None) -> NDArray[np.float64]:
        """A row for each pair, and a column for each of `labels`. It is all zeros where the classifier abstains."""
        return self.run(pairs if isinstance(pairs, PairSet) else PairSet.of(pairs), workers)[0]

    def run(self, pairs: PairSet, workers: Workers | None = None) -> tuple[NDArray[np.float64], tuple[Stage, ...]]:
        """Internal: the probabilities, and the counts of any pairs on which an annotator failed."""
        prepared = self._prepared(pairs, workers)
        return self.score_views(map(self._views, prepared.batches)), prepared.funnel + encoding_funnel(prepared)

    def predictions(self, probabilities: NDArray[np.float64], threshold: float = 0.0) -> list[Prediction]:
        names = (*self.labels, None)
        return [
            Prediction(names[best], dict(zip(self.labels, row, strict=True)))
            for best, row in zip(best_labels(probabilities, threshold).tolist(), probabilities.tolist(), strict=True)
        ]

    def score_views(self, batches: Iterable[Sequence[View]]) -> NDArray[np.float64]:
        """Internal: the probabilities of pairs that have been through `encodings`."""
        parts = [np.empty((0, len(self.labels)))]
        for views in map(tuple, batches):
            with self.recipe.classifier.blamed():
                parts.append(np.asarray(self.classifier.predict(views), np.float64))
            if parts[-1].shape != (len(views[0]), len(self.labels)) or not np.isfinite(parts[-1]).all():
                raise self.recipe.classifier.failure("must give a finite probability for each pair and label.")
        probabilities = np.concatenate(parts)
        if self.reweighting:
            probabilities *= self.reweighting
            probabilities /= probabilities.sum(axis=1, keepdims=True).clip(1e-300)
        return probabilities

    def explain(self, pair: PairLike, top: int = 10) -> Explanation:
        """The prediction, with the word pairs or rules that most set it apart from the next label."""
        return next(self.explanations([pair], top))

    def explanations(self, pairs: Iterable[PairLike], top: int = 10) -> Iterator[Explanation]:
        """An explanation for each pair, in order."""
        if not isinstance(self.classifier, Explaining):
            raise DiscoFrameError(f"{self.recipe.classifier} cannot explain its predictions.")
        prepared, names = self._prepared(PairSet.of(pairs)), [each.name for each in self.recipe.encoders]
        for start in range(0, len(prepared), _EXPLAINED_AT_ONCE):
            part = prepared.take(np.arange(start, min(start + _EXPLAINED_AT_ONCE, len(prepared))))
            with self.recipe.classifier.blamed():
                evidence = [each for batch in part.batches for each in self.classifier.explain(self._views(batch))]
            scores = self.score_views(map(self._views, part.batches))
            for prediction, row, found in zip(self.predictions(scores), scores, evidence, strict=True):
                best, rival = np.argsort(-row, kind="stable")[:2].tolist()
                yield Explanation(*prediction, self.labels[rival], reasons_between(found, names, best, rival, top))
        encoding_funnel(prepared)

    def features(self, top: int = 15) -> dict[str, list[Reason]]:
        """The most telling features of each label. It is empty if the classifier cannot say."""
        with self.recipe.classifier.blamed():
            evidence = self.classifier.features() if isinstance(self.classifier, HasFeatures) else ()
            return most_telling(evidence, [each.name for each in self.recipe.encoders], self.labels, top)

    @property
    def unsaveable(self) -> str | None:
        """Why it cannot be saved, if it cannot."""
        return self.recipe.unsaveable

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model's folder. An earlier model there is replaced only on success."""
        model_folder.write(self.saved().pack(), Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], registry: Registry | None = None, preferred: Choices = ()) -> Self:
        """Open a saved model. Its components are found by name in the registry; its files run no code."""
        saved = SavedModel.unpack(model_folder.reader(Path(path)), Path(path))
        with located(str(path)):
            return cls.from_saved(saved, registry, preferred)

    @classmethod
    def from_saved(cls, saved: SavedModel, registry: Registry | None, preferred: Choices) -> Self:
        """Internal: the model, with its components from the registry."""
        if saved.classifier is None:
            raise DiscoFrameError("it is a parser, which takes running text and not pairs. Use it with `analyze`.")
        engine = saved.engine(registry, preferred)
        filters = plan_filters(engine, [each.component("filter", engine.registry) for each in saved.filters])
        encoders = tuple([each.component("encoder", engine.registry) for each in saved.encoders])
        plan = plan_layers(engine, required(encoders) - {"sentence"})
        classifier = saved.classifier.component("classifier", engine.registry)
        return cls.restored(Recipe(filters, encoders, classifier, plan), saved)

    @classmethod
    def restored(cls, recipe: Recipe, saved: SavedModel) -> Self:
        """Internal: the recipe's components, with what they had learnt when they were saved."""
        assert saved.classifier
        encodings = [
            Encoding(encoder, each.restore(encoder), each.vocabulary)
            for encoder, each in zip(recipe.encoders, saved.encoders, strict=True)
        ]
        fitted = saved.classifier.restore(recipe.classifier)
        return cls(saved.labels, recipe.on(Workers()), tuple(encodings), fitted, saved.funnel, saved.reweighting)

    @classmethod
    def untrained(cls, recipe: Recipe, encodings: Sequence[Encoding] = ()) -> Self:
        """Internal: the model of a classifier that needs no training."""
        for component in () if encodings else reversed(recipe.components):
            if component.checked().learns:
                unless = ', unless its option "labels" is set' if "labels" in component.options else ""
                raise DiscoFrameError(
                    f"{component} must be trained first{unless}. Run: discoframe train PAIRS -o MODEL"
                )
        encodings = encodings or [Encoding(encoder, encoder.api) for encoder in recipe.encoders]
        labels = tuple(map(normal, recipe.classifier.api.labels))
        return cls(labels, recipe.on(Workers()), tuple(encodings), recipe.classifier.api)

    def saved(self) -> SavedModel:
        """Internal: the model as values that can be stored."""
        return SavedModel.of(
            self.recipe.plans,
            labels=self.labels,
            filters=[SavedComponent.of(step.filter) for step in self.recipe.filters],
            encoders=[SavedComponent.of(each.encoder, each.fitted, each.vocabulary) for each in self.encodings],
            classifier=SavedComponent.of(self.recipe.classifier, self.classifier),
            funnel=self.funnel,
            reweighting=self.reweighting,
        )

    def _prepared(self, pairs: PairSet, workers: Workers | None = None) -> PairSet:
        recipe = self.recipe.on(workers) if workers else self.recipe
        return prepare(recipe.filters, recipe.plan, evolve(pairs, funnel=()))

    def _views(self, batch: PairBatch) -> tuple[View, ...]:
        return tuple([encoding.encode(batch) for encoding in self.encodings])
