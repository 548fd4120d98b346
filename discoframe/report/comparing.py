"""Finished runs side by side."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from discoframe.data.hashing import group_keys
from discoframe.data.pairset import PairSet
from discoframe.evaluation.metrics import Judged
from discoframe.evaluation.significance import Metric, holm, randomisation_tests
from discoframe.experiment.comparison import same_test
from discoframe.experiment.results import Results
from discoframe.files.run_folder import read_predictions
from discoframe.report.table import Table
from discoframe.report.tables import INTERVALS, chosen_rows, majority, metric_name, p_value, percent, with_interval


def comparison_table(folders: Sequence[Path], metric: Metric) -> Table:
    """Each run's chosen cell on each test and task. Later runs are tested against the first."""
    runs = [Results.load(folder) for folder in folders]
    names = [run.name for run in runs]
    names = names if len(set(names)) == len(names) else list(map(str, folders))
    rows = [{(row["test"], row["task"]): row for row in chosen_rows(run)} for run in runs]
    lines = []
    for key in dict.fromkeys(key for own in rows for key in own):
        present = [i for i, own in enumerate(rows) if key in own]
        p_values = _p_values({i: (folders[i], runs[i]) for i in present}, *key, metric)
        for i in present:
            row = rows[i][key]
            baseline = percent(majority(row, metric))
            difference = f"{100 * (row[metric] - rows[present[0]][key][metric]):+.1f}" if i in p_values else ""
            verdict = "" if i == present[0] else p_value(p_values[i]) if i in p_values else "not paired"
            lines.append(
                [*key, names[i], f"{row['pairs']:,}", with_interval(row, metric), baseline, difference, verdict]
            )
    header = ["test", "task", "run", "pairs", metric_name(metric), "majority", "difference", "p"]
    note = (
        f"{INTERVALS} p: against the first run, by a paired randomisation test by document on the stored "
        "predictions, Holm-corrected. It needs the same test pairs."
    )
    return Table("Runs", header, lines, range(3), note=note)


def _p_values(runs: dict[int, tuple[Path, Results]], test: str, task: str, metric: Metric) -> dict[int, float]:
    judged = {i: _judged(folder, run, test, task) for i, (folder, run) in runs.items()}
    pairs, baseline = judged.pop(next(iter(runs)))
    raw = {
        i: randomisation_tests([[own]], [baseline], [group_keys(pairs)], metric, 0)[0]
        for i, (theirs, own) in judged.items()
        if own and baseline and same_test(theirs, pairs)
    }
    return dict(zip(raw, holm(list(raw.values())), strict=True))


def _judged(folder: Path, run: Results, test: str, task: str) -> tuple[PairSet, Judged | None]:
    pairs = PairSet.of(line for line in read_predictions(folder, test) if line["task"] == task)
    if not len(pairs):
        return pairs, None
    labels, predicted = np.unique([meta["predicted"] for meta in pairs.column("meta")], return_inverse=True)
    return pairs, Judged.of(pairs, labels.tolist(), predicted, balanced=run.config["evaluation"]["pairwise"])
