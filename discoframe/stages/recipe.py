"""A recipe: the components of a model, checked against each other before any data is read."""

from collections.abc import Iterable
from functools import partial
from typing import Any, Literal, Self, TypeAlias

from attrs import evolve, frozen

from discoframe.data.batch import PairBatch
from discoframe.data.document import WORD_LAYERS
from discoframe.data.labels import normal
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError, located
from discoframe.plugin.component import Choice, Component
from discoframe.plugin.options import convert
from discoframe.runtime.workers import Workers
from discoframe.stages.encode import view_of
from discoframe.stages.engine import Engine
from discoframe.stages.filter import FilterStep, plan_filters
from discoframe.stages.layers import LayerPlan, plan_layers, refuse_document_layers, required

Prior: TypeAlias = Literal["uniform"] | dict[str, float]
"""The labels' shares where the model will be used, if they differ from those in training."""


@frozen(eq=False)
class Recipe:
    filters: tuple[FilterStep, ...]
    encoders: tuple[Component[Any], ...]
    classifier: Component[Any]
    plan: LayerPlan
    """The layers that the encoders need."""
    prior: Prior | None = None

    @property
    def plans(self) -> list[LayerPlan]:
        return [*(step.plan for step in self.filters), self.plan]

    @property
    def components(self) -> list[Component[Any]]:
        return [*(step.filter for step in self.filters), *self.encoders, self.classifier]

    @property
    def annotators(self) -> list[Component[Any]]:
        return list({annotator.name: annotator for plan in self.plans for annotator in plan.annotators}.values())

    def on(self, workers: Workers) -> Self:
        return evolve(self, filters=tuple([step.on(workers) for step in self.filters]), plan=self.plan.on(workers))

    def prepare(self, pairs: PairSet) -> PairSet:
        """The pairs as the encoders will see them. It involves no learning, so folds may share the result."""
        for step in self.filters:
            pairs = step.replay(pairs)
        return pairs.annotated_by(self.plan)

    def intern(self, prepared: PairSet) -> None:
        """Annotate and intern now, so that folds find the symbols ready. Workers leave those of disk shards there.

        If `plan` prepared the pairs, its `failures` then include those of the workers.
        """
        layers = sorted(required(self.encoders).intersection(("token", *WORD_LAYERS)))
        on_disk = [batch for batch in prepared.batches if batch.on_disk]
        intern = partial(_intern, self.plan, layers)
        self.plan.failures.update(*self.plan.workers.map(intern, on_disk if layers else ()))
        for batch in prepared.batches:
            if not batch.on_disk:
                intern(batch)


def _intern(plan: LayerPlan, layers: Iterable[str], batch: PairBatch) -> set[str]:
    for layer in layers:
        batch.symbols(layer)
    return plan.failures


def plan_recipe(
    engine: Engine,
    encoders: Choice | Iterable[Choice] | None = None,
    classifier: Choice | None = None,
    filters: Choice | Iterable[Choice] = (),
    *,
    prior: Prior | None = None,
    prefix: str = "",
) -> Recipe:
    """Whatever is left open comes from the registry's defaults. `prefix` names the config table in messages."""
    defaults = engine.registry.defaults
    with located(prefix and f"{prefix}.classifier"):
        learner = engine.build("classifier", defaults.classifier if classifier is None else classifier)
    with located(prefix and f"{prefix}.encoders"):
        built = engine.build_all("encoder", defaults.encoders_for(learner.name) if encoders is None else encoders)
        if not built:
            raise DiscoFrameError("a model needs at least one encoder.")
        refuse_document_layers(built)
        for encoder in built:
            _check_view(encoder, learner)
        for view in set(getattr(learner.instance, "needs", ())) - set(map(view_of, built)):
            raise DiscoFrameError(f"{learner} needs a {view.__name__} view. Add an encoder that gives one.")
        plan = plan_layers(engine, required(built) - {"sentence"})
    with located(prefix and f"{prefix}.filters"):
        steps = plan_filters(engine, engine.build_all("filter", filters))
        refuse_document_layers(step.filter for step in steps)
        for step in steps:
            if not step.replayable:
                raise DiscoFrameError(
                    f"{step.filter} drops pairs or reads their labels or cues, so it cannot be part of a model. "
                    "Put it among the data set's filters."
                )
    with located(f"{prefix}.prior".lstrip(".")):
        if isinstance(prior := convert(prior, Prior | None), dict):
            prior = {normal(label): share for label, share in prior.items()}
            if not all(share > 0 for share in prior.values()):
                raise DiscoFrameError("each share must be above 0.")
    return Recipe(steps, built, learner, plan, prior)


def _check_view(encoder: Component[Any], classifier: Component[Any]) -> None:
    accepted = getattr(classifier.instance, "accepts", None)
    if accepted is not None and view_of(encoder) not in accepted:
        raise DiscoFrameError(
            f"{classifier} takes {' or '.join(sorted(view.__name__ for view in accepted))} views, "
            f"and {encoder} gives {view_of(encoder).__name__}. Choose another encoder or classifier."
        )
