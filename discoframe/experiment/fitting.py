"""Running the fits of some groups: from the cache where it can, and on the workers where that pays."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from math import ceil

from discoframe.data.funnel import Stage, totals
from discoframe.evaluation.metrics import Predictions
from discoframe.experiment.fits import Fit, FitData, FitResult, Target, Task, run_fits
from discoframe.experiment.groups import Group
from discoframe.experiment.outcome import CellOutcome, FoldAnswers
from discoframe.plugin.events import FoldFinished
from discoframe.runtime.cached_map import Caching, cached_map
from discoframe.runtime.keys import with_input
from discoframe.runtime.workers import Workers
from discoframe.stages.engine import Engine
from discoframe.stages.model import Model

_MOST_IN_A_BATCH = 10


def fit_and_test(
    engine: Engine, groups: Sequence[Group], title: str, *, announce: bool = False, keep_models: bool = False
) -> tuple[list[CellOutcome], dict[int, list[Stage]]]:
    """The outcomes, in the order of cell, target and task; and by cell, what its folds left out or failed on.

    With `announce`, observers hear of each fold.
    """
    group_of = {cell.number: group for group in groups for cell in group.cells}
    total = sum(group.size for group in group_of.values())
    answers: dict[tuple[int, Target, Task], list[FoldAnswers]] = defaultdict(list)
    stages: dict[int, list[Stage]] = defaultdict(list)
    workers = engine.workers if _worth_sending(engine.workers, groups) else Workers()
    engine.workers.progress(title, 0, total, "models")
    results = _results(
        workers, groups, _batches(groups, workers.jobs, keep_models), "models" if keep_models else "folds"
    )
    for done, (fit, result) in enumerate(results, 1):
        data, group = fit.data, group_of[fit.cell]
        for target, own in zip(data.targets, result.answers, strict=True):
            answers[fit.cell, target, data.task].append(FoldAnswers.of(data, target, own, result.model))
        stages[fit.cell] += [*(data.stages if data.task == group.tasks[0] else ()), *result.failures]
        if announce and engine.registry.is_observed("fold_finished"):
            engine.registry.notify("fold_finished", _event(group, fit, result))
        engine.workers.progress(title, done, total, "models")
    outcomes = [
        CellOutcome.of(number, group.cell.config.seeds, target, task, group.tested(target, task), folds)
        for number, group in sorted(group_of.items())
        for target in group.targets
        for task in group.tasks
        if (folds := answers.pop((number, target, task), None))
    ]
    return outcomes, {number: totals(own, ", over all folds") for number, own in stages.items()}


def fit_whole(group: Group) -> Model:
    """The model of the group's first cell on all its training pairs."""
    fit = Fit(group.cell.number, group.cell.recipe, group.whole(), keep_model=True)
    if fit.data.train.on_disk:
        group.cell.engine.workers.release()
    [(_, result)] = _results(Workers(), [group], [[fit]], "models")
    assert result.model
    return result.model


def _results(
    workers: Workers, groups: Sequence[Group], batches: Iterable[list[Fit]], part: str
) -> Iterator[tuple[Fit, FitResult]]:
    group_of = {cell.number: group for group in groups for cell in group.cells}
    keys, digests = groups[0].cell.engine.keys, lru_cache(1)(FitData.digests)

    def key(fit: Fit) -> bytes | None:
        recipe = fit.recipe
        settings = [plan.layers_by_step for plan in recipe.plans], recipe.prior, fit.keep_model
        setup = keys.of([*recipe.components, *recipe.annotators], settings) if keys else None
        return setup and with_input(setup, digests(fit.data))

    caching = Caching(part=part, key=key, encode=FitResult.encode, decode=FitResult.decode, store_each=True)
    return cached_map(workers, run_fits, batches, caching, lambda fits: group_of[fits[0].cell].intern())


def _worth_sending(workers: Workers, groups: Sequence[Group]) -> bool:
    """Pairs on disk travel as paths. Those in memory cost more to send than a few models take to fit."""
    if workers.chosen:
        return True
    if any(cell.recipe.classifier.api.alone for group in groups for cell in group.cells):
        return False
    return any(group.data.split.rules.folds or group.data.split.train.pairs.on_disk for group in groups)


def _batches(groups: Sequence[Group], jobs: int, keep_models: bool) -> Iterator[list[Fit]]:
    """Batch the folds, so that shared pairs are sent once. Split a fold's cells only when workers would sit idle."""
    folds = sum(group.size for group in groups)
    for group in groups:
        size = 1 if jobs == 1 or group.data.split.train.pairs.on_disk else min(_MOST_IN_A_BATCH, folds // (4 * jobs))
        ways = min(len(group.cells), ceil(jobs / folds))
        shares = (
            [Fit(cell.number, cell.recipe, data, keep_models and not data.repeat) for cell in group.cells[i::ways]]
            for data in group.fit_data()
            for i in range(ways)
        )
        while batch := [fit for fits in islice(shares, max(1, size)) for fit in fits]:
            yield batch


def _event(group: Group, fit: Fit, result: FitResult) -> FoldFinished:
    data, task = fit.data, fit.data.task
    accuracy = {
        target.name: Predictions.of(
            group.targets[target].take(part.rows), task.labels, own.best, balanced=task.balanced
        ).score()
        for (target, part), own in zip(data.targets.items(), result.answers, strict=True)
        if target.part == "test"
    }
    return FoldFinished(fit.cell, task.name, data.repeat, data.fold, accuracy)
