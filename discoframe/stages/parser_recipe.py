"""Training a parser: from nothing, or on from an earlier model."""

from collections.abc import Sequence
from functools import cached_property, partial

from attrs import frozen
from xxhash import xxh3_128_digest

from discoframe.data.document import Document
from discoframe.data.funnel import Stage
from discoframe.errors import DiscoFrameError
from discoframe.files import model_folder
from discoframe.plugin.component import Choice, Component
from discoframe.plugin.kinds import BaseComponent, Parser
from discoframe.plugin.training import ParserTraining
from discoframe.runtime.workers import Workers
from discoframe.stages.engine import Engine
from discoframe.stages.inputs import PathLike
from discoframe.stages.layers import LayerPlan
from discoframe.stages.loading import load_model
from discoframe.stages.parse import ParserModel, plan_parsing
from discoframe.stages.saving import why_unsaveable


@frozen
class ParserRecipe:
    parser: Component[Parser]
    plan: LayerPlan
    start: ParserModel | None = None

    @property
    def plans(self) -> list[LayerPlan]:
        return [self.plan]

    @property
    def components(self) -> list[Component[BaseComponent]]:
        return [self.parser]

    @property
    def unsaveable(self) -> str | None:
        """Why its model could not be saved, if it could not."""
        return why_unsaveable([*self.plan.annotators, self.parser])

    @cached_property
    def start_key(self) -> bytes | None:
        """A digest of the model that it goes on from."""
        return xxh3_128_digest(self.start.saved().pack()[model_folder.DESCRIPTION]) if self.start else None

    def fit(
        self, documents: Sequence[Document], seed: int, dev: Sequence[Document] = (), funnel: tuple[Stage, ...] = ()
    ) -> ParserModel:
        parser, annotate = self.parser, self.plan.annotate_documents
        if not parser.learns:
            return ParserModel(parser, parser.api, self.plan.on(Workers()), funnel)
        data = ParserTraining(
            documents=annotate(documents),
            dev=annotate(dev),
            seed=seed,
            start=self.start and self.start.fitted,
            progress=partial(self.plan.workers.progress, parser.name),
        )
        with parser.blamed():
            return ParserModel(parser, parser.api.fit(data), self.plan.on(Workers()), funnel)


def plan_parser(engine: Engine, parser: Choice | None, start: ParserModel | PathLike | None) -> ParserRecipe:
    """With no parser named, it is that of the model to go on from, with the same options, or else the default."""
    if start is None:
        built = engine.build(Parser, engine.registry.defaults.parser if parser is None else parser)
        return ParserRecipe(built, plan_parsing(engine, built))
    model = (
        start if isinstance(start, ParserModel) else load_model(start, engine.annotators, engine.registry, engine.base)
    )
    if not isinstance(model, ParserModel) or not model.parser.learns:
        raise DiscoFrameError(f"{start} is not a trained parser, so training cannot go on from it.")
    built = model.parser if parser is None else engine.build(Parser, parser)
    if type(built.instance) is not type(model.parser.instance):
        raise DiscoFrameError(f"{start} was trained by {model.parser}, so {built} cannot go on from it.")
    return ParserRecipe(built, model.plan.on(engine.workers), model)
