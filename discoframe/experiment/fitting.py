"""Fitting and testing all the folds of some cells: from the cache where it can, and on the workers where that pays."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from math import ceil

from attrs import evolve, frozen

from discoframe.errors import DiscoFrameError
from discoframe.evaluation.metrics import Judged
from discoframe.experiment.folds import Folding
from discoframe.experiment.outcome import Gathering, Outcome
from discoframe.experiment.planning import Cell
from discoframe.experiment.trials import Answers, Fold, Result, Target, Task, Trial, run_trials
from discoframe.plugin.events import FoldFinished
from discoframe.runtime.finished import Entry
from discoframe.runtime.workers import Done, Workers
from discoframe.stages.engine import Engine
from discoframe.stages.model import Model, check_saveable

_MOST_IN_A_BUNDLE = 10


@frozen(eq=False)
class _Work:
    """A fold for some cells, with the results that the cache has."""

    folding: Folding
    cells: Sequence[Cell]
    known: list[Result | None]
    trial: Trial
    """Of the other cells."""


def outcomes_of(
    engine: Engine, foldings: Sequence[Folding], title: str, *, announce: bool = False, keep_models: bool = False
) -> list[Outcome]:
    """In the order of cell, target and task. With `announce`, observers hear of each fold."""
    total = sum(len(folding) * len(folding.cells) for folding in foldings)
    gathered: dict[tuple[int, Target, Task], Gathering] = defaultdict(Gathering)
    engine.workers.progress(title, 0, total, "models")
    for done, (folding, cell, fold, result) in enumerate(_results(engine.workers, foldings, keep_models), 1):
        for target, answers in zip(fold.targets, result.answers, strict=True):
            gathered[cell.number, target, fold.task].add(fold, target, answers, result.model)
        if announce and engine.registry.is_observed("fold_finished"):
            engine.registry.notify("fold_finished", _event(folding, cell, fold, result))
        engine.workers.progress(title, done, total, "models")
    outcomes = [
        gathered.pop((cell.number, target, task)).outcome(cell, target, task, folding.tested(target, task))
        for folding in foldings
        for cell in folding.cells
        for target in folding.targets
        for task in folding.tasks
        if (cell.number, target, task) in gathered
    ]
    return sorted(outcomes, key=lambda outcome: outcome.cell)


def whole_model(folding: Folding) -> Model:
    fold, cell = folding.whole(), folding.cell
    entry = _entry("models", cell, fold.digests())
    if not (model := _stored_model(cell, fold, entry)):
        folding.intern()
        model = fold.encoded(cell.recipe).fit(cell.recipe)
        if not fold.failures:
            _store_model(model, entry)
    return model


def _results(
    workers: Workers, foldings: Sequence[Folding], keep_models: bool
) -> Iterator[tuple[Folding, Cell, Fold, Result]]:
    workers = workers if _worth_sending(workers, foldings) else Workers()
    waiting: deque[list[_Work]] = deque()

    def tasks() -> Iterator[list[Trial] | Done[list[list[Result]]]]:
        for bundle in _bundles(foldings, workers.jobs, keep_models):
            waiting.append(bundle)
            if any(work.trial.recipes for work in bundle):
                bundle[0].folding.intern()
                yield [work.trial for work in bundle]
            else:
                yield Done([[] for _ in bundle])

    for results in workers.map(partial(run_trials, keep_models=keep_models), tasks()):
        for work, fresh in zip(waiting.popleft(), map(iter, results), strict=True):
            for cell, known in zip(work.cells, work.known, strict=True):
                result = known or next(fresh)
                if result.model and result.keepable:
                    _store_model(result.model, _entry("models", cell, work.trial.fold.digests()))
                yield work.folding, cell, work.trial.fold, result


def _worth_sending(workers: Workers, foldings: Sequence[Folding]) -> bool:
    """Pairs on disk travel as paths. Those in memory cost more to send than a few models take to fit."""
    cells = [cell for folding in foldings for cell in folding.cells]
    if workers.chosen:
        return True
    if any(getattr(cell.recipe.classifier.instance, "alone", False) for cell in cells):
        return False
    return any(folding.cell.config.evaluation.folds or folding.parts.train.pairs.on_disk for folding in foldings)


def _bundles(foldings: Sequence[Folding], jobs: int, keep_models: bool) -> Iterator[list[_Work]]:
    """Folds travel together, so that the pairs that they share are sent once; cells part only to busy every worker."""
    folds = sum(map(len, foldings))
    for folding in foldings:
        size = 1 if jobs == 1 or folding.parts.train.pairs.on_disk else min(_MOST_IN_A_BUNDLE, folds // (4 * jobs))
        ways = min(len(folding.cells), ceil(jobs / folds))
        works = (_work(folding, folding.cells[i::ways], fold, keep_models) for fold in folding for i in range(ways))
        while bundle := list(islice(works, max(1, size))):
            yield bundle


def _work(folding: Folding, cells: Sequence[Cell], fold: Fold, keep_models: bool) -> _Work:
    digests = fold.digests() if folding.cell.engine.finished.folder else []
    known: list[Result | None] = []
    recipes, entries = [], []
    for cell in cells:
        answers = (entry := _entry("folds", cell, digests)).read(list[Answers])
        model = _stored_model(cell, fold, _entry("models", cell, digests)) if keep_models else None
        known.append(None if answers is None or (keep_models and not model) else Result(answers, model))
        if not known[-1]:
            recipes.append(cell.recipe)
            entries.append(entry)
    return _Work(folding, cells, known, Trial(fold, recipes, entries))


def _entry(kind: str, cell: Cell, digests: list[object]) -> Entry:
    recipe = cell.recipe
    settings = [plan.division for plan in recipe.plans], recipe.prior
    return cell.engine.finished.shelf(kind, [*recipe.components, *recipe.annotators], settings).entry(digests)


def _stored_model(cell: Cell, fold: Fold, entry: Entry) -> Model | None:
    with suppress(DiscoFrameError):
        if entry.path and entry.exists():
            model = Model.load(entry.path, cell.engine.registry)
            return evolve(model, recipe=cell.recipe.on(Workers()), funnel=fold.train.funnel)
    return None


def _store_model(model: Model, entry: Entry) -> None:
    with suppress(DiscoFrameError, OSError):
        if entry.path:
            check_saveable(model.recipe)
            model.save(entry.path)


def _event(folding: Folding, cell: Cell, fold: Fold, result: Result) -> FoldFinished:
    task = fold.task
    accuracy = {
        target.name: Judged.of(
            folding.targets[target].take(part.rows), task.labels, answers.best, balanced=task.balanced
        ).score()
        for (target, part), answers in zip(fold.targets.items(), result.answers, strict=True)
        if target.part == "test"
    }
    return FoldFinished(cell.number, task.name, fold.repeat, fold.number, accuracy)
