"""Fitting a recipe, or a filter that learns, on labelled pairs."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from discoframe.data.batch import PairBatch
from discoframe.data.funnel import Stage, why_empty
from discoframe.data.hashing import group_keys
from discoframe.data.memo import Memo
from discoframe.data.pairset import PairSet
from discoframe.data.views import View
from discoframe.errors import DiscoFrameError
from discoframe.plugin.component import Choice
from discoframe.plugin.training import Examples, Training
from discoframe.runtime.workers import Workers
from discoframe.stages.encode import Encoding, HeldViews, encoding_funnel
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.filter import FilterStep, apply_filters, plan_filters
from discoframe.stages.layers import refuse_document_layers
from discoframe.stages.model import Model
from discoframe.stages.recipe import Prior, Recipe, plan_recipe, prepare

_CUES = "cue", "connective"


def labelled(pairs: PairSet) -> PairSet:
    """The pairs that have a label. Any others are counted in the funnel."""
    has_label = ~pairs.with_label([None])
    if len(pairs) and not has_label.any():
        raise DiscoFrameError('no pair has a label. Give each a "label", or name the column in the reader\'s options.')
    if has_label.all():
        return pairs
    return pairs.take(has_label).after(Stage.dropping("labelled", len(pairs), {"no label": (~has_label).sum()}))


@frozen(eq=False)
class EncodedPairs:
    """Training pairs as views, on which any number of classifiers can be fitted."""

    encodings: tuple[Encoding, ...]
    stages: list[Training[Sequence[View]]]
    funnel: tuple[Stage, ...]

    @classmethod
    def of(
        cls, recipe: Recipe, prepared: PairSet, seed: int, dev: PairSet | None = None, earlier: PairSet | None = None
    ) -> Self:
        """The pairs are labelled, and have been through `prepare`.

        A classifier is first fitted on any `earlier` pairs, which have labels of their own, and goes on from there.
        """
        require_labels(prepared)
        stages = [training_data(earlier, seed)] if earlier else []
        stages.append(training_data(prepared, seed, dev))
        everything = training_data(earlier + prepared, seed, dev) if earlier else stages[-1]
        encodings, views = zip(*(Encoding.fit(encoder, everything) for encoder in recipe.encoders), strict=True)
        inputs = zip(*views, strict=True)
        encoded = [
            Training[Sequence[View]](
                batches=[batch.of(HeldViews(next(inputs))) for batch in data.batches],
                dev=[batch.of(HeldViews.of(encodings, batch.inputs)) for batch in data.dev],
                labels=data.labels,
                seed=seed,
                once=Memo().once,
            )
            for data in stages
        ]
        return cls(encodings, encoded, prepared.funnel + encoding_funnel(prepared + earlier if earlier else prepared))

    def fit(self, recipe: Recipe) -> Model:
        """`recipe` has the encoders that made the views."""
        classifier, fitted = recipe.classifier, None
        if not classifier.learns:
            return Model.untrained(recipe, self.encodings)
        progress = partial(recipe.plan.workers.progress, classifier.name)
        for data in self.stages:
            own = [evolve(each, labels=each.labels.copy(), weights=each.weights.copy()) for each in data.batches]
            with classifier.blamed():
                fitted = classifier.api.fit(evolve(data, batches=own, start=fitted, progress=progress))
        assert fitted is not None
        return Model(data.labels, recipe.on(Workers()), self.encodings, fitted, self.funnel, _reweighting(recipe, data))


def fit_model(engine: Engine, steps: Iterable[FilterStep], recipe: Recipe, pairs: PairSet) -> Model:
    """Fit a recipe on those of the pairs that have a label and pass the training set's filters."""
    require_labels(training := labelled(pairs))
    for step in steps:
        training = apply_filters(engine, [fit_filter(step, training, engine.seed)], training)
    engine.workers.progress("train", 0, 1, "models")
    model = EncodedPairs.of(recipe, prepare(recipe.filters, recipe.plan, training), engine.seed).fit(recipe)
    engine.workers.progress("train", 1, 1, "models")
    return model


def plan_training(
    engine: Engine, encoders: Choices | None, classifier: Choice | None, filters: Choices, prior: Prior | None = None
) -> tuple[list[FilterStep], Recipe]:
    """The training set's filters, and the model's recipe."""
    steps = plan_filters(engine, filters)
    refuse_document_layers(engine, [step.filter.checked() for step in steps])
    replayed = [step.filter for step in steps if step.filter.api.replayable]
    recipe = plan_recipe(engine, encoders, classifier, replayed, prior=prior)
    for component in recipe.components:
        component.checked()
    return [step for step in steps if step.filter not in replayed], recipe


def _reweighting(recipe: Recipe, data: Training[object]) -> tuple[float, ...]:
    """By Bayes's rule, another prior multiplies each label's probability by its new share over its old."""
    if recipe.prior is None:
        return ()
    shares = dict.fromkeys(data.labels, 1.0) if isinstance(recipe.prior, str) else recipe.prior
    if absent := set(data.labels) - shares.keys():
        raise DiscoFrameError(f'prior: it gives no share for the label "{min(absent)}".')
    factors = np.array([shares[label] for label in data.labels]) / data.label_weights()
    return tuple((factors / factors.max()).tolist())


def fit_filter(step: FilterStep, pairs: PairSet, seed: int) -> FilterStep:
    """The step as it applies to these training pairs."""
    if not step.filter.learns:
        return step
    with step.filter.blamed():
        fitted = step.filter.api.fit(training_data(pairs.annotated_by(step.plan), seed))
    return FilterStep(evolve(step.filter, instance=fitted), step.plan, fitted=True)


def require_labels(pairs: PairSet) -> tuple[str, ...]:
    """The labels of a training set, of which there must be two or more."""
    labels = tuple(sorted(pairs.label_counts()))
    if not labels:
        raise DiscoFrameError(f"there are no pairs to train on.{why_empty(pairs.funnel)}")
    if len(labels) == 1:
        raise DiscoFrameError(
            f'every training pair has the label "{labels[0]}", and training needs two or more.{why_empty(pairs.funnel)}'
        )
    return labels


def training_data(pairs: PairSet, seed: int, dev: PairSet | None = None) -> Training[PairBatch]:
    """Pairs without a label, which only `encode` lets through, have the label ""."""
    labels = tuple(sorted({label or "" for label in pairs.label_counts()}))
    known = dev.take(dev.with_label(labels)) if dev else PairSet()
    return Training(batches=_examples(pairs, labels), dev=_examples(known, labels), labels=labels, seed=seed)


def _examples(pairs: PairSet, labels: Sequence[str]) -> list[Examples[PairBatch]]:
    index = {label or None: i for i, label in enumerate(labels)}
    groups = np.split(group_keys(pairs), np.cumsum([len(batch) for batch in pairs.batches]))
    return [
        Examples(
            inputs=batch,
            labels=_mapped(batch, "label", index.get).astype(np.int64),
            weights=np.full(len(batch), batch.weight),
            groups=keys,
            cues=[cue or supplied for cue, supplied in zip(*(_mapped(batch, name) for name in _CUES), strict=True)],
        )
        for batch, keys in zip(pairs.batches, groups, strict=False)
    ]


def _mapped(batch: PairBatch, name: str, function: Callable[[Any], object] = lambda value: value) -> NDArray[Any]:
    """A column, with one call and one object for each distinct value."""
    values, codes = batch.codes(name)
    return np.array(list(map(function, values)), object)[codes]
