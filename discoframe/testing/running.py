"""Finding what is to be checked, and running its checks."""

import functools
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

from attrs import evolve

from discoframe.errors import DiscoFrameError, PluginError
from discoframe.plugin.component import Choice, Component
from discoframe.plugin.hooks import FILE_KINDS, known_kind
from discoframe.plugin.kinds import Miner
from discoframe.plugin.options import fields_of, parse_choice
from discoframe.plugin.registry import Registry
from discoframe.plugin.spec import Entry, Spec, describe
from discoframe.stages.engine import Engine
from discoframe.stages.inputs import PathLike
from discoframe.stages.labels import selection
from discoframe.stages.layers import plan_layers
from discoframe.testing import pair_trials, sample, trials
from discoframe.testing.checks import CHECKS
from discoframe.testing.elsewhere import results_elsewhere
from discoframe.testing.report import Outcome, Report
from discoframe.testing.trials import Trial
from discoframe.testing.values import Fault, Skip, require_same

Samples: TypeAlias = Iterable[PathLike] | Mapping[str, Iterable[PathLike]]

_TRIALS: Mapping[str, type[Trial]] = {
    "reader": trials.ReaderTrial,
    "parser": trials.ParserTrial,
    "filter": pair_trials.FilterTrial,
    "encoder": pair_trials.EncoderTrial,
    "classifier": pair_trials.ClassifierTrial,
}
_INPUTS = ("ordinary input", "empty input", "non-ASCII input")
_HASH_SEED = "another hash seed"


def check(
    *components: Choice,
    kind: str | None = None,
    samples: Samples = (),
    annotators: Iterable[Choice] = (),
    registry: Registry | None = None,
) -> list[Report]:
    """A report for each component, or for each that has its name, unless `kind` says which is meant.

    `samples` are files for a reader to read, or a dict of such files by reader. `annotators` provide any
    required layers that are not built in.
    """
    samples = samples if isinstance(samples, Mapping) else list(samples)
    engine = Engine(registry, annotators=list(annotators), jobs=1)
    subjects = [(each, choice) for choice in components for each in _kinds(engine.registry, choice, kind)]
    examined = [_examine(engine, each, choice, _files(samples, choice)) for each, choice in subjects]
    found = iter(results_elsewhere([trial for _, pending in examined for trial in pending]))
    reports = []
    for report, pending in examined:
        if pending:
            outcome = _outcome(_HASH_SEED, [partial(_compare, trial, next(found)) for trial in pending])
            report = evolve(report, outcomes=(*report.outcomes, outcome))
        reports.append(report)
    return reports


def assert_passes(
    *components: Choice,
    kind: str | None = None,
    samples: Samples = (),
    annotators: Iterable[Choice] = (),
    registry: Registry | None = None,
) -> None:
    """`check`, for a test: raise `AssertionError` if any check fails, or if a component could not be checked."""
    reports = check(*components, kind=kind, samples=samples, annotators=annotators, registry=registry)
    if faulty := [report for report in reports if report.failures or report.lacking]:
        raise AssertionError("\n".join(map(str, faulty)))


def _files(samples: Samples, choice: Choice) -> list[Path]:
    files = list(map(Path, samples.get(_name(choice), ()) if isinstance(samples, Mapping) else samples))
    if absent := [path for path in files if not path.is_file()]:
        raise DiscoFrameError(f"there is no sample file {absent[0]}.")
    return files


def _name(choice: Choice) -> str:
    if isinstance(choice, str | Mapping):
        return parse_choice(choice if isinstance(choice, str) else str(choice.get("use")))[0]
    return (choice if isinstance(choice, type) else type(choice)).__name__


def _kinds(registry: Registry, choice: Choice, kind: str | None) -> list[str]:
    if kind:
        return [known_kind(kind)]
    if isinstance(choice, str | Mapping):
        return list(dict.fromkeys(entry.kind for entry in registry.named(_name(choice))))
    raise DiscoFrameError('say which kind of component the object is, as in kind="filter".')


