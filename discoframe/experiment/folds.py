"""The models that a cell needs, and the fitting and testing of each."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from attrs import frozen
from msgspec.structs import replace
from numpy.typing import NDArray

from discoframe.data.errors import DiscoFrameError
from discoframe.data.funnel import Stage
from discoframe.data.keys import group_keys
from discoframe.data.pairset import PairSet
from discoframe.evaluation.splits import first_rows, fold_numbers, leaks, sample_order
from discoframe.experiment.datasets import DataSets
from discoframe.experiment.parts import Parts, Subset
from discoframe.experiment.planning import Cell
from discoframe.pipeline.filtering import FilterStep
from discoframe.pipeline.model import Model
from discoframe.pipeline.recipe import Recipe
from discoframe.pipeline.training import fit, fit_filter, require_labels

ALL_LABELS = "all labels"


class Target(NamedTuple):
    """A set that models are scored on."""

    name: str
    part: str
    """`test` or `dev`."""


@frozen
class Task:
    name: str
    labels: tuple[str, ...]
    balanced: bool

    def rows(self, pairs: PairSet) -> NDArray[np.int64]:
        """The pairs that the task is tested on. A balanced task has none unless both its labels occur."""
        if not self.balanced:
            return np.arange(len(pairs))
        labels = np.array(pairs.column("label"), object)
        masks = [labels == label for label in self.labels]
        return np.flatnonzero(np.any(masks, axis=0) & all(mask.any() for mask in masks))


@frozen(eq=False)
class Fold:
    """One model to fit, on prepared pairs. It holds all that a worker needs."""

    cell: int
    task: Task
    repeat: int
    number: int
    recipe: Recipe
    seed: int
    train: PairSet
    earlier: PairSet
    """The pairs to pre-train on."""
    dev: PairSet | None
    targets: dict[Target, Subset]

    def fit(self) -> Model:
        return fit(self.recipe, self.train, seed=self.seed, dev=self.dev, earlier=self.earlier)


@frozen(eq=False)
class FoldResult:
    cell: int
    task: Task
    repeat: int
    number: int
    trained_on: int
    scored: dict[Target, tuple[NDArray[np.int64], NDArray[np.float64]]]
    """The rows of each target, and their probabilities for the task's labels."""
    model: Model | None = None


def run_folds(folds: Sequence[Fold], keep_models: bool = False) -> list[FoldResult]:
    results = []
    for fold in folds:
        model = fold.fit()
        # A rare label may be absent from a fold's training pairs, and so from its model.
        spread = np.array([[known == label for label in fold.task.labels] for known in model.labels], float)
        scored = {target: (part.rows, model.score(part.pairs) @ spread) for target, part in fold.targets.items()}
        kept = model if keep_models else None
        results.append(FoldResult(fold.cell, fold.task, fold.repeat, fold.number, len(fold.train), scored, kept))
    return results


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


def with_late_filters(steps: Sequence[FilterStep], pairs: PairSet, seed: int) -> PairSet:
    for step in steps:
        pairs = Subset.whole(pairs).filtered(fit_filter(step, pairs, seed)).pairs
    return pairs


def _labelled_by_cue(pairs: PairSet, name: str) -> PairSet:
    cued = (replace(r, label=r.cue or r.connective, other_labels=()) for r in pairs.records() if r.cue or r.connective)
    if len((relabelled := PairSet.from_records(cued)).label_counts()) < 2:
        raise DiscoFrameError(f'evaluation.pretrain_on: the pairs of "{name}" name fewer than two cues.')
    return relabelled


class Folding:
    """Makes a cell's folds. `stages` gains the counts of what making them left out."""

    def __init__(self, cell: Cell, parts: Parts, data: DataSets) -> None:
        self.cell, self.parts, self._data = cell, parts, data
        self.targets = _targets(cell, parts)
        self.tasks = _tasks(cell, parts)
        self.stages: list[Stage] = []

    def __len__(self) -> int:
        evaluation = self.cell.config.evaluation
        return len(self.tasks) * (evaluation.folds or 1) * evaluation.repeats

    def __iter__(self) -> Iterator[Fold]:
        cell = self.cell
        targets = {target: self._prepared(pairs) for target, pairs in self.targets.items()}
        task_rows = {(task, target): task.rows(pairs) for task in self.tasks for target, pairs in targets.items()}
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
                    rows = task_rows[task, target]
                    rows = rows if held_out is None else rows[held_out[rows]]
                    if len(rows):
                        scored[target] = Subset(pairs.take(rows), rows)
                dev = next((part.pairs for target, part in scored.items() if target.part == "dev"), None)
                yield Fold(
                    cell.number, task, repeat, number, self.cell.recipe, cell.engine.seed, chosen, earlier, dev, scored
                )

    def whole(self) -> Fold:
        """One model of all labels, on all the training pairs, with nothing to test."""
        cell, dev = self.cell, self.parts.dev
        train, earlier = self._with_others(self._prepared(self._filtered()), None)
        task = Task(ALL_LABELS, require_labels(train), False)
        return Fold(
            cell.number, task, 0, 0, cell.recipe, cell.engine.seed, train, earlier, dev and self._prepared(dev), {}
        )

    def _filtered(self) -> PairSet:
        parts, seed = self.parts, self.cell.engine.seed
        return self._data.once(
            ["late", id(parts)], lambda: with_late_filters(parts.late_filters, parts.train.pairs, seed)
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
                    train = self.cell.recipe.prepare(
                        with_late_filters(parts.late_filters, pool.pairs.take(clean), seed)
                    )
                else:
                    train = self._prepared(pool.pairs).take(clean)
                yield repeat, number, train, held_out
        if leaked.kept < leaked.taken:
            leaked.dropped["equals a held-out pair, or shares a document with one"] = leaked.taken - leaked.kept
            self.stages = [leaked]

    def _prepared(self, pairs: PairSet) -> PairSet:
        recipe = self.cell.recipe

        annotators = [[step.annotator, sorted(step.layers)] for plan in recipe.plans for step in plan.steps]
        key = ["prepared", id(self._data.keep(pairs)), [step.filter for step in recipe.filters], annotators]
        prepared = self._data.once(key, lambda: recipe.prepare(pairs))
        recipe.intern(prepared)
        return prepared
