"""Running a planned experiment."""

from collections.abc import Iterator, Sequence
from statistics import mean

from attrs import evolve

from discoframe.data.funnel import Stage
from discoframe.errors import located
from discoframe.experiment.comparison import compare_cells, same_pairs
from discoframe.experiment.datasets import DataSets
from discoframe.experiment.fitting import outcomes_of, whole_model
from discoframe.experiment.folds import Folding, foldings_of
from discoframe.experiment.inspection import audit, learning_curve
from discoframe.experiment.outcome import Outcome, rows_of, scored_on
from discoframe.experiment.parts import divide, final_parts
from discoframe.experiment.planning import Cell, Plan
from discoframe.experiment.results import Results, Row, plain
from discoframe.experiment.samples import sample_pairs
from discoframe.experiment.signature import sign
from discoframe.plugin.events import RunFinished, RunStarted
from discoframe.stages.model import Model


def run_plan(plan: Plan) -> Results:
    engine = plan.engine
    with engine:
        engine.registry.notify("run_started", RunStarted(plan.name, len(plan.cells)))
        signature, versions = sign(plan)
        data = DataSets(plan.cells)
        divided = divide(plan.cells, data)
        foldings = foldings_of(plan.cells, divided, data)
        first = plan.cells[0].config.evaluation
        only_model = len(plan.cells) == len(foldings[0]) == 1 and not first.pairwise and first.dev not in first.train
        outcomes = outcomes_of(engine, foldings, "fit and test", announce=True, keep_models=only_model)
        cell = _choose(plan.cells, outcomes)
        parts, evaluation, seed = divided[cell.number], cell.config.evaluation, cell.engine.seed
        model = outcomes[0].model or _final_model(cell, data)
        comparisons = compare_cells(outcomes, evaluation.metric, first.folds, seed)
        tested = scored_on(outcomes, cell.number, "test")
        scores = rows_of(outcomes, tested)
        rows = [_row(plan, *both, comparisons, signature) for both in zip(outcomes, scores, strict=True)]
        stored = {
            "rows": [row for row, outcome in zip(rows, outcomes, strict=True) if outcome.target.part == "test"],
            "dev_rows": [row for row, outcome in zip(rows, outcomes, strict=True) if outcome.target.part == "dev"],
            "comparisons": comparisons,
            "cells": sorted(_cells(foldings), key=lambda row: row["cell"]),
            "config": cell.defaulted(),
            "sweep": plan.sweep,
            "learning_curve": learning_curve(cell, parts, data, tested),
            "audit": audit(cell, parts, data),
            "samples": sample_pairs(parts.train.pairs, data.source(cell, cell.config.train), cell.recipe, seed),
            "features": {label: [each._asdict() for each in own] for label, own in model.features().items()},
        }
    results = Results(
        name=plan.name,
        signature=signature,
        versions=versions,
        chosen=cell.number,
        notes=[*plan.notes, *_caveats(plan.cells, outcomes)],
        model=model,
        outcomes=outcomes,
        **plain(stored),
    )
    engine.registry.notify("run_finished", RunFinished(plan.name, tuple(results.rows)))
    return results


def _choose(cells: Sequence[Cell], outcomes: Sequence[Outcome]) -> Cell:
    """The first cell with the best mean over its tasks: on dev, or cross-validated within the training set."""

    def merit(cell: Cell) -> float:
        return mean(each.judged.score(cell.config.evaluation.metric) for each in _deciding(cell, outcomes))

    return max(cells, key=merit) if len(cells) > 1 else cells[0]


def _deciding(cell: Cell, outcomes: Sequence[Outcome]) -> list[Outcome]:
    return scored_on(outcomes, cell.number, "test" if cell.config.evaluation.folds else "dev")


def _caveats(cells: Sequence[Cell], outcomes: Sequence[Outcome]) -> list[str]:
    sides = [_deciding(cell, outcomes) for cell in cells]
    if all(same_pairs(side, sides[0]) for side in sides[1:]):
        return []
    return ["The cells were scored on different pairs, so the choice among them says little. Name one set as dev."]


def _final_model(cell: Cell, data: DataSets) -> Model:
    cell.engine.workers.progress("final model", 0, 1, "models")
    with located("model"):
        model = whole_model(Folding([cell], final_parts(cell, data), data))
    cell.engine.workers.progress("final model", 1, 1, "models")
    return model


def _row(plan: Plan, outcome: Outcome, scores: Row, comparisons: Sequence[Row], signature: str) -> Row:
    cell, tested = plan.cells[outcome.cell], outcome.target.part == "test"
    key = outcome.cell, outcome.target.name, outcome.task.name
    comparison = next((c for c in comparisons if tested and (c["cell"], c["test"], c["task"]) == key), {})
    return {
        "cell": cell.number,
        "settings": cell.settings,
        **scores,
        "difference": comparison.get("difference"),
        "p": comparison.get("p"),
        "signature": signature,
    }


def _cells(foldings: Sequence[Folding]) -> Iterator[Row]:
    for folding in foldings:
        funnel = _funnel(folding)
        yield from ({"cell": cell.number, "settings": cell.settings, "funnel": funnel} for cell in folding.cells)


def _funnel(folding: Folding) -> list[Stage]:
    late = [evolve(stage, data=folding.cell.config.train) for stage in folding.stages]
    tested = [stage for pairs in (*folding.parts.others.values(), *folding.targets.values()) for stage in pairs.funnel]
    stages = [*folding.parts.train.pairs.funnel, *late, *tested]
    distinct = [stage for i, stage in enumerate(stages) if stage not in stages[:i]]
    return sorted(distinct, key=lambda stage: list(folding.cell.data).index(stage.data))
