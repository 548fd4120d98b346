"""Finished runs side by side."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from attrs import asdict

from discoframe.data.hashing import group_keys
from discoframe.data.labels import normal
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError
from discoframe.evaluation.metrics import Predictions
from discoframe.evaluation.scores import score
from discoframe.evaluation.significance import Metric, holm, randomisation_tests
from discoframe.experiment.comparison import same_test
from discoframe.experiment.results import Results
from discoframe.files.run_folder import predictions_names, read_predictions
from discoframe.report.cells import count, difference, p_value, percent, with_interval
from discoframe.report.table import Table
from discoframe.report.tables import INTERVALS, chosen_rows, majority, metric_name


class _Entrant(NamedTuple):
    """One run on one test set and task. Where its predictions are stored, its scores come from them."""

    name: str
    scores: dict[str, Any]
    pairs: PairSet
    predictions: Predictions | None
    rescored: bool


def comparison_table(folders: Sequence[Path], metric: Metric) -> Table:
    """Each run's chosen cell on each test and task. Later runs are tested against the first."""
    runs = [Results.load(folder) for folder in folders]
    if any(run.of_parsers for run in runs):
        raise DiscoFrameError("compare takes runs on pairs. To compare parsers, sweep `model.parser` in one run.")
    names = [run.name for run in runs]
    names = names if len(set(names)) == len(names) else list(map(str, folders))
    contests: dict[tuple[str, str], list[_Entrant]] = {}
    for name, folder, run in zip(names, folders, runs, strict=True):
        for row in chosen_rows(run):
            contests.setdefault((row["test"], row["task"]), []).append(_entrant(name, folder, run, row))
    lines = [[*key, *line] for key, entrants in contests.items() for line in _lines(entrants, metric)]
    header = ["test", "task", "run", "pairs", metric_name(metric), "majority", "difference", "p"]
    note = (
        f"{INTERVALS} p: against the first run, by a paired randomisation test by document on the stored "
        "predictions, Holm-corrected. It needs the same test pairs."
    )
    if rescored := {each.name: None for entrants in contests.values() for each in entrants if each.rescored}:
        note += (
            f" The scores of {', '.join(rescored)} are those of the stored predictions, and differ from results.json:"
            " only a cross-validation's first repeat is stored, or the files have been edited."
        )
    return Table("Runs", header, lines, range(3), note=note)


def _lines(entrants: Sequence[_Entrant], metric: Metric) -> list[list[str]]:
    first = entrants[0]
    raw = {
        i: randomisation_tests([[each.predictions]], [first.predictions], [group_keys(first.pairs)], metric, 0)[0]
        for i, each in enumerate(entrants)
        if i and each.predictions and first.predictions and same_test(each.pairs, first.pairs)
    }
    p_values = dict(zip(raw, holm(list(raw.values())), strict=True))
    lines = []
    for i, (name, scores, *_) in enumerate(entrants):
        figures: list[str] = [count(scores["pairs"]), with_interval(scores, metric), percent(majority(scores, metric))]
        if i in p_values:
            figures += [difference(scores[metric] - first.scores[metric]), p_value(p_values[i])]
        else:
            figures += ["", p_value(None, "not paired" * bool(i))]
        lines.append([name, *figures])
    return lines


def _entrant(name: str, folder: Path, run: Results, row: dict[str, Any]) -> _Entrant:
    pairs = PairSet.of(
        line
        for line in read_predictions(
            (folder if folder.is_dir() else folder.parent) / predictions_names(row["test"], 1)[0]
        )
        if line["task"] == row["task"]
    )
    if not len(pairs):
        return _Entrant(name, row, pairs, None, False)
    labels, predicted = np.unique([normal(meta["predicted"]) for meta in pairs.column("meta")], return_inverse=True)
    predictions = Predictions.of(pairs, labels.tolist(), predicted, balanced=run.config["evaluation"]["pairwise"])
    scores = asdict(score(predictions, pairs, run.config["seed"], subsets=False))
    return _Entrant(name, scores, pairs, predictions, scores["confusion"] != row["confusion"])
