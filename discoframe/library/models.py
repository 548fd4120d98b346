"""Training, loading and evaluating models."""

from collections.abc import Iterable
from typing import Any

from attrs import evolve

from discoframe.data.funnel import Stage, why_empty
from discoframe.data.labels import normal
from discoframe.data.pairset import PairSet
from discoframe.data.probabilities import best_labels
from discoframe.errors import DiscoFrameError
from discoframe.evaluation.metrics import Predictions
from discoframe.evaluation.scores import Scores, score, unknown_labels
from discoframe.library.pairs import PairInput, as_pairs
from discoframe.plugin.component import Choice
from discoframe.plugin.registry import Registry
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.inputs import PathLike
from discoframe.stages.loading import load_model, model_of_pairs
from discoframe.stages.model import Model
from discoframe.stages.recipe import Prior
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
    name a packaged parser, or a classifier or a parser that needs no training.
    """
    return load_model(path, annotators, registry)


def evaluate(
    model: Model | PathLike,
    pairs: PairInput,
    *,
    by: str | Iterable[str] = (),
    threshold: float = 0.0,
    jobs: int | None = None,
    registry: Registry | None = None,
) -> Scores:
    """Score a model, or a saved one, on labelled pairs. A gold label that the model lacks counts against it.

    So does a pair on which it abstains, or whose best probability is under `threshold`.
    `by` names columns to break the accuracy down by.
    """
    model = model_of_pairs(model, (), registry)
    with Engine(registry, jobs=jobs) as engine:
        gold = require_pairs(labelled(as_pairs(engine, pairs)))
        predictions, unknown, failures = predictions_of(model, gold, engine, threshold)
        engine.finish(*failures)
        return evolve(score(predictions, gold, by=[by] if isinstance(by, str) else list(by)), unknown_labels=unknown)


def require_pairs(gold: PairSet) -> PairSet:
    if not len(gold):
        raise DiscoFrameError(f"there are no pairs to evaluate on.{why_empty(gold.funnel)}")
    return gold


def predictions_of(
    model: Model, gold: PairSet, engine: Engine, threshold: float
) -> tuple[Predictions, dict[str, int], tuple[Stage, ...]]:
    """The model's predictions, the gold labels that it lacks, and the counts of annotators' failures."""
    labels = list(map(normal, model.labels))  # An `Estimator` keeps its classes as they are spelt.
    if sum((unknown := unknown_labels(gold, labels)).values()) == len(gold):
        raise DiscoFrameError(
            f"the pairs have the labels {', '.join(sorted(unknown)[:8])}, and the model has "
            f"{', '.join(model.labels[:8])}. Read the pairs through a label map."
        )
    probabilities, failures = model.run(gold, engine.workers)
    return Predictions.of(gold, labels, best_labels(probabilities, threshold)), unknown, failures
