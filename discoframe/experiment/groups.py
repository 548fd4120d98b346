"""Cells that differ only in their classifier and prior form a group, which shares the data of every fit."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Self

import numpy as np
from attrs import frozen
from msgspec.structs import replace

from discoframe.data.funnel import Stage
from discoframe.data.labels import normal
from discoframe.data.memo import Memo
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError
from discoframe.experiment.cell import Cell
from discoframe.experiment.fits import FitData, Target, Task
from discoframe.experiment.sampling import Subset, first_rows, sample_order
from discoframe.experiment.splitting import Fold, folds
from discoframe.experiment.training_data import CellData
from discoframe.stages.filter import FilterStep
from discoframe.stages.layers import required
from discoframe.stages.recipe import intern, prepare
from discoframe.stages.train import fit_filter, require_labels

ALL_LABELS = "all labels"


@frozen(eq=False)
class Group:
    cells: Sequence[Cell]
    data: CellData
    targets: dict[Target, PairSet]
    tasks: list[Task]
    memo: Memo
    """Through it, groups share the pairs that they prepare in the same way."""

    @classmethod
    def of(cls, cells: Sequence[Cell], data: CellData, memo: Memo) -> Self:
        split = data.split
        targets = {Target(name, "test"): pairs for name, pairs in split.tests.items()}
        if split.dev:
            targets[Target(" + ".join(split.dev), "dev")] = memo.call(_joined, *split.dev.values())
        return cls(cells, data, targets, _tasks(cells[0], data, targets), memo)

    @property
    def cell(self) -> Cell:
        return self.cells[0]

    @property
    def size(self) -> int:
        """The number of fits for each cell."""
        evaluation = self.cell.config.evaluation
        return len(self.tasks) * (evaluation.folds or 1) * evaluation.repeats * evaluation.seeds

    def fit_data(self) -> Iterator[FitData]:
        """That of each fold, task and seed."""
        evaluation, seed = self.cell.config.evaluation, self.cell.engine.seed
        for fold in folds(self.data.split, evaluation.repeats) if evaluation.folds else [None]:
            train, earlier, stages = self._training(fold)
            order = sample_order(train, seed) if evaluation.pairwise else {}
            repeat, number = (fold.repeat, fold.number) if fold else (0, 0)
            for task in self.tasks:
                size = min(len(order.get(label, ())) for label in task.labels)
                if task.balanced and not size:
                    raise DiscoFrameError(
                        f'evaluation: fold {number} leaves no training pair for one side of "{task.name}". '
                        "Merge or leave out rare labels with a label map."
                    )
                chosen = train.take(first_rows(order, dict.fromkeys(task.labels, size))) if task.balanced else train
                scored = {}
                for target, pairs in self.targets.items():
                    rows = self.tested(target, task).rows
                    if len(rows := rows[fold.tested[rows]] if fold else rows):
                        scored[target] = Subset(self._prepared(pairs).take(rows), rows)
                dev = next((part.pairs for target, part in scored.items() if target.part == "dev"), None)
                for i, own in enumerate(self.cell.config.seeds):
                    place = i * evaluation.repeats + repeat
                    yield FitData(task, place, number, own, chosen, earlier, dev, scored, () if i else stages)

    def whole(self) -> FitData:
        """The data of one model of all labels, on all the training pairs, with nothing to test."""
        train, earlier, stages = self._training(None)
        dev = next((self._prepared(pairs) for target, pairs in self.targets.items() if target.part == "dev"), None)
        task = Task(ALL_LABELS, require_labels(train), False)
        return FitData(task, 0, 0, self.cell.engine.seed, train, earlier, dev, {}, stages)

    def tested(self, target: Target, task: Task) -> Subset:
        """The pairs of a target that a task is tested on, over all folds."""
        return self.memo.call(Task.tested, task, self.targets[target])

    def intern(self) -> None:
        """Annotate the pairs once for all folds. Fits that are in the cache do without this."""
        recipe, split = self.cell.recipe, self.data.split
        own = [] if self.data.late_filters else [split.train.pairs]
        for pairs in (*own, *(split.others[name] for name in split.rules.train[1:]), *self.targets.values()):
            self.memo.call(intern, recipe.plan, required(recipe.encoders), self._prepared(pairs))

    def _training(self, fold: Fold | None) -> tuple[PairSet, PairSet, tuple[Stage, ...]]:
        """The mixed training pairs and those to pre-train on, prepared and weighted; and what was left out."""
        config, recipe, split, late = self.cell.config, self.cell.recipe, self.data.split, self.data.late_filters
        pool = split.train.pairs
        if not fold:
            own = self._prepared(self.memo.call(_with_late_filters, late, pool, split.rules.seed))
        elif late:
            own = prepare(
                recipe.filters, recipe.plan, _with_late_filters(late, pool.take(fold.train), split.rules.seed)
            )
        else:
            own = self._prepared(pool).take(fold.train)

        def other(name: str, by_cue: bool = False) -> PairSet:
            part = (
                self.memo.call(_labelled_by_cue, split.others[name], name)
                if by_cue
                else Subset.whole(split.others[name])
            )
            prepared = self._prepared(part.pairs)
            return (prepared.take(fold.others[name][part.rows]) if fold else prepared).weighted(
                config.data[name].weight
            )

        mixed = sum(map(other, config.evaluation.train[1:]), own.weighted(config.data[config.train].weight))
        earlier = sum(
            (other(name, config.evaluation.pretrain_on == "cue") for name in config.evaluation.pretrain), PairSet()
        )
        added = own.funnel[len(pool.funnel) :]
        return mixed, earlier, (fold.leaks, *added) if fold else added

    def _prepared(self, pairs: PairSet) -> PairSet:
        return self.memo.call(prepare, self.cell.recipe.filters, self.cell.recipe.plan, pairs)


def groups_of(cells: Sequence[Cell], data: Sequence[CellData], memo: Memo) -> list[Group]:
    members: dict[tuple[CellData, object], list[Cell]] = {}
    for cell, own in zip(cells, data, strict=True):
        recipe, weights = cell.recipe, tuple([each.weight for each in cell.config.data.values()])
        # A classifier that is not trained brings its own labels.
        untrained = None if recipe.classifier.learns else recipe.classifier
        shared = recipe.filters, recipe.plan, recipe.encoders, cell.config.evaluation, weights, untrained
        members.setdefault((own, shared), []).append(cell)
    return [Group.of(same, own, memo) for (own, _), same in members.items()]


def _tasks(cell: Cell, data: CellData, targets: dict[Target, PairSet]) -> list[Task]:
    split, pairwise, classifier = data.split, cell.config.evaluation.pairwise, cell.recipe.classifier
    labels = require_labels(_joined(split.train.pairs, *(split.others[name] for name in split.rules.train[1:])))
    if not classifier.learns:
        own = set(map(normal, classifier.api.labels))
        labels = tuple(sorted(own.intersection(labels) if pairwise else own))
    for target, pairs in targets.items():
        if len((found := pairs.label_counts().keys()) & set(labels)) < 1 + pairwise:
            raise DiscoFrameError(
                f'evaluation: the {target.part} part of "{target.name}" has the labels '
                f"{', '.join(sorted(found)[:8])}, and training has {', '.join(labels[:8])}. "
                "Give the set a label map with `labels`, or hold out more of it."
            )
    return (
        [Task(" vs ".join(two), two, True) for two in combinations(labels, 2)]
        if pairwise
        else [Task(ALL_LABELS, labels, False)]
    )


def _joined(*sets: PairSet) -> PairSet:
    return sum(sets[1:], sets[0])


def _with_late_filters(steps: tuple[FilterStep, ...], pairs: PairSet, seed: int) -> PairSet:
    for step in steps:
        pairs = Subset.whole(pairs).filtered(fit_filter(step, pairs, seed)).pairs
    return pairs


def _labelled_by_cue(pairs: PairSet, name: str) -> Subset:
    cued = Subset.whole(pairs).keep(np.array([bool(each.cue or each.connective) for each in pairs.records()], bool))
    records = (replace(each, label=each.cue or each.connective, other_labels=()) for each in cued.pairs.records())
    if len((relabelled := PairSet.from_records(records)).label_counts()) < 2:
        raise DiscoFrameError(f'evaluation.pretrain_on: the pairs of "{name}" name fewer than two cues.')
    return Subset(relabelled, cued.rows)
