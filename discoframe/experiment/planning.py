"""Planning an experiment: every cell's components and files are checked before any data is read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from attrs import asdict, evolve, field, frozen

from discoframe.errors import DiscoFrameError, located
from discoframe.experiment import sweep
from discoframe.experiment.config import (
    Config,
    DataTable,
    Experiment,
    ModelTable,
    expand,
    parse_config,
    with_default_dev,
)
from discoframe.files.source import Source
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import Annotator, BaseComponent, Executor, Filter, Miner, Reader
from discoframe.plugin.options import file_options, is_path, structure, values_of
from discoframe.plugin.registry import Registry
from discoframe.plugin.spec import package_file
from discoframe.stages.engine import Engine
from discoframe.stages.filter import FilterStep, plan_filters
from discoframe.stages.inputs import Inputs, PathLike, find_inputs
from discoframe.stages.labels import Selection, selection
from discoframe.stages.layers import LayerPlan, providers, refuse_document_layers
from discoframe.stages.mine import MiningPlan, plan_mining
from discoframe.stages.parser_recipe import ParserRecipe, plan_parser
from discoframe.stages.recipe import Recipe, plan_recipe, usual_encoders

QUICKSTART = "quickstart"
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

    def defaulted(self) -> dict[str, Any]:
        """The cell's config with every default filled in and every path absolute."""
        base = self.engine.base.resolve()
        top = asdict(self.config.experiment, recurse=False, filter=lambda key, _: key.name != "sweep")
        return top | {
            "executor": top["executor"] and _table(self.engine.build(Executor, top["executor"])),
            "plugins": [str(base / expand(path)) for path in self.config.experiment.plugins],
            "annotators": [_table(each) for each in self.annotators()],
            "data": {name: _defaulted_data(data, base) for name, data in self.data.items()},
            "model": _defaulted_model(self.model, self.config.model, base),
            "evaluation": asdict(self.config.evaluation),
        }


@frozen(eq=False)
class Plan:
    """A checked experiment. Closing its engine stops the workers that all its cells share."""

    name: str
    engine: Engine
    cells: list[Cell]
    sweep: dict[str, list[Any]]
    missing: list[str] = field(factory=list)
    """The files and resources that are absent. Only a dry run goes on without them."""
    notes: list[str] = field(factory=list)
    """What the user should know before the run starts."""


def plan_experiment(
    experiment: PathLike | Mapping[str, Any],
    settings: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
    *,
    dry_run: bool = False,
) -> Plan:
    path = None if isinstance(experiment, Mapping) else _config_file(experiment)
    base = path.parent if path else Path()
    with located(str(path or "")):
        tables = {"name": path.stem} | Source(path).toml() if path else dict(experiment)  # type: ignore[arg-type]
        registry = registry.copy() if registry else Registry()
        tables = sweep.overridden(_with_default_model(tables, settings or {}, registry), settings or {})
        top = structure(Experiment, tables, "an experiment", "key")
        with located("plugins"):
            for plugin in top.plugins:
                registry.add(base / expand(plugin))
        with located("executor"):
            engine = Engine(registry, jobs=top.jobs, executor=top.executor, base=base, cache=top.cache)
        combinations = list(sweep.cells(tables))
        configs = [parse_config(each.tables) for each in combinations]
        if len({config.model.parses for config in configs}) > 1:
            raise DiscoFrameError("sweep: parsers and models of pairs are scored differently. Run each on its own.")
        if len({each.positions for each in combinations}) > 1:
            configs = with_default_dev(configs)
        planner = _Planner(engine, dry_run)
        cells = list(map(planner.cell, count(), combinations, configs))
    return Plan(
        top.name,
        engine,
        [evolve(cell, settings=engine.without_secrets(cell.settings)) for cell in cells],
        engine.without_secrets(sweep.axes(tables)),
        list(dict.fromkeys(planner.missing)),
        list(dict.fromkeys(planner.notes)),
    )


