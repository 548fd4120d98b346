"""A recipe: the components of a model, checked against each other before any data is read."""

from functools import partial
from typing import Literal, Self, TypeAlias

from attrs import evolve, field, frozen

from discoframe.data.batch import PairBatch
from discoframe.data.labels import normal
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError, located
from discoframe.plugin.component import Choice, Component
from discoframe.plugin.kinds import Annotator, BaseComponent, Classifier, Encoder
from discoframe.plugin.options import convert
from discoframe.plugin.registry import Registry
from discoframe.runtime.workers import Workers
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.filter import FilterStep, plan_filters
from discoframe.stages.layers import LayerPlan, plan_layers, refuse_document_layers, required
from discoframe.stages.saving import why_unsaveable

Prior: TypeAlias = Literal["uniform"] | dict[str, float]
"""The labels' shares where the model will be used, if they differ from those in training."""


@frozen
class Recipe:
    filters: tuple[FilterStep, ...]
    encoders: tuple[Component[Encoder], ...]
    classifier: Component[Classifier]
    plan: LayerPlan
    """The layers that the encoders need."""
    prior: Prior | None = field(default=None, eq=repr)

    @property
    def plans(self) -> list[LayerPlan]:
        return [*(step.plan for step in self.filters), self.plan]

    @property
    def components(self) -> list[Component[BaseComponent]]:
        return [*(step.filter for step in self.filters), *self.encoders, self.classifier]

    @property
    def annotators(self) -> list[Component[Annotator]]:
        return list({annotator.name: annotator for plan in self.plans for annotator in plan.annotators}.values())

    @property
    def unsaveable(self) -> str | None:
        """Why its model could not be saved, if it could not."""
        return why_unsaveable([*self.annotators, *self.components])

    def on(self, workers: Workers) -> Self:
        return evolve(self, filters=tuple([step.on(workers) for step in self.filters]), plan=self.plan.on(workers))


def prepare(filters: tuple[FilterStep, ...], plan: LayerPlan, pairs: PairSet) -> PairSet:
    """The pairs as a recipe's encoders will see them. It involves no learning, so folds may share the result."""
    for step in filters:
        pairs = step.replay(pairs)
    return pairs.annotated_by(plan)


def intern(plan: LayerPlan, required_layers: frozenset[str], prepared: PairSet) -> None:
    """Annotate and intern now, so that folds find the symbols ready. Workers leave those of disk shards there."""
    work = partial(_intern, sorted(required_layers.intersection(["token", *plan.token_layers])))
    list(plan.workers.map(work, [batch for batch in prepared.batches if batch.on_disk and required_layers]))
    list(map(work, [batch for batch in prepared.batches if not batch.on_disk]))


def _intern(layers: list[str], batch: PairBatch) -> None:
    for layer in layers:
        batch.symbols(layer)


def plan_recipe(
    engine: Engine,
    encoders: Choices | None = None,
    classifier: Choice | None = None,
    filters: Choices = (),
    *,
    prior: Prior | None = None,
    prefix: str = "",
) -> Recipe:
    """Whatever is left open comes from the registry's defaults. `prefix` names the config table in messages."""
    defaults = engine.registry.defaults
    with located(prefix and f"{prefix}.classifier"):
        learner = engine.build(Classifier, defaults.classifier if classifier is None else classifier)
    with located(prefix and f"{prefix}.encoders"):
        built = engine.build_all(Encoder, usual_encoders(engine.registry, learner) if encoders is None else encoders)
        refuse_document_layers(engine, built)
        _check_views(built, learner)
        plan = plan_layers(engine, required(built) - {"sentence"})
    with located(prefix and f"{prefix}.filters"):
        steps = plan_filters(engine, filters)
        refuse_document_layers(engine, [step.filter for step in steps])
        for step in steps:
            if not step.filter.api.replayable:
                raise DiscoFrameError(
                    f"{step.filter} drops pairs or reads their labels or cues, so it cannot be part of a model. "
                    "Put it among the data set's filters."
                )
    with located(f"{prefix}.prior".lstrip(".")):
        if isinstance(prior := convert(prior, Prior | None), dict):
            prior = {normal(label): share for label, share in prior.items()}
            if not all(share > 0 for share in prior.values()):
                raise DiscoFrameError("each share must be above 0.")
        if prior and not learner.learns:
            raise DiscoFrameError(f"{learner} is not trained, so its labels have no shares to change.")
    return Recipe(steps, built, learner, plan, prior)


def usual_encoders(registry: Registry, classifier: Component[Classifier]) -> list[Choice]:
    """The encoders of a classifier for which the user names none."""
    defaults = registry.defaults.encoders
    return list(classifier.api.encoders) or defaults.get(classifier.name) or defaults.get("*", [])


def _check_views(encoders: tuple[Component[Encoder], ...], classifier: Component[Classifier]) -> None:
    if not encoders:
        raise DiscoFrameError("a model needs at least one encoder.")
    for encoder in encoders:
        if (accepted := classifier.api.accepts) is not None and encoder.api.view not in accepted:
            raise DiscoFrameError(
                f"{classifier} takes {' or '.join(sorted(view.__name__ for view in accepted))} views, "
                f"and {encoder} gives {encoder.api.view.__name__}. Choose another encoder or classifier."
            )
    for view in set(classifier.api.needs) - {encoder.api.view for encoder in encoders}:
        raise DiscoFrameError(f"{classifier} needs a {view.__name__} view. Add an encoder that gives one.")
