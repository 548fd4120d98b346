"""Writing a run's folder."""

import re
from pathlib import Path

import msgspec
import tomli_w

from discoframe.experiment.planning import Plan
from discoframe.experiment.results import Results
from discoframe.files import model_folder, run_folder
from discoframe.report import tables
from discoframe.report.exports import FORMATS
from discoframe.report.figures import draw_figures
from discoframe.report.html import render
from discoframe.report.suites import suite_table
from discoframe.report.sweeps import sweep_table


def default_folder(name: str) -> Path:
    return Path("runs", re.sub(r"[^\w.-]+", "-", name).strip(".-") or "unnamed")


def check_destination(plan: Plan, path: Path) -> None:
    """Refuse, before the run, a folder that `write_run` would refuse after it, or in which an input would be lost."""
    files = (model_folder.DESCRIPTION, model_folder.ARRAYS)
    names = {f"{run_folder.model_name(corpus)}/{name}" for corpus in plan.by_corpus for name in files}
    for cells in zip(*plan.by_corpus.values(), strict=True):
        evaluation, tests = cells[0].config.evaluation, [name for cell in cells for name in cell.config.evaluation.test]
        rivals = [None, *[cells[0].number] * bool(cells[0].number and not evaluation.dev_share)]
        predictions = [
            name
            for test in tests
            for cell in rivals
            for name in run_folder.predictions_names(test, evaluation.seeds, cell)
        ]
        curves, swept = len(tests) * bool(evaluation.learning_curve), len(plan.systems) > 1
        names.update(run_folder.file_names(predictions, swept=swept, curves=curves, suite=bool(plan.origins)))
    inputs = {source.path for cell in plan.cells for data in cell.data.values() for source, _ in data.inputs.files}
    run_folder.FOLDER.check(path, names, filter(None, inputs))


def write_run(results: Results, path: Path) -> None:
    """An earlier run in the folder is replaced only once everything has been written."""
    figures = draw_figures(results)
    texts = {
        run_folder.RESULTS: msgspec.json.format(msgspec.json.encode(results.to_dict()), indent=1).decode(),
        run_folder.CONFIG: tomli_w.dumps(run_folder.for_toml(results.config)),
        run_folder.REPORT: render(results, figures),
        **{f"figures/{name}": svg for name, svg in figures.items()},
        **{f"tables/{name}": text for name, text in _table_files(results).items()},
    }
    with run_folder.FOLDER.writing(path) as folder:
        for name in ("figures", "tables", "predictions"):
            (folder / name).mkdir()
        for name, text in texts.items():
            (folder / name).write_bytes(text.encode())
        _write_predictions(results, folder)
        for corpus, model in [*results.models.items(), (None, results.model)]:
            # If it cannot be saved, the plan's notes said so before the run.
            if model and not model.unsaveable:
                model.save(folder / run_folder.model_name(corpus))


def _write_predictions(results: Results, folder: Path) -> None:
    stored = run_folder.stored_predictions(results.to_dict())
    for outcome in (each for each in results.outcomes if each.target.part == "test"):
        for seed, name in enumerate(stored.get((outcome.cell, outcome.target.name), ())):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("ab") as file:
                file.writelines(msgspec.json.encode(line) + b"\n" for line in outcome.records(seed))


def _table_files(results: Results) -> dict[str, str]:
    named = {"results": tables.chosen_table(results), "all-results": tables.all_rows_table(results)}
    if len(results.cells) > 1:
        named["sweep"] = sweep_table(results)
    if results.means:
        named["suite"] = suite_table(results)
    if results.learning_curve:
        named["learning-curve"] = tables.curve_table(results)
    return {f"{name}{form.suffix}": form.write(table) for name, table in named.items() for form in FORMATS.values()}
