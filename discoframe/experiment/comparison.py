"""Comparing each cell of a sweep with the first."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from discoframe.data.hashing import group_keys, span_keys
from discoframe.data.pairset import PairSet
from discoframe.evaluation.significance import Metric, corrected_t_test, fold_scores, holm, randomisation_tests
from discoframe.experiment.outcome import CellOutcome

MEAN = "mean"


class Comparison(NamedTuple):
    difference: float
    p: float


def compare_cells(
    outcomes: Sequence[CellOutcome], metric: Metric, folds: int | None, seed: int
) -> list[dict[str, Any]]:
    """For each test set, each task and the mean over the tasks: every other cell against the first.

    The first cell is the baseline because the user fixed it before seeing any score. Cells that were
    tested on other pairs or folds are not compared. `p` is corrected for the number of cells.
    """
    families: dict[tuple[str, str], dict[int, list[CellOutcome]]] = defaultdict(lambda: defaultdict(list))
    for outcome in outcomes:
        if outcome.target.part == "test":
            families[outcome.target.name, outcome.task.name][outcome.cell].append(outcome)
            families[outcome.target.name, MEAN][outcome.cell].append(outcome)
    comparisons = []
    for (test, task), cells in families.items():
        baseline = cells.pop(0, [])
        if task == MEAN and len(baseline) < 2:
            continue
        rivals = {cell: own for cell, own in cells.items() if same_pairs(own, baseline)}
        raw = compare_with(list(rivals.values()), baseline, metric, folds, seed, rounds_for(len(rivals)))
        comparisons += corrected_rows(test, task, dict(zip(rivals, raw, strict=True)))
    return comparisons


def rounds_for(rivals: int) -> int:
    """The rounds of a randomisation test. With too few, no p-value could survive the correction."""
    return max(2000, 100 * rivals)


def corrected_rows(test: str, task: str, by_cell: Mapping[int, Comparison]) -> list[dict[str, Any]]:
    corrected = holm([each.p for each in by_cell.values()])
    return [
        {"cell": cell, "test": test, "task": task, "difference": own.difference, "p": p, "p_uncorrected": own.p}
        for (cell, own), p in zip(by_cell.items(), corrected, strict=True)
    ]


def compare_with(
    rivals: Sequence[Sequence[CellOutcome]],
    baseline: Sequence[CellOutcome],
    metric: Metric,
    folds: int | None,
    seed: int,
    rounds: int = 2000,
) -> list[Comparison]:
    """Each rival's outcomes against the baseline's, which are of the same tasks and on the same pairs."""
    if not rivals:
        return []
    if folds:
        first, *others = (
            np.mean([_fold_scores(each, metric, folds) for each in side], axis=0) for side in (baseline, *rivals)
        )
        p_values = [corrected_t_test(own - first, folds) for own in others]
    else:
        predictions = [[each.predictions for each in side] for side in (baseline, *rivals)]
        groups = [group_keys(each.pairs) for each in baseline]
        p_values = randomisation_tests(predictions[1:], predictions[0], groups, metric, seed, rounds)
    return [
        Comparison(mean(a.score(metric) - b.score(metric) for a, b in zip(own, baseline, strict=True)), p)
        for own, p in zip(rivals, p_values, strict=True)
    ]


def _fold_scores(outcome: CellOutcome, metric: Metric, folds: int) -> NDArray[np.float64]:
    """The seeds of one fold are no new evidence on the data, so they count by their mean."""
    return np.asarray(fold_scores(outcome.predictions, outcome.folds, metric, folds).reshape(outcome.seeds, -1).mean(0))


def same_pairs(own: Sequence[CellOutcome], baseline: Sequence[CellOutcome]) -> bool:
    return 0 < len(own) == len(baseline) and all(
        np.array_equal(a.folds, b.folds) and same_test(a.pairs, b.pairs) for a, b in zip(own, baseline, strict=True)
    )


def same_test(one: PairSet, other: PairSet) -> bool:
    """Whether they hold the same spans with the same labels, in the same order, as a paired test needs."""
    return one is other or (
        np.array_equal(span_keys(one), span_keys(other)) and one.column("label") == other.column("label")
    )
