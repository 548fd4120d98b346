"""Running a planned experiment."""

from typing import Any

from discoframe.experiment import choosing
from discoframe.experiment.classifiers import PairTrial
from discoframe.experiment.findings import Findings, merged
from discoframe.experiment.fits import Target
from discoframe.experiment.means import suite_means
from discoframe.experiment.parsers import ParserTrial
from discoframe.experiment.planning import Plan
from discoframe.experiment.results import Results, Row, plain
from discoframe.experiment.signature import sign
from discoframe.experiment.suite import suite_config
from discoframe.experiment.systems import implied_settings
from discoframe.plugin.events import RunFinished, RunStarted


def run_plan(plan: Plan) -> Results:
    with plan.engine as engine:
        engine.registry.notify("run_started", RunStarted(plan.name, len(plan.systems)))
        signature, versions = sign(plan)
        kind = ParserTrial if plan.cells[0].config.model.parses else PairTrial
        trials = {corpus: kind(cells) for corpus, cells in plan.by_corpus.items()}
        chosen = choosing.choose(plan.systems, {k: v for each in trials.values() for k, v in each.merits.items()})
        by_corpus = {corpus: trial.findings(chosen) for corpus, trial in trials.items()}
    found = merged(by_corpus)
    rows: dict[str, list[Row]] = {"test": [], "dev": []}
    for outcome, scores in zip(found.outcomes, found.scores, strict=True):
        row = _row(plan, outcome.cell, outcome.target, scores, found)
        rows[outcome.target.part].append(row | {"signature": signature})
    stored = {name: getattr(found, name) for name in ("comparisons", "learning_curve", "audit", "samples", "features")}
    stored |= {"rows": rows["test"], "dev_rows": rows["dev"], "means": suite_means(plan, found)}
    stored |= {"cells": _cell_rows(plan, found), "config": _config(plan, chosen), "sweep": plan.sweep}
    results = Results(
        name=plan.name,
        signature=signature,
        versions=versions,
        chosen=chosen,
        notes=[*plan.notes, *found.notes],
        model=found.model,
        models={corpus: each.model for corpus, each in by_corpus.items() if corpus},
        outcomes=found.outcomes,
        **plain(stored),
    )
    engine.registry.notify("run_finished", RunFinished(plan.name, tuple(results.rows)))
    return results


def _row(plan: Plan, cell: int, target: Target, scores: Row, found: Findings) -> Row:
    key = (cell, target.name, scores["task"]) if target.part == "test" else None
    comparison = next((each for each in found.comparisons if (each["cell"], each["test"], each["task"]) == key), {})
    tested = {"difference": comparison.get("difference"), "p": comparison.get("p")}
    origin = plan.origins[target.name]._asdict() if target.name in plan.origins else {}
    return {"cell": cell, "settings": plan.systems[cell].settings, **origin, **scores, **tested}


def _cell_rows(plan: Plan, found: Findings) -> list[Row]:
    implied = implied_settings([cell.defaulted(plan.origins) for cell in plan.systems], list(plan.sweep))
    return [
        {"cell": cell.number, "settings": cell.settings, "implied": own, "funnel": funnel}
        for cell, own, funnel in zip(plan.systems, implied, found.funnels, strict=True)
    ]


def _config(plan: Plan, chosen: int) -> dict[str, Any]:
    configs = {corpus: cells[chosen].defaulted(plan.origins) for corpus, cells in plan.by_corpus.items()}
    return configs.get(None) or suite_config({corpus: own for corpus, own in configs.items() if corpus})