def _examine(engine: Engine, kind: str, choice: Choice, files: Sequence[Path]) -> tuple[Report, list[Trial]]:
    """The report so far, and the trials that have yet to run under another hash seed."""
    name = _name(choice)
    if kind in FILE_KINDS:
        return Report(kind, name, (_outcome("loading", [partial(_load_file, engine, kind, name)]),)), []
    if isinstance(choice, str | Mapping) and (lacking := engine.registry.find(kind, name).missing()):
        return Report(kind, name, lacking=lacking), []
    try:
        component = engine.registry.build(kind, choice)
        try:
            prepared = list(_trials(engine, component.checked(), files))
        except PluginError:
            raise
        except DiscoFrameError as error:
            return Report(kind, component.name, lacking=str(error)), []
    except PluginError as error:
        return Report(kind, name, (Outcome("loading", "failed", str(error)),)), []
    outcomes = [Outcome("loading", "passed")]
    for each, function in CHECKS[kind].items():
        outcomes.append(_blocked(each, outcomes) or _outcome(each, [partial(function, trial) for trial in prepared]))
    if "repeatable" not in CHECKS[kind]:
        prepared = []
    elif blocked := _blocked(_HASH_SEED, outcomes):
        outcomes, prepared = [*outcomes, blocked], []
    return Report(kind, component.name, tuple(outcomes)), prepared


def _blocked(name: str, earlier: Sequence[Outcome]) -> Outcome | None:
    """One fault should be reported once, and not by every check that it upsets."""
    for outcome in earlier if name not in _INPUTS else ():
        if outcome.state == "failed" and outcome.check in (*_INPUTS, "repeatable"):
            return Outcome(name, "skipped", f'it must pass "{outcome.check}" first.')
    if name == _HASH_SEED:
        return next((evolve(o, check=name) for o in earlier if o.check == "repeatable" and o.state == "skipped"), None)
    return None


def _trials(engine: Engine, component: Component[Any], files: Sequence[Path]) -> Iterator[Trial]:
    if component.entry is None:
        component = evolve(
            component, entry=Entry(component.kind, component.name, "code", Spec(type(component.instance)))
        )
    engine = engine.suiting([component]) if component.kind in ("miner", "parser") else engine
    plan = plan_layers(engine, component.requires - sample.LAYERS)
    plan.check(sample.LAYERS)
    samples = {
        name: evolve(each, documents=plan.annotate_documents(each.documents)) for name, each in sample.samples().items()
    }
    fields = component, samples, files, engine.document_layers
    if component.kind == "annotator":
        both = [cls(*fields) for cls in (trials.DocumentAnnotatorTrial, trials.SentenceAnnotatorTrial)]
        if not any(trial.wanted for trial in both):
            raise component.failure("must name a layer in `provides`.")
        yield from (trial for trial in both if trial.wanted)
    elif component.kind == "miner":
        yield (trials.MinerTrial if "mine" in component.defined else trials.ShardMinerTrial)(*fields)
    else:
        yield _TRIALS.get(component.kind, Trial)(*fields)


def _load_file(engine: Engine, kind: str, name: str) -> None:
    """A pattern pack is read by the default miners that take one."""
    if kind == "label_map":
        selection(engine, labels=name)
        return
    for miner in engine.build_all(Miner, engine.registry.defaults.miners):
        for option, field in fields_of(type(miner.instance)).items():
            if field.metadata.get("names") == kind:
                engine.build(Miner, {"use": miner.name, option: name}).checked()


def _compare(trial: Trial, found: list[Any] | Fault) -> None:
    if isinstance(found, Fault):
        raise found
    require_same(trial.expected, found, "in a process with another PYTHONHASHSEED, where sets have another order")


def _outcome(name: str, calls: Iterable[Callable[[], None]]) -> Outcome:
    try:
        for call in calls:
            call()
    except Skip as skip:
        return Outcome(name, "skipped", str(skip))
    except (Fault, DiscoFrameError) as fault:
        return Outcome(name, "failed", str(fault))
    except (Exception, SystemExit) as error:
        frames = traceback.extract_tb(error.__traceback__)
        ours = (Path(__file__).parent.parent, Path(functools.__file__))
        place = next((each for each in frames if not any(map(Path(each.filename).is_relative_to, ours))), frames[-1])
        return Outcome(name, "failed", f"{describe(error)} ({Path(place.filename).name}, line {place.lineno})")
    return Outcome(name, "passed")
