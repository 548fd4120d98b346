"""Finding the model that a user names."""

import os
from pathlib import Path

from discoframe.errors import DiscoFrameError, located
from discoframe.files import model_folder
from discoframe.plugin.kinds import Parser
from discoframe.plugin.registry import Registry
from discoframe.plugin.spec import package_file
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.inputs import PathLike
from discoframe.stages.model import Model
from discoframe.stages.parse import ParserModel
from discoframe.stages.recipe import plan_recipe
from discoframe.stages.saving import SavedModel


def load_model(
    name: PathLike, annotators: Choices, registry: Registry | None, base: Path = Path()
) -> Model | ParserModel:
    """The model in a folder; or else a packaged one, or a parser or classifier that needs no training."""
    registry, path = registry or Registry(), base / name
    if not os.path.lexists(path / model_folder.DESCRIPTION):
        choice = registry.defaults.models.get(os.fspath(name), os.fspath(name))
        component, _, options = choice.partition(":")
        kinds = {each.kind for each in registry.entries() if component in (each.name, each.qualified)}
        engine = Engine(registry, annotators=annotators, jobs=1, base=base)
        if "parser" in kinds:
            return ParserModel.untrained(engine, engine.build(Parser, choice))
        if "classifier" in kinds:
            return Model.untrained(plan_recipe(engine, classifier=choice))
        if "=" in options and not path.exists():
            raise DiscoFrameError(f'there is no classifier or parser "{component}". Is its plugin loaded?')
        path = package_file(choice) if choice in registry.defaults.models.values() else path
    saved = SavedModel.unpack(model_folder.reader(path), path)
    with located(str(name)):
        return (ParserModel if saved.parser else Model).from_saved(saved, registry, annotators)


def parser_of(model: ParserModel | PathLike, registry: Registry | None, remedy: str) -> ParserModel:
    found = model if isinstance(model, ParserModel) else load_model(model, (), registry)
    if not isinstance(found, ParserModel):
        raise DiscoFrameError(f"{model} is a model of pairs, and not a parser. {remedy}")
    return found


def model_of_pairs(model: Model | PathLike, annotators: Choices, registry: Registry | None) -> Model:
    found = model if isinstance(model, Model | ParserModel) else load_model(model, annotators, registry)
    if not isinstance(found, Model):
        raise DiscoFrameError(f"{model} is a parser, which takes running text and not pairs. Use it with `analyze`.")
    return found
