"""A closer look at the chosen cell: its learning curve and its leak audit."""

from collections.abc import Iterator
from typing import Any

from attrs import evolve

from discoframe.data.memo import Memo
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError
from discoframe.evaluation.audit import AuditCheck, cues_left, shape_alone, shared_spans
from discoframe.evaluation.scores import score
from discoframe.experiment.cell import Cell
from discoframe.experiment.fitting import fit_and_test
from discoframe.experiment.groups import Group
from discoframe.experiment.outcome import CellOutcome, rows_of, scored_on
from discoframe.experiment.splitting import Split, folds
from discoframe.experiment.training_data import CellData
from discoframe.stages.recipe import plan_recipe


def learning_curve(cell: Cell, data: CellData, memo: Memo, whole: list[CellOutcome]) -> list[dict[str, Any]]:
    """Test rows at each fraction. Smaller samples lie inside larger ones, and the test pairs stay the same."""
    train, fractions, rows = data.split.train, cell.config.evaluation.learning_curve, []
    for fraction in sorted({*fractions, 1.0}) if fractions else ():
        outcomes = whole
        if fraction < 1:
            sizes = {label: max(1, round(count * fraction)) for label, count in train.pairs.label_counts().items()}
            smaller = evolve(data.split, train=train.cut(sizes, cell.engine.seed, "beyond the fraction"))
            group = Group.of([cell], evolve(data, split=smaller), memo)
            outcomes, _ = fit_and_test(cell.engine, [group], f"learning curve at {fraction:g}")
        rows += [{"fraction": fraction} | row for row in rows_of(scored_on(outcomes, cell.number, "test"))]
    return rows


def audit(cell: Cell, split: Split, memo: Memo) -> list[AuditCheck]:
    sets = split.tests | split.others | {cell.config.train: split.train.pairs}
    return [
        *(shared_spans(name, _training_and_test(split, test)) for name, test in split.tests.items()),
        *filter(None, map(cues_left, sets, sets.values())),
        *_shape_alone(cell, split, memo),
    ]


def _training_and_test(split: Split, test: PairSet) -> Iterator[tuple[PairSet, PairSet]]:
    if split.rules.folds:
        yield from ((split.train.pairs.take(fold.train), test.take(fold.tested)) for fold in folds(split, 1))
    else:
        yield sum(split.others.values(), split.train.pairs), test


def _shape_alone(cell: Cell, split: Split, memo: Memo) -> list[AuditCheck]:
    probe = cell.engine.registry.defaults.audit
    try:
        recipe = plan_recipe(cell.engine, probe["encoders"], probe["classifier"])
    except (KeyError, DiscoFrameError):
        # Its components may have been taken out of the manifest.
        return []
    config = evolve(cell.config, evaluation=evolve(cell.config.evaluation, repeats=1, seeds=1, pretrain=()))
    group = Group.of([evolve(cell, config=config, model=recipe)], CellData(evolve(split, dev={})), memo)
    return [
        shape_alone(each.target.name, each.task.name, score(each.predictions, each.pairs, each.seed, subsets=False))
        for each in fit_and_test(cell.engine, [group], "leak audit")[0]
    ]