class _Planner:
    def __init__(self, engine: Engine, dry_run: bool) -> None:
        self._engine = engine
        self._dry_run = dry_run
        self._inputs: dict[object, Inputs] = {}
        self._ids: dict[Path | None, str] = {}
        self.missing: list[str] = []
        self.notes: list[str] = []

    def cell(self, number: int, combination: sweep.Combination, config: Config) -> Cell:
        with located("annotators"):
            engine = self._engine.variant(config.experiment.annotators, config.experiment.seed)
        model, evaluation = config.model, config.evaluation
        recipe: Recipe | ParserRecipe
        if model.parses:
            with located("model"):
                recipe = plan_parser(engine, model.parser, model.start and expand(model.start))
        else:
            recipe = plan_recipe(
                engine, model.encoders, model.classifier, model.filters, prior=model.prior, prefix="model"
            )
        if isinstance(recipe, Recipe) and evaluation.pretrain and not recipe.classifier.api.continues:
            raise DiscoFrameError(
                f"evaluation.pretrain: {recipe.classifier} cannot go on from an earlier model. Mix the sets in train."
            )
        if reason := recipe.unsaveable:
            self.notes.append(f"No model will be saved if this is chosen: {reason}")
        if not evaluation.remove_leaks:
            self.notes.append("remove_leaks is off, so training keeps any pairs that overlap the held-out ones.")
        used = {config.train, *config.other_training, *evaluation.test, *evaluation.dev}
        used |= {
            lender for name, table in config.data.items() if name in used for lender in (table.borrow or {}).values()
        }
        data = {name: self._data(engine, name, table, name in used) for name, table in config.data.items()}
        cell = Cell(
            number, *combination[:2], config, engine, {name: data[name] for name in data if name in used}, recipe
        )
        with self._may_be_missing("model"):
            for component in recipe.components:
                component.checked()
        for name, plan in cell.data.items():
            if name != config.train and (learner := next((step for step in plan.filters if step.filter.learns), None)):
                raise DiscoFrameError(
                    f"data.{name}.filters: {learner.filter} learns, so only the first training set can use it."
                )
            with self._may_be_missing(f"data.{name}"):
                for component in (*plan.miners, *(step.filter for step in plan.filters)):
                    component.checked()
                for each in (*cell.layer_plans(name), *recipe.plans):
                    each.check(plan.inputs.given_layers)
        return cell

    def _data(self, engine: Engine, name: str, table: DataTable, used: bool) -> DataPlan:
        with located(f"data.{name}.reader"):
            reader = None if table.reader is None else engine.build(Reader, table.reader)
        with located(f"data.{name}.miners"):
            miners = engine.build_all(Miner, table.miners)
        with located(f"data.{name}.filters"):
            filters = engine.build_all(Filter, table.filters)
            if not miners:
                refuse_document_layers(engine, filters)
            steps = plan_filters(engine, filters)
        with located(f"data.{name}.labels"):
            chosen = selection(engine, table.types, table.labels)
        key = table.path, reader, bool(miners)
        with self._may_be_missing(f"data.{name}.path"):
            if used and key not in self._inputs:
                paths = [_data_path(path) for path in table.path]
                self._inputs[key] = find_inputs(engine, paths, "documents" if miners else "pairs", reader)
                # A file that two sets reach from different folders must be one document to both.
                for source, _ in self._inputs[key].files:
                    source.id = self._ids.setdefault(source.path and source.path.resolve(), source.id)
        return DataPlan(table, self._inputs.get(key, Inputs(())), reader, chosen, miners, steps)

    @contextmanager
    def _may_be_missing(self, key: str) -> Iterator[None]:
        try:
            with located(key):
                yield
        except DiscoFrameError as error:
            if not self._dry_run:
                raise
            self.missing.append(str(error))


def _with_default_model(tables: dict[str, Any], settings: Mapping[str, Any], registry: Registry) -> dict[str, Any]:
    """Write out the default components whose options are to be set or swept."""
    if not isinstance(model := tables.get("model", {}), Mapping):
        return tables
    keys = [*(f"model.{key}" for key in model), *settings, *sweep.axes(tables)]
    if any(key.startswith(("model.parser", "model.start")) for key in keys):
        return tables
    model = {"classifier": registry.defaults.classifier, **model}
    if any("model.encoders." in key for key in (*settings, *sweep.axes(tables))):
        with located("model.classifier"):
            classifier = registry.build("classifier", settings.get("model.classifier", model["classifier"]), base=None)
        model.setdefault("encoders", usual_encoders(registry, classifier))
    return tables | {"model": model}


def _config_file(name: PathLike) -> Path:
    path = Path(name)
    if name == QUICKSTART and not path.is_file():
        package = Path(__file__).parent.parent
        path = package / "quickstart.toml"
        return path if path.exists() else package.parent / "examples" / "quickstart.toml"
    if not path.is_file():
        raise DiscoFrameError(f"there is no config file {path}.")
    return path


def _data_path(path: str) -> str:
    if path.startswith(PACKAGED):
        return str(package_file(path.removeprefix(PACKAGED).replace("/", ":", 1)))
    return expand(path)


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


def _defaulted_data(data: DataPlan, base: Path) -> dict[str, Any]:
    table = data.table
    own_map = isinstance(table.labels, str) and is_path("label_map", table.labels)
    return asdict(table, recurse=False) | {
        "path": [path if path.startswith((PACKAGED, "$", "~")) else str(base / path) for path in table.path],
        "reader": data.reader and _table(data.reader),
        "labels": data.selection.rules if own_map else table.labels,
        "miners": [_table(miner) for miner in data.miners],
        "filters": [_table(step.filter) for step in data.filters],
    }
