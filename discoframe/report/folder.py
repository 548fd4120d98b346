"""A run's output folder."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec
import tomli_w

from discoframe.errors import DiscoFrameError
from discoframe.experiment.outcome import scored_on
from discoframe.experiment.results import FILE, Results
from discoframe.files.atomic import check_folder, replacing_folder
from discoframe.plugin.options import NONE
from discoframe.report import tables
from discoframe.report.exports import FORMATS
from discoframe.report.figures import draw_figures
from discoframe.report.html import render
from discoframe.stages.model import Model, check_saveable


def check_destination(path: Path) -> None:
    check_folder(path, FILE, "a run's folder")


def file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".-") or "unnamed"


def write_run(results: Results, path: Path) -> None:
    """An earlier run in the folder is replaced only once everything has been written."""
    check_destination(path)
    with replacing_folder(path, stale=["model"]) as folder:
        (folder / FILE).write_bytes(msgspec.json.format(msgspec.json.encode(results.to_dict()), indent=1))
        (folder / "config.toml").write_text(tomli_w.dumps(_for_toml(results.config)), "utf-8")
        figures = draw_figures(results)
        (folder / "report.html").write_text(render(results, figures), "utf-8")
        for subfolder, files in (("figures", figures), ("tables", _table_files(results))):
            (folder / subfolder).mkdir()
            for name, text in files.items():
                (folder / subfolder / name).write_text(text, "utf-8", newline="")
        (folder / "predictions").mkdir()
        for outcome in scored_on(results.outcomes, results.chosen, "test"):
            with _predictions(folder, outcome.target.name).open("ab") as file:
                file.writelines(msgspec.json.encode(line) + b"\n" for line in outcome.predictions())
        if results.model and _saveable(results.model):
            results.model.save(folder / "model")


def read_predictions(run: Path, test: str) -> Iterator[dict[str, Any]]:
    """The stored predictions on a test set; none if they have been deleted."""
    path = _predictions(run if run.is_dir() else run.parent, test)
    try:
        yield from map(msgspec.json.decode, path.read_bytes().splitlines() if path.exists() else ())
    except msgspec.DecodeError as error:
        raise DiscoFrameError(f"{path} is damaged: {error}. Run the experiment again.") from None


def _predictions(run: Path, test: str) -> Path:
    return run / "predictions" / f"{quote(test, safe=' ')}.jsonl"


def _table_files(results: Results) -> dict[str, str]:
    named = {"results": tables.chosen_table(results), "all-results": tables.all_rows_table(results)}
    if len(results.cells) > 1:
        named["sweep"] = tables.sweep_table(results)
    if results.learning_curve:
        named["learning-curve"] = tables.curve_table(results)
    return {f"{name}{form.suffix}": form.write(table) for name, table in named.items() for form in FORMATS.values()}


def _for_toml(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for_toml(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_for_toml, value))
    return NONE if value is None else value


def _saveable(model: Model) -> bool:
    """If it is not, the plan's notes said so before the run."""
    try:
        check_saveable(model.recipe)
    except DiscoFrameError:
        return False
    return True
