"""A run's output folder."""

import re
from pathlib import Path
from typing import Any

import msgspec
import tomli_w

from discoframe.data.atomic import check_folder, replacing_folder
from discoframe.experiment.results import FILE, Results
from discoframe.plugin.options import NONE
from discoframe.report.html import render


def check_destination(path: Path) -> None:
    check_folder(path, FILE, "a run's folder")


def file_name(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name).strip(".-") or "unnamed"


def write_run(results: Results, path: Path) -> None:
    """An earlier run in the folder is replaced only once everything has been written."""
    check_destination(path)
    with replacing_folder(path) as folder:
        (folder / FILE).write_bytes(msgspec.json.format(msgspec.json.encode(results.to_dict()), indent=1))
        (folder / "config.toml").write_text(tomli_w.dumps(_for_toml(results.config)), "utf-8")
        (folder / "report.html").write_text(render(results), "utf-8")
        (folder / "predictions").mkdir()
        for outcome in results.outcomes:
            if (outcome.cell, outcome.target.part) == (results.chosen, "test"):
                with (folder / "predictions" / f"{file_name(outcome.target.name)}.jsonl").open("ab") as file:
                    file.writelines(msgspec.json.encode(line) + b"\n" for line in outcome.predictions())
        if results.model:
            results.model.save(folder / "model")


def _for_toml(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for_toml(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_for_toml, value))
    return NONE if value is None else value
