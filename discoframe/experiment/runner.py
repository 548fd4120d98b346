"""Running a planned experiment."""

from collections.abc import Sequence
from typing import Any

from attrs import evolve

from discoframe.data.funnel import Stage
from discoframe.data.memo import Memo
from discoframe.errors import located
from discoframe.evaluation.scores import single_examples_note, unknown_labels_note
from discoframe.experiment import choosing
from discoframe.experiment.comparison import compare_cells
from discoframe.experiment.examples import sample_pairs
from discoframe.experiment.features import telling_features
from discoframe.experiment.fits import Target
from discoframe.experiment.fitting import fit_and_test, fit_whole
from discoframe.experiment.groups import Group, groups_of
from discoframe.experiment.inspection import audit, learning_curve
from discoframe.experiment.outcome import rows_of, scored_on
from discoframe.experiment.parsers import run_parsers
from discoframe.experiment.planning import Cell, Plan
from discoframe.experiment.results import Results, Row, plain
from discoframe.experiment.signature import sign
from discoframe.experiment.splitting import Split
from discoframe.experiment.systems import implied_settings
from discoframe.experiment.training_data import data_of_cells, final_data
from discoframe.plugin.events import RunFinished, RunStarted
from discoframe.stages.model import Model


def run_plan(plan: Plan) -> Results:
    with plan.engine as engine:
        engine.registry.notify("run_started", RunStarted(plan.name, len(plan.cells)))
        signature, versions = sign(plan)
        found = (run_parsers if plan.cells[0].config.model.parses else _run_on_pairs)(plan)
    live = {name: found.pop(name) for name in ("model", "outcomes")}
    found |= {"rows": [], "dev_rows": [], "config": plan.cells[found["chosen"]].defaulted(), "sweep": plan.sweep}
    for outcome, scores in zip(live["outcomes"], found.pop("scores"), strict=True):
        row = _row(plan.cells[outcome.cell], outcome.target, scores, found["comparisons"], signature)
        found["rows" if outcome.target.part == "test" else "dev_rows"].append(row)
    implied = implied_settings([cell.defaulted() for cell in plan.cells], list(plan.sweep))
    found["cells"] = [row | {"implied": own} for row, own in zip(found["cells"], implied, strict=True)]
    found["notes"] = [*plan.notes, *found["notes"]]
    results = Results(name=plan.name, signature=signature, versions=versions, **live, **plain(found))
    engine.registry.notify("run_finished", RunFinished(plan.name, tuple(results.rows)))
    return results


def _run_on_pairs(plan: Plan) -> dict[str, Any]:
    """The `scores` of each outcome, and the fields of `Results` that depend on the kind of model."""
    cells, memo = plan.cells, Memo()
    data = data_of_cells(cells, memo)
    groups, first = groups_of(cells, data, memo), cells[0].config.evaluation
    # Where one model is all that there is to fit, and no dev part is to rejoin its pairs, it is the final model.
    only_model = len(cells) == groups[0].size == 1 and not first.pairwise and not {*first.dev} & {*first.train}
    outcomes, stages = fit_and_test(plan.engine, groups, "fit and test", announce=True, keep_models=only_model)
    merits = choosing.mean_scores(outcomes, first.metric)
    cell = choosing.choose(cells, merits)
    split, tested, seed = data[cell.number].split, scored_on(outcomes, cell.number, "test"), cell.engine.seed
    model = outcomes[0].model or _final_model(cell, cells, memo)
    scores = rows_of(outcomes, tested)
    notes = [
        f'In "{row["test"]}", {hint}'
        for row in scores
        if (hint := unknown_labels_note(row["unknown_labels"], row["pairs"]))
    ]
    notes += filter(None, [single_examples_note(sum(split.others.values(), split.train.pairs).label_counts())])
    return {
        "chosen": cell.number,
        "scores": scores,
        "comparisons": compare_cells(outcomes, first.metric, first.folds, seed),
        "cells": [_cell_row(each, data[each.number].split, stages[each.number]) for each in cells],
        "learning_curve": learning_curve(cell, data[cell.number], memo, tested),
        "audit": audit(cell, split, memo),
        "samples": sample_pairs(split.train.pairs, split.sets[cell.config.train].corpus.pairs, cell.recipe, seed),
        "features": telling_features(model, split.train.pairs),
        "notes": [*notes, *choosing.seed_notes(cells, cell, merits), *choosing.unequal_pairs_note(cells, outcomes)],
        "model": model,
        "outcomes": outcomes,
    }


def _final_model(cell: Cell, cells: Sequence[Cell], memo: Memo) -> Model:
    cell.engine.workers.progress("final model", 0, 1, "models")
    with located("model"):
        model = fit_whole(Group.of([cell], final_data(cell, cells, memo), memo))
    cell.engine.workers.progress("final model", 1, 1, "models")
    return model


def _row(cell: Cell, target: Target, scores: Row, comparisons: Sequence[Row], signature: str) -> Row:
    key = (cell.number, target.name, scores["task"]) if target.part == "test" else None
    comparison = next((each for each in comparisons if (each["cell"], each["test"], each["task"]) == key), {})
    tested = {"difference": comparison.get("difference"), "p": comparison.get("p")}
    return {"cell": cell.number, "settings": cell.settings, **scores, **tested, "signature": signature}


def _cell_row(cell: Cell, split: Split, of_folds: Sequence[Stage]) -> Row:
    shown = [stage for stage in of_folds if stage.dropped or "filter" in stage.name]
    late = [stage if stage.data in cell.data else evolve(stage, data=cell.config.train) for stage in shown]
    rest = [
        stage for sets in (split.others, split.tests, split.dev) for pairs in sets.values() for stage in pairs.funnel
    ]
    stages = [*split.train.pairs.funnel, *late, *rest]
    funnel = [stage for i, stage in enumerate(stages) if stage not in stages[:i]]
    funnel.sort(key=lambda stage: list(cell.data).index(stage.data))
    return {"cell": cell.number, "settings": cell.settings, "funnel": funnel}
