"""Fitting and testing all the folds of some cells, on the workers where that pays."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice

from discoframe.evaluation.metrics import Judged
from discoframe.experiment.folds import Fold, Folding, FoldResult, Target, Task, run_folds
from discoframe.experiment.outcome import Outcome
from discoframe.pipeline.engine import Engine
from discoframe.plugin.events import FoldFinished


def outcomes_of(
    engine: Engine, foldings: Sequence[Folding], title: str, *, announce: bool = False, keep_models: bool = False
) -> list[Outcome]:
    """In the order of cell, target and task. With `announce`, observers hear of each fold."""
    workers, total = engine.workers, sum(map(len, foldings))
    by_cell = {folding.cell.number: folding for folding in foldings}
    crossed = any(folding.cell.config.evaluation.folds for folding in foldings)
    # A held-out run has few models and may have millions of pairs, which cost more to send than to count.
    run = workers.map if crossed else map
    size = max(1, min(10, total // (4 * workers.jobs))) if crossed else 1
    gathered: dict[tuple[int, Target, Task], list[FoldResult]] = defaultdict(list)
    workers.progress(title, 0, total, "models")
    for done, result in enumerate(
        chain.from_iterable(run(partial(run_folds, keep_models=keep_models), _bundles(foldings, size))), 1
    ):
        for target in result.scored:
            gathered[result.cell, target, result.task].append(result)
        if announce:
            engine.registry.notify("fold_finished", _event(by_cell[result.cell], result))
        workers.progress(title, done, total, "models")
    return [
        Outcome.of(target, pairs, gathered[cell, target, task])
        for cell, folding in by_cell.items()
        for target, pairs in folding.targets.items()
        for task in folding.tasks
        if (cell, target, task) in gathered
    ]


def _bundles(foldings: Sequence[Folding], size: int) -> Iterator[list[Fold]]:
    """Folds of one cell travel together, so that the pairs that they share are sent once."""
    for folding in foldings:
        folds = iter(folding)
        while bundle := list(islice(folds, size)):
            yield bundle


def _event(folding: Folding, result: FoldResult) -> FoldFinished:
    task = result.task
    accuracy = {
        target.name: Judged.of(
            folding.targets[target].take(rows), task.labels, scores.argmax(axis=1), balanced=task.balanced
        ).score()
        for target, (rows, scores) in result.scored.items()
        if target.part == "test"
    }
    return FoldFinished(result.cell, task.name, result.repeat, result.number, accuracy)
