"""Training, loading and evaluating models."""

import os
from pathlib import Path
from typing import Any

from attrs import evolve

from discoframe.data.funnel import why_empty
from discoframe.data.labels import normal
from discoframe.errors import DiscoFrameError, located
from discoframe.evaluation.metrics import Predictions
from discoframe.evaluation.scores import Scores, score, unknown_labels
from discoframe.files import model_folder
from discoframe.library.pairs import PairInput, as_pairs
from discoframe.plugin.component import Choice
from discoframe.plugin.kinds import Parser
from discoframe.plugin.registry import Registry
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.inputs import PathLike
from discoframe.stages.model import Model
from discoframe.stages.parse import ParserModel
from discoframe.stages.recipe import Prior, plan_recipe
from discoframe.stages.saving import SavedModel
from discoframe.stages.train import fit_model, labelled, plan_training


def train(
    pairs: PairInput,
    *,
    encoders: Choices | None = None,
    classifier: Choice | None = None,
    filters: Choices = (),
    prior: Prior | None = None,
    annotators: Choices = (),
    seed: int = 0,
    jobs: int | None = None,
    registry: Registry | None = None,
) -> Model:
    """Fit a model on labelled pairs.

    Filters that only narrow spans become part of the model, and are replayed whenever it predicts.
    Any others run first, and shape the training set alone. `prior` gives the labels' shares where the model
    will be used, or is "uniform".
    """
    with Engine(registry, annotators=annotators, jobs=jobs, seed=seed) as engine:
        steps, recipe = plan_training(engine, encoders, classifier, filters, prior)
        return fit_model(engine, steps, recipe, as_pairs(engine, pairs))


def load(path: PathLike, *, annotators: Choices = (), registry: Registry | None = None) -> Model | Any:
    """Open a saved `Model` or `ParserModel`. Its components are found by name in the registry; its files run no code.

    `annotators` replace those that it was trained with, for the layers that they provide. In place of a path, you may
    name a classifier or a parser that needs no training.
    """
    if not os.path.lexists(Path(path, model_folder.DESCRIPTION)):
        engine, choice = Engine(registry, annotators=annotators, jobs=1), os.fspath(path)
        name = choice.partition(":")[0]
        entries = [each for each in engine.registry.entries() if name in (each.name, each.qualified)]
        if any(each.kind == "parser" for each in entries):
            return ParserModel.untrained(engine, engine.build(Parser, choice))
        if any(each.kind == "classifier" for each in entries):
            return Model.untrained(plan_recipe(engine, classifier=choice))
    saved = SavedModel.unpack(model_folder.reader(Path(path)), Path(path))
    with located(str(path)):
        return (ParserModel if saved.parser else Model).from_saved(saved, registry, annotators)


def pair_model(model: Model | PathLike, annotators: Choices, registry: Registry | None) -> Model:
    found = model if isinstance(model, Model | ParserModel) else load(model, annotators=annotators, registry=registry)
    if not isinstance(found, Model):
        raise DiscoFrameError(f"{model} is a parser, which takes running text and not pairs. Use it with `analyze`.")
    return found


def evaluate(
    model: Model | PathLike, pairs: PairInput, *, jobs: int | None = None, registry: Registry | None = None
) -> Scores:
    """Score a model, or a saved one, on labelled pairs. A gold label that the model lacks counts against it."""
    model = pair_model(model, (), registry)
    with Engine(registry, jobs=jobs) as engine:
        gold = labelled(as_pairs(engine, pairs))
        if not len(gold):
            raise DiscoFrameError(f"there are no pairs to evaluate on.{why_empty(gold.funnel)}")
        labels = list(map(normal, model.labels))  # An `Estimator` keeps its classes as they are spelt.
        if sum((unknown := unknown_labels(gold, labels)).values()) == len(gold):
            raise DiscoFrameError(
                f"the pairs have the labels {', '.join(sorted(unknown)[:8])}, and the model has "
                f"{', '.join(model.labels[:8])}. Read the pairs through a label map."
            )
        probabilities, failures = model.run(gold, engine.workers)
        engine.finish(*failures)
        return evolve(score(Predictions.of(gold, labels, probabilities.argmax(axis=1)), gold), unknown_labels=unknown)
