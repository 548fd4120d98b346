"""Running a planned experiment."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np
from attrs import evolve

from discoframe.data.errors import located
from discoframe.data.funnel import Stage
from discoframe.evaluation.metrics import Judged
from discoframe.experiment.datasets import DataSets
from discoframe.experiment.folds import (
    Fold,
    Folding,
    FoldResult,
    Target,
    Task,
    run_folds,
    targets_of,
    with_late_filters,
)
from discoframe.experiment.outcome import Outcome
from discoframe.experiment.parts import Parts, all_training_pairs, divide
from discoframe.experiment.planning import Cell, Plan
from discoframe.experiment.results import Results, summarise
from discoframe.pipeline.training import fit
from discoframe.plugin.events import FoldFinished, RunFinished, RunStarted


def run_plan(plan: Plan) -> Results:
    registry = plan.engine.registry
    with plan.engine:
        registry.notify("run_started", RunStarted(plan.name, len(plan.cells)))
        data = DataSets(plan.cells)
        parts = divide(plan.cells, data)
        foldings = [Folding(cell, each, data) for cell, each in zip(plan.cells, parts, strict=True)]
        outcomes = _outcomes(plan, parts, foldings)
        chosen = _choose(plan.cells, outcomes)
        cell, own = plan.cells[chosen], parts[chosen]
        plan.engine.workers.progress("final model", 0, 1, "models")
        pairs = with_late_filters(own.late_filters, all_training_pairs(cell, data, own), cell.engine.seed)
        dev = cell.recipe.prepare(own.dev) if own.dev and cell.config.evaluation.dev != cell.config.train else None
        with located("model"):
            model = fit(cell.recipe, cell.recipe.prepare(pairs), seed=cell.engine.seed, dev=dev)
        plan.engine.workers.progress("final model", 1, 1, "models")
        funnels = [_funnel(*three) for three in zip(plan.cells, parts, foldings, strict=True)]
        results = summarise(plan, outcomes, chosen, funnels, model)
    registry.notify("run_finished", RunFinished(plan.name, tuple(results.rows)))
    return results


def _outcomes(plan: Plan, parts: Sequence[Parts], foldings: Sequence[Folding]) -> list[Outcome]:
    workers, total = plan.engine.workers, sum(map(len, foldings))
    folds = plan.cells[0].config.evaluation.folds
    # A held-out run has few models and may have millions of pairs, which cost more to send than to count.
    run = workers.map if folds else map
    size = max(1, min(10, total // (4 * workers.jobs))) if folds else 1
    gathered: dict[tuple[int, Target, Task], list[FoldResult]] = defaultdict(list)
    workers.progress("fit and test", 0, total, "models")
    for done, result in enumerate(chain.from_iterable(run(run_folds, _bundles(foldings, size))), 1):
        targets = targets_of(plan.cells[result.cell], parts[result.cell])
        accuracy = {}
        for target, (rows, probabilities) in result.scored.items():
            gathered[result.cell, target, result.task].append(result)
            if target.part == "test":
                judged = Judged.of(
                    targets[target].take(rows),
                    result.task.labels,
                    probabilities.argmax(axis=1),
                    balanced=result.task.balanced,
                )
                accuracy[target.name] = judged.accuracy()
        event = FoldFinished(result.cell, result.task.name, result.repeat, result.number, accuracy)
        plan.engine.registry.notify("fold_finished", event)
        workers.progress("fit and test", done, total, "models")
    outcomes = [
        Outcome.of(target, targets_of(plan.cells[cell], parts[cell])[target], results)
        for (cell, target, _), results in gathered.items()
    ]
    places = {
        target: i for cell, own in zip(plan.cells, parts, strict=True) for i, target in enumerate(targets_of(cell, own))
    }
    return sorted(outcomes, key=lambda outcome: (outcome.cell, places[outcome.target], outcome.task.name))


def _bundles(foldings: Sequence[Folding], size: int) -> Iterator[list[Fold]]:
    """Folds of one cell travel together, so that the pairs that they share are sent once."""
    for folding in foldings:
        folds = iter(folding)
        while bundle := list(islice(folds, size)):
            yield bundle


def _choose(cells: Sequence[Cell], outcomes: Sequence[Outcome]) -> int:
    """The first cell with the best mean over its tasks: on dev, or cross-validated within the training set."""

    def mean(cell: Cell) -> float:
        part = "test" if cell.config.evaluation.folds else "dev"
        own = [outcome for outcome in outcomes if (outcome.cell, outcome.target.part) == (cell.number, part)]
        return float(np.mean([getattr(outcome.judged.scores(), cell.config.evaluation.metric) for outcome in own]))

    return max(cells, key=mean).number if len(cells) > 1 else 0


def _funnel(cell: Cell, parts: Parts, folding: Folding) -> list[Stage]:
    late = [evolve(stage, data=cell.config.train) for stage in folding.stages]
    stages = [
        *parts.train.pairs.funnel,
        *late,
        *(stage for pairs in targets_of(cell, parts).values() for stage in pairs.funnel),
    ]
    distinct = [stage for i, stage in enumerate(stages) if stage not in stages[:i]]
    return sorted(distinct, key=lambda stage: list(cell.data).index(stage.data))
