"""A run's folder: the names of its files, and reading what they hold."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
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


def file_names(predictions: Iterable[str], *, swept: bool, curves: int, suite: bool) -> list[str]:
    """What a run writes beside its models. `curves` is the number of test sets that have a learning curve."""
    tables = ["results", "all-results", *["sweep"] * swept, *["learning-curve"] * bool(curves), *["suite"] * suite]
    figures = [*["sweep"] * swept, *(f"learning-curve-{number + 1}" for number in range(curves))]
    return [
        *(RESULTS, CONFIG, REPORT, *predictions),
        *(f"tables/{name}{suffix}" for name in tables for suffix in (".md", ".tex", ".csv")),
        *(f"figures/{name}.svg" for name in figures),
    ]


def predictions_names(test: str, seeds: int, rival: int | None = None) -> list[str]:
    """A file for each seed. `rival` is the number of a cell other than the chosen one."""
    folder = "predictions" if rival is None else f"predictions/cell-{rival}"
    return [f"{folder}{f'/repeat-{seed}' * bool(seed)}/{quote(test, safe=' ')}.jsonl" for seed in range(seeds)]


def stored_predictions(results: Mapping[str, Any]) -> dict[tuple[int, str], list[str]]:
    """The files of each cell and test set: those of the chosen cell or, if no data chose one, of every cell."""
    evaluation, chosen = results["config"]["evaluation"], results["chosen"]
    return {
        (cell, test): predictions_names(test, evaluation.get("seeds", 1), None if cell == chosen else cell)
        for cell, test in ((row["cell"], row["test"]) for row in results["rows"])
        if cell == chosen or not (results["dev_rows"] or evaluation["folds"] or evaluation["dev_share"])
    }


def model_name(corpus: str | None) -> str:
    return f"models/{quote(corpus, safe='')}" if corpus else "model"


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


def read_predictions(path: Path) -> Iterator[dict[str, Any]]:
    """One file's stored predictions; none if it has been deleted."""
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
        predictions = chain.from_iterable(stored_predictions(results).values())
        curves = len({row["test"] for row in results["learning_curve"]})
        names = file_names(
            predictions, swept=len(results["cells"]) > 1, curves=curves, suite=bool(results.get("means"))
        )
        models = list(map(model_name, results["config"].get("suite", {}).get("corpora") or [None]))
    except (DiscoFrameError, OSError, KeyError, TypeError):
        return []
    names.remove(CONFIG)
    with suppress(OSError, ValueError):
        if tomllib.loads((folder / CONFIG).read_text("utf-8")) == for_toml(results["config"]):
            names.append(CONFIG)
    for model in models:
        if not (folder / model).is_symlink():
            names += [f"{model}/{name}" for name in model_folder.FOLDER.own_files(folder / model)]
    return names


FOLDER = OutputFolder("a run's folder", _own_files)
