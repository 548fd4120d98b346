"""One cell of an experiment, with its components built, and its config with every default filled in."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import asdict, frozen

from discoframe.experiment.config import Config, DataTable, ModelTable, expand
from discoframe.experiment.suite import Origin, renamed
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import Annotator, BaseComponent, Executor, Filter, Miner, Reader
from discoframe.plugin.options import file_options, is_path, values_of
from discoframe.stages.engine import Engine
from discoframe.stages.filter import FilterStep
from discoframe.stages.inputs import Inputs
from discoframe.stages.labels import Selection
from discoframe.stages.layers import LayerPlan, providers
from discoframe.stages.mine import MiningPlan, plan_mining
from discoframe.stages.parser_recipe import ParserRecipe
from discoframe.stages.recipe import Recipe

PACKAGED = "package:"


@frozen(eq=False)
class DataPlan:
    table: DataTable
    inputs: Inputs
    reader: Component[Reader] | None
    selection: Selection
    miners: tuple[Component[Miner], ...]
    filters: tuple[FilterStep, ...]


@frozen(eq=False)
class Cell:
    """One combination of a sweep."""

    number: int
    settings: dict[str, Any]
    positions: tuple[int, ...]
    """Cells that differ only in their seeds have the same."""
    config: Config
    engine: Engine
    data: dict[str, DataPlan]
    """The sets that the cell uses."""
    model: Recipe | ParserRecipe
    corpus: str | None = None
    """Its corpus, where a suite has a model for each. The cells of each corpus are numbered from 0."""

    @property
    def recipe(self) -> Recipe:
        """The model of a cell that labels pairs."""
        assert isinstance(self.model, Recipe)
        return self.model

    def mining(self, name: str, filters: list[Component[Filter]]) -> MiningPlan:
        data = self.data[name]
        return plan_mining(self.engine, data.miners, filters, data.selection, data.table.neighbours)

    def layer_plans(self, name: str) -> list[LayerPlan]:
        """Those of a set's mining and filters."""
        data = self.data[name]
        mining = [self.mining(name, [step.filter for step in data.filters]).layers] if data.miners else []
        return [*mining, *(step.plan for step in data.filters)]

    def annotators(self) -> list[Component[Annotator]]:
        """The preferred ones, then any others that will run. Preferring all in this order changes no plan."""
        plans = [*self.model.plans, *(plan for name in self.data for plan in self.layer_plans(name))]
        used = providers(plans)

        def passed_over(annotator: Component[Annotator]) -> int:
            return sum(used.get(layer, annotator).name != annotator.name for layer in annotator.provides)

        # Listing an annotator for a layer that miners choose for themselves would overrule them.
        by_miners = {layer for data in self.data.values() for layer in self.engine.suiting(data.miners).providers}
        by_miners -= self.engine.providers.keys()
        others = [each for each in used.values() if by_miners.isdisjoint(each.provides)]
        annotators = [*self.engine.annotators, *sorted(others, key=passed_over)]
        return list({each.name: each for each in annotators}.values())

    def defaulted(self, origins: Mapping[str, Origin]) -> dict[str, Any]:
        """The cell's config, with every default filled in, every path absolute, and the user's names for the sets."""
        base, names = self.engine.base.resolve(), {name: each.set for name, each in origins.items() if self.corpus}
        config = renamed(self.config, names)
        data = {names.get(name, name): own for name, own in self.data.items()}
        top = asdict(self.config.experiment, recurse=False, filter=lambda key, _: key.name not in ("sweep", "suite"))
        return top | {
            "executor": top["executor"] and _table(self.engine.build(Executor, top["executor"])),
            "plugins": [str(base / expand(path)) for path in self.config.experiment.plugins],
            "annotators": [_table(each) for each in self.annotators()],
            "data": {name: _defaulted_data(own, config.data[name], base) for name, own in data.items()},
            "model": _defaulted_model(self.model, self.config.model, base),
            "evaluation": asdict(config.evaluation),
        }


def _table(component: Component[BaseComponent]) -> dict[str, Any]:
    """The component's table, with the user's own files at their absolute paths."""
    table, resolved = component.config, values_of(component.instance)

    def portable(kind: str, given: Any, found: Any) -> Any:
        if isinstance(given, tuple | list):
            return [portable(kind, *both) for both in zip(given, found, strict=True)]
        return found if is_path(kind, str(given)) else given

    for name, kind in file_options(component.instance).items():
        if name in table:
            table[name] = portable(kind, table[name], resolved[name])
    return table


def _defaulted_model(recipe: Recipe | ParserRecipe, table: ModelTable, base: Path) -> dict[str, Any]:
    if isinstance(recipe, ParserRecipe):
        start = str(base / table.start) if table.start and (base / table.start).exists() else table.start
        return {"parser": _table(recipe.parser), "start": start, "threshold": table.threshold}
    return {
        "filters": [_table(step.filter) for step in recipe.filters],
        "encoders": [_table(encoder) for encoder in recipe.encoders],
        "classifier": _table(recipe.classifier),
        "prior": recipe.prior,
    }


def _defaulted_data(data: DataPlan, table: DataTable, base: Path) -> dict[str, Any]:
    own_map = isinstance(table.labels, str) and is_path("label_map", table.labels)
    return asdict(table, recurse=False) | {
        "path": [path if path.startswith((PACKAGED, "$", "~")) else str(base / path) for path in table.path],
        "reader": data.reader and _table(data.reader),
        "labels": data.selection.rules if own_map else table.labels,
        "miners": [_table(miner) for miner in data.miners],
        "filters": [_table(step.filter) for step in data.filters],
    }
