"""A run's folder: the names of its files, and reading what they hold."""

import tomllib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import msgspec

from discoframe.errors import DiscoFrameError
from discoframe.files import model_folder
from discoframe.files.folders import OutputFolder

FORMAT = 1
RESULTS = "results.json"
CONFIG = "config.toml"
REPORT = "report.html"
MODEL = "model"


def file_names(tests: Iterable[str], *, swept: bool, curves: int) -> list[str]:
    """What a run writes beside its model. `curves` is the number of test sets that have a learning curve."""
    tables = ["results", "all-results", *["sweep"] * swept, *["learning-curve"] * bool(curves)]
    figures = [*["sweep"] * swept, *(f"learning-curve-{number + 1}" for number in range(curves))]
    return [
        *(RESULTS, CONFIG, REPORT, *map(predictions_name, tests)),
        *(f"tables/{name}{suffix}" for name in tables for suffix in (".md", ".tex", ".csv")),
        *(f"figures/{name}.svg" for name in figures),
    ]


def predictions_name(test: str) -> str:
    return f"predictions/{quote(test, safe=' ')}.jsonl"


def read_results(folder: Path) -> dict[str, Any]:
    """The stored fields of `Results`. The path of the file itself will do for its folder's."""
    path = folder / RESULTS if folder.is_dir() else folder
    try:
        stored = msgspec.json.decode(path.read_bytes(), type=dict[str, Any])
    except FileNotFoundError:
        raise DiscoFrameError(f"{folder} is not a run's folder: there is no {path}.") from None
    except msgspec.MsgspecError as error:
        raise damaged(path, error) from None
    if not stored.keys() >= {"format", "signature"}:
        raise DiscoFrameError(f"{path} does not hold the results of `discoframe run`.")
    if (found := stored.pop("format")) != FORMAT:
        raise DiscoFrameError(f"{path} has format {found}, and this DiscoFrame reads {FORMAT}. Upgrade it.")
    return stored


def read_predictions(run: Path, test: str) -> Iterator[dict[str, Any]]:
    """The stored predictions on a test set; none if they have been deleted."""
    path = (run if run.is_dir() else run.parent) / predictions_name(test)
    try:
        yield from map(msgspec.json.decode, path.read_bytes().splitlines() if path.exists() else ())
    except msgspec.DecodeError as error:
        raise damaged(path, error) from None


def damaged(path: Path, error: Exception) -> DiscoFrameError:
    return DiscoFrameError(f"{path} is damaged: {error}. Delete the run, and run the experiment again.")


def for_toml(value: Any) -> Any:
    """TOML has no null, so a config says "none"."""
    if isinstance(value, dict):
        return {key: for_toml(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(for_toml, value))
    return "none" if value is None else value


def _own_files(folder: Path) -> list[str]:
    """They follow from the results. A config that has been edited since is the user's, and so is a linked model."""
    try:
        results = read_results(folder)
        tests = {row["test"] for row in results["rows"] if row["cell"] == results["chosen"]}
        curves = len({row["test"] for row in results["learning_curve"]})
        names = file_names(tests, swept=len(results["cells"]) > 1, curves=curves)
    except (DiscoFrameError, OSError, KeyError, TypeError):
        return []
    names.remove(CONFIG)
    with suppress(OSError, ValueError):
        if tomllib.loads((folder / CONFIG).read_text("utf-8")) == for_toml(results["config"]):
            names.append(CONFIG)
    model = () if (folder / MODEL).is_symlink() else model_folder.FOLDER.own_files(folder / MODEL)
    return [*names, *(f"{MODEL}/{name}" for name in model)]


FOLDER = OutputFolder("a run's folder", _own_files)
