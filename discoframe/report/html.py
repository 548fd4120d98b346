"""`report.html`: one file that works offline."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from discoframe.experiment.outcome import CellOutcome, scored_on
from discoframe.experiment.parsers import ParserOutcome
from discoframe.experiment.results import Results
from discoframe.experiment.sweep import show
from discoframe.report import tables
from discoframe.report.table import funnel_table

_MOST_ERRORS = 600


def render(results: Results, figures: Mapping[str, str]) -> str:
    environment = Environment(
        loader=PackageLoader("discoframe.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    inline = {name: svg[svg.index("<svg") :] for name, svg in figures.items()}
    tested: list[Any] = scored_on(results.outcomes, results.chosen, "test")
    model, rows = results.config["model"], tables.chosen_rows(results)
    if results.of_parsers:
        parts, errors = [model["parser"]["use"]], _mistakes(tested)
        wrong, details = sum(len(each.comparison.mistakes) for each in tested), [tables.parser_tables(r) for r in rows]
    else:
        parts, errors = [show([each["use"] for each in model["encoders"]]), model["classifier"]["use"]], _errors(tested)
        wrong = sum(int((each.predictions.gold[0] != each.predictions.predicted[0]).sum()) for each in tested)
        details = [[tables.score_tables(row)[0], *tables.subset_tables(row)] for row in rows]
    return environment.get_template("report.html").render(
        results=results,
        model=" → ".join(parts),
        evaluation=results.config["evaluation"],
        summary=tables.chosen_table(results),
        sweep=tables.sweep_table(results) if len(results.cells) > 1 else None,
        sweep_figure=inline.pop("sweep.svg", None),
        curves=list(inline.values()),
        details=[{"row": row, "tables": own} for row, own in zip(rows, details, strict=True)],
        audit=tables.audit_table(results),
        funnel=funnel_table(results.funnel),
        errors=sorted(errors, key=lambda error: -error["score"]),
        wrong=wrong,
        choices={key: sorted({error[key] for error in errors} - {""}) for key in ("set", "gold", "predicted", "cue")},
        settings=[(key, show(value)) for key, value in model.items() if key != "prior"],
    )


def _sample(size: int, sets: int) -> list[int]:
    """The positions of a seeded sample of one set's errors."""
    return sorted(np.random.default_rng(0).permutation(size)[: max(_MOST_ERRORS // sets, 1)].tolist())


def _mistakes(outcomes: Sequence[ParserOutcome]) -> list[dict[str, Any]]:
    return [
        {
            "set": outcome.target.name,
            "gold": relation.label if missed else "nothing",
            "predicted": "nothing" if missed else relation.label,
            "score": max(relation.score, 0),
            "cue": relation.cue or "",
            "record": relation,
        }
        for outcome in outcomes
        for relation, missed in map(
            outcome.comparison.mistakes.__getitem__, _sample(len(outcome.comparison.mistakes), len(outcomes))
        )
    ]


def _errors(outcomes: Sequence[CellOutcome]) -> list[dict[str, Any]]:
    errors = []
    for outcome in outcomes:
        predictions, probabilities = outcome.predictions, outcome.probabilities
        wrong = np.flatnonzero(predictions.gold[0] != predictions.predicted[0])
        rows = wrong[_sample(len(wrong), len(outcomes))]
        errors += [
            {
                "set": outcome.target.name + f": {outcome.task.name}" * outcome.task.balanced,
                "gold": record.label,
                "predicted": predictions.labels[predictions.predicted[0, row]],
                "score": float(probabilities[row].max()),
                "cue": record.cue or "",
                "record": record,
            }
            for row, record in zip(rows, outcome.pairs.take(rows).records(), strict=True)
        ]
    return errors
