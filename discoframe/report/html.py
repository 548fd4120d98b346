"""`report.html`: one file that works offline."""

import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from attrs import evolve
from jinja2 import Environment, PackageLoader, StrictUndefined, Template

from discoframe.experiment.outcome import CellOutcome, scored_on
from discoframe.experiment.parsers import ParserOutcome
from discoframe.experiment.results import Results, Row
from discoframe.experiment.sweep import show
from discoframe.experiment.systems import model_name
from discoframe.report import tables
from discoframe.report.exports import comma_separated, latex
from discoframe.report.suites import suite_table
from discoframe.report.sweeps import choice_note, sweep_table
from discoframe.report.table import Table, funnel_table

_MOST_ERRORS = 600


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("discoframe.report"), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.globals |= {"table_files": _table_files, "data_address": _data_address}
    return environment.get_template("report.html")


def render(results: Results, figures: Mapping[str, str]) -> str:
    tested: list[Any] = scored_on(results.outcomes, results.chosen, "test")
    if results.of_parsers:
        errors, wrong = _mistakes(tested), sum(len(each.comparison.mistakes) for each in tested)
    else:
        errors = _errors(tested)
        wrong = sum(int((each.predictions.gold[0] != each.predictions.predicted[0]).sum()) for each in tested)
    swept = len(results.cells) > 1
    return _template().render(
        results=results,
        model=model_name(results.config["model"]),
        evaluation=results.config["evaluation"],
        summary=tables.chosen_table(results),
        suite=suite_table(results) if results.means else None,
        corpora=len({row["corpus"] for row in results.rows if "corpus" in row}),
        choice=choice_note(results) if swept else None,
        sweep=sweep_table(results) if swept else None,
        figures=figures,
        curve=tables.curve_table(results) if results.learning_curve else None,
        details=[_details(results, row) for row in tables.chosen_rows(results)],
        audit=tables.audit_table(results.audit),
        funnel=funnel_table(results.funnel),
        features=tables.feature_table(results),
        errors=sorted(errors, key=lambda error: -error["score"]),
        wrong=wrong,
        choices={key: sorted({error[key] for error in errors} - {""}) for key in ("set", "gold", "predicted", "cue")},
        settings=[(key, show(value)) for key, value in results.config["model"].items() if key != "prior"],
    )


def _details(results: Results, row: Row) -> dict[str, Any]:
    name = row["test"] + f": {row['task']}" * results.config["evaluation"]["pairwise"]
    if results.of_parsers:
        return {"name": name, "row": row, "confusion": None, "tables": tables.parser_tables(row)}
    own = [tables.label_table(row), *tables.subset_tables(row)]
    if not tables.fits_matrix(row):
        return {"name": name, "row": row, "confusion": None, "tables": [tables.confusion_table(row), *own]}
    return {"name": name, "row": row, "confusion": tables.confusion_table(row), "tables": own}


def _table_files(table: Table, subject: str = "") -> list[tuple[str, str, str]]:
    """The format, file name and address of each download. They are in the page, so that it can be sent on alone."""
    table = evolve(table, title=f"{table.title}: {subject}") if subject else table
    name = re.sub(r"\W+", "-", table.title.lower()).strip("-")[:100]
    return [
        ("CSV", f"{name}.csv", _data_address(comma_separated(table), "text/csv")),
        ("LaTeX", f"{name}.tex", _data_address(latex(table), "application/x-tex")),
    ]


def _data_address(text: str, media_type: str) -> str:
    return f"data:{media_type};charset=utf-8;base64,{b64encode(text.encode()).decode()}"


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
