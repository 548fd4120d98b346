"""Training, loading and evaluating models."""

from collections.abc import Iterable

from attrs import evolve

from discoframe.data.labels import normal
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError
from discoframe.evaluation.metrics import Judged
from discoframe.evaluation.scores import Scores, score, unknown_labels
from discoframe.library.pairs import Choices, PairInput, as_pairs
from discoframe.plugin.component import Choice
from discoframe.plugin.registry import Registry
from discoframe.stages.engine import Engine
from discoframe.stages.filter import FilterStep, apply_filters, plan_filters
from discoframe.stages.inputs import PathLike
from discoframe.stages.layers import refuse_document_layers
from discoframe.stages.model import Model
from discoframe.stages.recipe import Prior, Recipe, plan_recipe
from discoframe.stages.train import Encoded, fit_filter, labelled, require_labels, why_empty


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


def fit_model(engine: Engine, steps: Iterable[FilterStep], recipe: Recipe, pairs: PairSet) -> Model:
    require_labels(training := labelled(pairs))
    for step in steps:
        training = apply_filters(engine, [fit_filter(step, training, engine.seed)], training)
    engine.workers.progress("train", 0, 1, "models")
    model = Encoded.of(recipe, recipe.prepare(training), engine.seed).fit(recipe)
    engine.workers.progress("train", 1, 1, "models")
    return model


def plan_training(
    engine: Engine, encoders: Choices | None, classifier: Choice | None, filters: Choices, prior: Prior | None = None
) -> tuple[list[FilterStep], Recipe]:
    """The training set's filters, and the model's recipe."""
    steps = plan_filters(engine, [each.checked() for each in engine.build_all("filter", filters)])
    refuse_document_layers(step.filter for step in steps)
    recipe = plan_recipe(engine, encoders, classifier, [step.filter for step in steps if step.replayable], prior=prior)
    for component in recipe.components:
        component.checked()
    return [step for step in steps if not step.replayable], recipe


def load(path: PathLike, *, annotators: Choices = (), registry: Registry | None = None) -> Model:
    """Open a saved model. Its components are found by name in the registry; its files run no code.

    `annotators` replace those that it was trained with, for the layers that they provide.
    """
    return Model.load(path, registry, annotators)


def evaluate(
    model: Model | PathLike, pairs: PairInput, *, jobs: int | None = None, registry: Registry | None = None
) -> Scores:
    """Score a model, or a saved one, on labelled pairs. A gold label that the model lacks counts against it."""
    model = model if isinstance(model, Model) else load(model, registry=registry)
    with Engine(registry, jobs=jobs) as engine:
        gold = labelled(as_pairs(engine, pairs))
        if not len(gold):
            raise DiscoFrameError(f"there are no pairs to evaluate on.{why_empty(gold)}")
        found = {*gold.label_counts(), *(label for others in gold.column("other_labels") for label in others)}
        # An `Estimator` keeps its classes as they are spelt.
        labels = list(map(normal, model.labels))
        if found.isdisjoint(labels):
            raise DiscoFrameError(
                f"the pairs have the labels {', '.join(sorted(found)[:8])}, and the model has "
                f"{', '.join(model.labels[:8])}. Read the pairs through a label map."
            )
        scores = score(Judged.of(gold, labels, model.probabilities(gold, engine.workers).argmax(axis=1)), gold)
        return evolve(scores, unknown_labels=unknown_labels(gold, labels))
