"""`report.html`: one file that works offline."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from discoframe.experiment.outcome import CellOutcome, scored_on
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
    tested = scored_on(results.outcomes, results.chosen, "test")
    model, errors = results.config["model"], _errors(tested)
    return environment.get_template("report.html").render(
        results=results,
        model=" → ".join([show([each["use"] for each in model["encoders"]]), model["classifier"]["use"]]),
        evaluation=results.config["evaluation"],
        summary=tables.chosen_table(results),
        sweep=tables.sweep_table(results) if len(results.cells) > 1 else None,
        sweep_figure=inline.pop("sweep.svg", None),
        curves=list(inline.values()),
        details=[
            {"row": row, "tables": [tables.score_tables(row)[0], *tables.subset_tables(row)]}
            for row in tables.chosen_rows(results)
        ],
        audit=tables.audit_table(results),
        funnel=funnel_table(results.funnel),
        errors=errors,
        wrong=sum(int((each.predictions.gold[0] != each.predictions.predicted[0]).sum()) for each in tested),
        choices={key: sorted({error[key] for error in errors} - {""}) for key in ("set", "gold", "predicted", "cue")},
        settings=[(kind, show(model[kind])) for kind in ("filters", "encoders", "classifier")],
    )


def _errors(outcomes: Sequence[CellOutcome]) -> list[dict[str, Any]]:
    """A seeded sample of each test's errors, the most confident first."""
    errors = []
    for outcome in outcomes:
        predictions, probabilities = outcome.predictions, outcome.probabilities
        wrong = np.flatnonzero(predictions.gold[0] != predictions.predicted[0])
        rows = np.sort(np.random.default_rng(0).permutation(wrong)[: max(_MOST_ERRORS // len(outcomes), 1)])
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
    return sorted(errors, key=lambda error: -error["score"])
