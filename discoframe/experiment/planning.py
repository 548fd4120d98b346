"""Planning an experiment: every cell's components and files are checked before any data is read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import count, groupby
from pathlib import Path
from typing import Any

from attrs import evolve, field, frozen

from discoframe.errors import DiscoFrameError, located
from discoframe.experiment import sweep
from discoframe.experiment.cell import PACKAGED, Cell, DataPlan
from discoframe.experiment.config import Config, DataTable, Experiment, expand, parse_config, with_default_dev
from discoframe.experiment.suite import Origin, Suite, joined, origins_of, renamed
from discoframe.files.source import Source
from discoframe.plugin.kinds import Filter, Miner, Reader
from discoframe.plugin.options import structure
from discoframe.plugin.registry import Registry
from discoframe.plugin.spec import package_file
from discoframe.stages.engine import Engine
from discoframe.stages.filter import plan_filters
from discoframe.stages.inputs import Inputs, PathLike, find_inputs
from discoframe.stages.labels import selection
from discoframe.stages.layers import refuse_document_layers
from discoframe.stages.parser_recipe import ParserRecipe, plan_parser
from discoframe.stages.recipe import Recipe, plan_recipe, usual_encoders

QUICKSTART = "quickstart"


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
    origins: dict[str, Origin] = field(factory=dict)
    """In a suite, the corpus of each set."""

    @property
    def by_corpus(self) -> dict[str | None, list[Cell]]:
        """The sweep's cells for each corpus that has its own models; or else all of them, under None."""
        return {corpus: list(cells) for corpus, cells in groupby(self.cells, lambda cell: cell.corpus)}

    @property
    def systems(self) -> list[Cell]:
        """A cell for each combination of the sweep."""
        return next(iter(self.by_corpus.values()))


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
        combinations, suite = list(sweep.cells(tables)), Suite.of(tables)
        configs, origins = _suite_configs(suite, tables) if suite else ({None: _configs(combinations)}, {})
        if len({config.model.parses for own in configs.values() for config in own}) > 1:
            raise DiscoFrameError("sweep: parsers and models of pairs are scored differently. Run each on its own.")
        planner = _Planner(engine, dry_run)
        cells = [
            evolve(cell, corpus=corpus)
            for corpus, own in configs.items()
            for cell in map(planner.cell, count(), combinations, own)
        ]
    return Plan(
        top.name,
        engine,
        [evolve(cell, settings=engine.without_secrets(cell.settings)) for cell in cells],
        engine.without_secrets(sweep.axes(tables)),
        list(dict.fromkeys(planner.missing)),
        list(dict.fromkeys(planner.notes)),
        origins,
    )


def _configs(combinations: list[sweep.Combination]) -> list[Config]:
    configs = [parse_config(each.tables) for each in combinations]
    return with_default_dev(configs) if len({each.positions for each in combinations}) > 1 else configs


def _suite_configs(suite: Suite, tables: Mapping[str, Any]) -> tuple[dict[str | None, list[Config]], dict[str, Origin]]:
    """The cells' configs, in which each corpus's sets have names of their own; and whose set each name is."""
    configs = {corpus: _configs(suite.combinations(tables, corpus)) for corpus in suite.settings}
    origins: dict[str, Origin] = {}
    for cell in zip(*configs.values(), strict=True):
        origins |= origins_of(dict(zip(configs, cell, strict=True)), suite.joint)
    named: dict[str | None, list[Config]] = {}
    for corpus, own in configs.items():
        names = {each.set: name for name, each in origins.items() if each.corpus == corpus}
        named[corpus] = [renamed(config, names) for config in own]
    return {None: list(map(joined, zip(*named.values(), strict=True)))} if suite.joint else named, origins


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
    suite = Suite.of(tables)
    changed = [
        *settings,
        *sweep.axes(tables),
        *(key for own in (suite.settings if suite else {}).values() for key in own),
    ]
    keys = [*(f"model.{key}" for key in model), *changed]
    if any(key.startswith(("model.parser", "model.start")) for key in keys):
        return tables
    model = {"classifier": registry.defaults.classifier, **model}
    if any("model.encoders." in key for key in changed):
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
