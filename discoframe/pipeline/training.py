"""Fitting a recipe, or a filter that learns, on labelled pairs."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from attrs import evolve

from discoframe.data.batch import PairBatch
from discoframe.data.errors import DiscoFrameError
from discoframe.data.funnel import Stage
from discoframe.data.keys import group_keys
from discoframe.data.pairset import PairSet
from discoframe.pipeline.encoding import Encoding
from discoframe.pipeline.filtering import FilterStep
from discoframe.pipeline.model import Model
from discoframe.pipeline.recipe import Recipe
from discoframe.pipeline.workers import Workers
from discoframe.plugin.training import Examples, Training


def labelled(pairs: PairSet) -> PairSet:
    """The pairs that have a label. Any others are counted in the funnel."""
    has_label = np.array([label is not None for label in pairs.column("label")], bool)
    if len(pairs) and not has_label.any():
        raise DiscoFrameError('no pair has a label. Give each a "label", or name the column in the reader\'s options.')
    if has_label.all():
        return pairs
    return pairs.take(has_label).after(Stage.dropping("labelled", len(pairs), {"no label": (~has_label).sum()}))


def fit(
    recipe: Recipe, prepared: PairSet, *, seed: int = 0, dev: PairSet | None = None, earlier: PairSet | None = None
) -> Model:
    """A model of labelled pairs that have been through `recipe.prepare`.

    The classifier is first fitted on any `earlier` pairs, which have labels of their own, and goes on from there.
    """
    require_labels(prepared)
    stages = [training_data(earlier, seed)] if earlier else []
    stages.append(training_data(prepared, seed, dev))
    everything = training_data(earlier + prepared, seed, dev) if earlier else stages[-1]
    encodings, views = zip(*(Encoding.fit(encoder, everything) for encoder in recipe.encoders), strict=True)
    inputs, fitted = zip(*views, strict=True), None
    for data in stages:
        encoded = Training(
            batches=[batch.of(next(inputs)) for batch in data.batches],
            dev=[batch.of(tuple([each.encode(batch.inputs) for each in encodings])) for batch in data.dev],
            labels=data.labels,
            seed=seed,
            start=fitted,
            progress=partial(recipe.plan.workers.progress, recipe.classifier.name),
        )
        with recipe.classifier.blamed():
            fitted = recipe.classifier.instance.fit(encoded)
    return Model(data.labels, recipe.on(Workers()), encodings, fitted, prepared.funnel, _reweighting(recipe, data))


def _reweighting(recipe: Recipe, data: Training[PairBatch]) -> tuple[float, ...]:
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
    if not step.learns:
        return step
    with step.filter.blamed():
        fitted = step.filter.instance.fit(training_data(pairs.annotated_by(step.plan), seed))
    return evolve(step, filter=evolve(step.filter, instance=fitted))


def require_labels(pairs: PairSet) -> tuple[str, ...]:
    """The labels of a training set, of which there must be two or more."""
    labels = tuple(sorted(pairs.label_counts()))
    if not labels:
        raise DiscoFrameError(f"there are no pairs to train on.{why_empty(pairs)}")
    if len(labels) == 1:
        raise DiscoFrameError(
            f'every training pair has the label "{labels[0]}", and training needs two or more.{why_empty(pairs)}'
        )
    return labels


def training_data(pairs: PairSet, seed: int, dev: PairSet | None = None) -> Training[PairBatch]:
    """Pairs without a label, which only `encode` lets through, have the label ""."""
    labels = tuple(sorted({label or "" for label in pairs.label_counts()}))
    known = dev.take(np.isin(dev.column("label"), labels)) if dev else PairSet()
    return Training(batches=_examples(pairs, labels), dev=_examples(known, labels), labels=labels, seed=seed)


def why_empty(pairs: PairSet) -> str:
    """The commonest reasons for which pairs were left out, to end a message with."""
    reasons = [(count, reason, stage.name) for stage in pairs.funnel for reason, count in stage.dropped.items()]
    worst = [f"{count:,} at {name} ({reason})" for count, reason, name in sorted(reasons, reverse=True)[:3]]
    return f" Left out: {'; '.join(worst)}." if worst else ""


def _examples(pairs: PairSet, labels: Sequence[str]) -> list[Examples[PairBatch]]:
    index = {label or None: i for i, label in enumerate(labels)}
    groups = np.split(group_keys(pairs), np.cumsum([len(batch) for batch in pairs.batches]))
    return [
        Examples(
            inputs=batch,
            labels=np.fromiter(map(index.__getitem__, batch.column("label")), np.int64, len(batch)),
            weights=np.full(len(batch), batch.weight),
            groups=keys,
            cues=[
                cue or supplied for cue, supplied in zip(batch.column("cue"), batch.column("connective"), strict=True)
            ],
        )
        for batch, keys in zip(pairs.batches, groups, strict=False)
    ]
