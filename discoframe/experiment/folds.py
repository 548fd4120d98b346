"""The models that the cells of a sweep need."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
from attrs import evolve
from msgspec.structs import replace
from numpy.typing import NDArray

from discoframe.data.funnel import Stage
from discoframe.data.hashing import group_keys
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError
from discoframe.evaluation.splits import first_rows, fold_numbers, leaks, sample_order
from discoframe.experiment.datasets import DataSets
from discoframe.experiment.fingerprint import fingerprint
from discoframe.experiment.parts import Parts, Subset
from discoframe.experiment.planning import Cell
from discoframe.experiment.trials import Fold, Target, Task
from discoframe.stages.filter import FilterStep
from discoframe.stages.layers import required
from discoframe.stages.recipe import Recipe
from discoframe.stages.train import fit_filter, require_labels

ALL_LABELS = "all labels"


def _targets(cell: Cell, parts: Parts) -> dict[Target, PairSet]:
    targets = {Target(name, "test"): pairs for name, pairs in parts.tests.items()}
    if parts.dev:
        targets[Target(str(cell.config.evaluation.dev), "dev")] = parts.dev
    return targets


def _tasks(cell: Cell, parts: Parts) -> list[Task]:
    labels = require_labels(sum((parts.others[name] for name in cell.config.evaluation.train[1:]), parts.train.pairs))
    if not cell.config.evaluation.pairwise:
        tasks = [Task(ALL_LABELS, labels, False)]
    else:
        tasks = [Task(" vs ".join(two), two, True) for two in combinations(labels, 2)]
    for target, pairs in _targets(cell, parts).items():
        found = pairs.label_counts().keys()
        if len(found & set(labels)) < 1 + cell.config.evaluation.pairwise:
            raise DiscoFrameError(
                f'evaluation: the {target.part} part of "{target.name}" has the labels '
                f"{', '.join(sorted(found)[:8])}, and training has {', '.join(labels[:8])}. "
                "Give the set a label map with `labels`, or hold out more of it."
            )
    return tasks


def _with_late_filters(steps: Sequence[FilterStep], pairs: PairSet, seed: int) -> PairSet:
    for step in steps:
        pairs = Subset.whole(pairs).filtered(fit_filter(step, pairs, seed)).pairs
    return pairs


def _labelled_by_cue(pairs: PairSet, name: str) -> PairSet:
    cued = (replace(r, label=r.cue or r.connective, other_labels=()) for r in pairs.records() if r.cue or r.connective)
    if len((relabelled := PairSet.from_records(cued)).label_counts()) < 2:
        raise DiscoFrameError(f'evaluation.pretrain_on: the pairs of "{name}" name fewer than two cues.')
    return relabelled


def foldings_of(cells: Sequence[Cell], divided: Sequence[Parts], data: DataSets) -> list["Folding"]:
    """One for each group of cells that differ only in their classifier and prior."""
    groups: dict[bytes, tuple[list[Cell], Parts]] = {}
    for cell, parts in zip(cells, divided, strict=True):
        weights = [each.weight for each in cell.config.data.values()]
        key = [id(parts), _preparation(cell.recipe), cell.recipe.encoders, cell.config.evaluation, weights]
        groups.setdefault(fingerprint(*key), ([], parts))[0].append(cell)
    return [Folding(own, parts, data) for own, parts in groups.values()]


def _preparation(recipe: Recipe) -> list[object]:
    return [[step.filter for step in recipe.filters], recipe.annotators, [plan.division for plan in recipe.plans]]


class Folding:
    """Makes the folds that some cells share. `stages` gains the counts of what making them left out."""

    def __init__(self, cells: Sequence[Cell], parts: Parts, data: DataSets) -> None:
        self.cells, self.cell, self.parts, self._data = cells, cells[0], parts, data
        self.targets = _targets(self.cell, parts)
        self.tasks = _tasks(self.cell, parts)
        self.stages: list[Stage] = []
        self._uninterned: list[PairSet] = []
        # Foldings that share prepared pairs must share the plan too, or only one would hear of its failures.
        recipe = self.cell.recipe
        self._recipe = evolve(recipe, plan=data.once(["plan", _preparation(recipe)], lambda: recipe.plan))

    def __len__(self) -> int:
        evaluation = self.cell.config.evaluation
        return len(self.tasks) * (evaluation.folds or 1) * evaluation.repeats

    def __iter__(self) -> Iterator[Fold]:
        cell = self.cell
        targets = {target: self._prepared(pairs) for target, pairs in self.targets.items()}
        for repeat, number, own, held_out in self._divisions():
            train, earlier = self._with_others(own, held_out)
            order = sample_order(train, cell.engine.seed) if cell.config.evaluation.pairwise else {}
            for task in self.tasks:
                size = min(len(order.get(label, ())) for label in task.labels)
                if task.balanced and not size:
                    raise DiscoFrameError(
                        f'evaluation: fold {number} leaves no training pair for one side of "{task.name}". '
                        "Merge or leave out rare labels with a label map."
                    )
                chosen = train.take(first_rows(order, dict.fromkeys(task.labels, size))) if task.balanced else train
                scored = {}
                for target, pairs in targets.items():
                    rows = self.tested(target, task).rows
                    rows = rows if held_out is None else rows[held_out[rows]]
                    if len(rows):
                        scored[target] = Subset(pairs.take(rows), rows)
                dev = next((part.pairs for target, part in scored.items() if target.part == "dev"), None)
                yield Fold(
                    task, repeat, number, cell.engine.seed, chosen, earlier, dev, scored, self._recipe.plan.failures
                )

    def whole(self) -> Fold:
        """One model of all labels, on all the training pairs, with nothing to test."""
        dev = self.parts.dev
        train, earlier = self._with_others(self._prepared(self._filtered()), None)
        task = Task(ALL_LABELS, require_labels(train), False)
        dev = dev and self._prepared(dev)
        return Fold(task, 0, 0, self.cell.engine.seed, train, earlier, dev, {}, self._recipe.plan.failures)

    def tested(self, target: Target, task: Task) -> Subset:
        """The pairs of a target that a task is tested on, over all folds."""
        pairs = self.targets[target]
        key = ["tested", id(self._data.keep(pairs)), task.labels, task.balanced]
        return self._data.once(key, lambda: Subset.whole(pairs).keep(task.rows(pairs)))

    def intern(self) -> None:
        """Get the pairs of the folds so far ready for encoders. Folds that are in the cache do without this."""
        while self._uninterned:
            prepared, layers = self._uninterned.pop(), sorted(required(self._recipe.encoders))
            self._data.once(["interned", id(prepared), layers], partial(self._recipe.intern, prepared))

    def _filtered(self) -> PairSet:
        parts, seed = self.parts, self.cell.engine.seed
        return self._data.once(
            ["late", id(parts)], lambda: _with_late_filters(parts.late_filters, parts.train.pairs, seed)
        )

    def _with_others(self, own: PairSet, held_out: NDArray[np.bool_] | None) -> tuple[PairSet, PairSet]:
        """The mixed training pairs and those to pre-train on, weighted, with nothing of a held-out fold."""
        config, sets = self.cell.config, self.parts.others

        def clean(pairs: PairSet, name: str) -> PairSet:
            prepared = self._prepared(pairs)
            if held_out is not None:
                prepared = prepared.take(leaks(pairs, [self.parts.tests[config.train].take(held_out)])[0])
            return prepared.weighted(config.data[name].weight)

        def as_target(name: str) -> PairSet:
            by_cue = config.evaluation.pretrain_on == "cue"
            return (
                self._data.once(["cues", id(sets[name])], lambda: _labelled_by_cue(sets[name], name))
                if by_cue
                else sets[name]
            )

        mixed = (clean(sets[name], name) for name in config.evaluation.train[1:])
        earlier = (clean(as_target(name), name) for name in config.evaluation.pretrain)
        return sum(mixed, own.weighted(config.data[config.train].weight)), sum(earlier, PairSet())

    def _divisions(self) -> Iterator[tuple[int, int, PairSet, NDArray[np.bool_] | None]]:
        """Each repeat's and fold's number, its prepared training pairs, and the test rows that it holds out."""
        cell, parts = self.cell, self.parts
        evaluation, seed, pool = cell.config.evaluation, cell.engine.seed, parts.train
        if not evaluation.folds:
            train = self._filtered()
            self.stages = list(train.funnel[len(pool.pairs.funnel) :])
            yield 0, 0, self._prepared(train), None
            return
        everything = parts.tests[cell.config.train]
        groups = group_keys(everything)
        leaked = Stage("remove leaks, over all folds", data=cell.config.train)
        for repeat in range(evaluation.repeats):
            numbers = fold_numbers(groups, evaluation.folds, seed, repeat)
            for number in range(evaluation.folds):
                held_out = numbers == number
                outside = ~held_out[pool.rows]
                tested = everything.take(held_out)
                clean = outside & leaks(everything, [tested])[0][pool.rows]
                if pool.pairs is not everything:
                    # A filter may have narrowed a training pair until it equals a held-out one.
                    clean &= leaks(pool.pairs, [tested])[0]
                leaked.taken, leaked.kept = leaked.taken + int(outside.sum()), leaked.kept + int(clean.sum())
                if parts.late_filters:
                    train = self._recipe.prepare(_with_late_filters(parts.late_filters, pool.pairs.take(clean), seed))
                else:
                    train = self._prepared(pool.pairs).take(clean)
                yield repeat, number, train, held_out
        if leaked.kept < leaked.taken:
            leaked.dropped["equals a held-out pair, or shares a document with one"] = leaked.taken - leaked.kept
            self.stages = [leaked]

    def _prepared(self, pairs: PairSet) -> PairSet:
        recipe = self._recipe
        key = ["prepared", id(self._data.keep(pairs)), _preparation(recipe)]
        self._uninterned.append(prepared := self._data.once(key, lambda: recipe.prepare(pairs)))
        return prepared
