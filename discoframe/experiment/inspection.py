"""A closer look at the chosen cell: its learning curve and its leak audit."""

from collections.abc import Iterator
from typing import Any

from attrs import evolve

from discoframe.data.hashing import group_keys
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError
from discoframe.evaluation.audit import Finding, cues_left, shape_alone, shared_spans
from discoframe.evaluation.scores import score
from discoframe.evaluation.splits import fold_numbers
from discoframe.experiment.datasets import DataSets
from discoframe.experiment.fitting import outcomes_of
from discoframe.experiment.folds import Folding
from discoframe.experiment.outcome import Outcome, rows_of, scored_on
from discoframe.experiment.parts import Parts
from discoframe.experiment.planning import Cell
from discoframe.stages.recipe import plan_recipe


def learning_curve(cell: Cell, parts: Parts, data: DataSets, whole: list[Outcome]) -> list[dict[str, Any]]:
    """Test rows at each fraction. Smaller samples lie inside larger ones, and the test pairs stay the same."""
    fractions = sorted(set(cell.config.evaluation.learning_curve) - {1.0})
    counts, rows = parts.train.pairs.label_counts(), []
    for fraction in [*fractions, 1.0] if cell.config.evaluation.learning_curve else ():
        outcomes = whole
        if fraction < 1:
            sizes = {label: max(1, round(count * fraction)) for label, count in counts.items()}
            smaller = evolve(parts, train=parts.train.cut(sizes, cell.engine.seed, "beyond the fraction"))
            outcomes = outcomes_of(
                cell.engine, [Folding([cell], data.keep(smaller), data)], f"learning curve at {fraction:g}"
            )
        rows += [{"fraction": fraction} | row for row in rows_of(scored_on(outcomes, cell.number, "test"))]
    return rows


def audit(cell: Cell, parts: Parts, data: DataSets) -> list[Finding]:
    name = cell.config.train
    findings: list[Finding | None] = [shared_spans(test, _divisions(cell, parts, test)) for test in parts.tests]
    findings += [
        cues_left(each, pairs) for each, pairs in (parts.tests | parts.others | {name: parts.train.pairs}).items()
    ]
    return [*filter(None, findings), *_shape_findings(cell, parts, data)]


def _divisions(cell: Cell, parts: Parts, name: str) -> Iterator[tuple[PairSet, PairSet]]:
    test, folds = parts.tests[name], cell.config.evaluation.folds
    if not folds:
        yield sum(parts.others.values(), parts.train.pairs), test
        return
    numbers = fold_numbers(group_keys(test), folds, cell.engine.seed, 0)
    for number in range(folds):
        yield parts.train.pairs.take(numbers[parts.train.rows] != number), test.take(numbers == number)


def _shape_findings(cell: Cell, parts: Parts, data: DataSets) -> list[Finding]:
    probe = cell.engine.registry.defaults.audit
    try:
        recipe = plan_recipe(cell.engine, probe["encoders"], probe["classifier"])
    except (KeyError, DiscoFrameError):
        # Its components may have been taken out of the manifest.
        return []
    once = evolve(
        cell,
        config=evolve(cell.config, evaluation=evolve(cell.config.evaluation, repeats=1, pretrain=())),
        recipe=recipe,
    )
    folding = Folding([once], data.keep(evolve(parts, dev=None, late_filters=())), data)
    return [
        shape_alone(each.target.name, each.task.name, score(each.judged, each.pairs, cell.engine.seed, subsets=False))
        for each in outcomes_of(cell.engine, [folding], "leak audit")
    ]
