"""Dividing a cell's data sets into training, development and test parts."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from discoframe.data.funnel import Stage
from discoframe.data.hashing import among, span_keys
from discoframe.data.labels import normal
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError, located
from discoframe.evaluation.splits import Mask, Side, first_rows, from_documents, leaks, sample_order, sides
from discoframe.experiment.datasets import DataSets, named, wanted_sizes
from discoframe.experiment.planning import Cell
from discoframe.stages.filter import FilterStep
from discoframe.stages.train import require_labels, why_empty


@frozen(eq=False)
class Subset:
    """Pairs, and the row of a larger set that each came from."""

    pairs: PairSet
    rows: NDArray[np.int64]

    @classmethod
    def whole(cls, pairs: PairSet) -> "Subset":
        return cls(pairs, np.arange(len(pairs)))

    def keep(self, rows: Mask | NDArray[np.int64], stage: Stage | None = None) -> "Subset":
        pairs = self.pairs.take(rows)
        return Subset(pairs.after(stage) if stage and stage.dropped else pairs, self.rows[rows])

    def filtered(self, step: FilterStep) -> "Subset":
        stage = step.stage()
        pairs, kept = step.apply(self.pairs, stage)
        return Subset(pairs.after(stage), self.rows[kept])

    def cut(self, sizes: dict[str, int], seed: int, reason: str) -> "Subset":
        rows = first_rows(sample_order(self.pairs, seed), sizes)
        return self.keep(rows, Stage.dropping("training size", len(self.pairs), {reason: len(self.pairs) - len(rows)}))


@frozen(eq=False)
class Parts:
    """A cell's pairs. Under cross-validation, `train.rows` index the one test set, and folds are yet to be made."""

    train: Subset
    dev: PairSet | None
    tests: dict[str, PairSet]
    others: dict[str, PairSet]
    """The training part of each set that is mixed in, or pre-trained on."""
    late_filters: tuple[FilterStep, ...] = ()
    """The training set's filters from the first that learns on, which wait for each fold."""


def divide(cells: Sequence[Cell], data: DataSets) -> list[Parts]:
    """Each cell's parts. Cells that differ only in the training set's filters get equally many training pairs."""
    splits = [_split(cell, data) for cell in cells]
    filtered = [_filtered(cell, data, split) for cell, split in zip(cells, splits, strict=True)]
    counts = {id(parts): _counts(data, parts) for parts in filtered}
    divided = []
    for cell, split, parts in zip(cells, splits, filtered, strict=True):
        rivals = [counts[id(other)] for other, source in zip(filtered, splits, strict=True) if source is split]
        divided.append(_sized(cell, data, parts, rivals))
    return divided


def final_parts(cell: Cell, data: DataSets) -> Parts:
    """The final model's pairs: the dev part too, if it came from a training set, and never a test pair."""
    evaluation = cell.config.evaluation
    whole = _split(cell, data, with_dev=evaluation.dev not in evaluation.train)
    return _sized(cell, data, _filtered(cell, data, whole), [])


def _split(cell: Cell, data: DataSets, *, with_dev: bool = True) -> Parts:
    evaluation, name = cell.config.evaluation, cell.config.train
    dev = evaluation.dev if with_dev else None
    built = {each: data.build(cell, each) for each in cell.data}
    if cell.data[name].spec.part and (name in evaluation.test or name == dev) and not evaluation.folds:
        raise DiscoFrameError(
            f"data.{name}.part: a set that is split for training and testing cannot also name a part."
        )
    shape = evolve(
        evaluation, dev=dev, train_fraction=1.0, pairwise=False, metric="accuracy", repeats=1, learning_curve=()
    )
    borrowing = [[each.spec.borrow, each.spec.part] for each in cell.data.values()]
    return data.once(["split", list(map(id, built.values())), shape, borrowing], _Split(cell, data, built, dev).parts)


@frozen(eq=False)
class _Split:
    cell: Cell
    data: DataSets
    built: dict[str, PairSet]
    dev: str | None

    def parts(self) -> Parts:
        cell, name, evaluation = self.cell, self.cell.config.train, self.cell.config.evaluation
        if len(evaluation.train) == 1 and not cell.data[name].spec.borrow:
            require_labels(self.built[name])
        train = Subset.whole(self._part(name, "train"))
        others = {each: self._part(each, "train") for each in cell.config.other_training}
        if evaluation.folds:
            return Parts(train, None, {name: train.pairs}, others)
        parts = Parts(train, None, {each: self._part(each, "test") for each in evaluation.test}, others)
        if self.dev:
            dev = _without_leaks(cell, parts, Subset.whole(self._part(self.dev, "dev")), "dev").pairs
            parts = evolve(parts, dev=named(dev, self.dev))
        clean = {
            each: named(_without_leaks(cell, parts, Subset.whole(own)).pairs, each) for each, own in others.items()
        }
        return evolve(parts, train=_without_leaks(cell, parts, train), others=clean)

    def _part(self, name: str, side: Side) -> PairSet:
        config, spec, pairs = self.cell.config, self.cell.data[name].spec, self.built[name]
        full = config.evaluation.test_share, config.evaluation.dev_share
        if spec.part:
            pairs = self._on_side(name, spec.part, full)
        elif side == "train":
            pairs = self._on_side(name, side, shares) if any(shares := self._reserved(name)) else pairs
        elif any(self._same_corpus(name, own) for own in (config.train, *config.other_training)):
            pairs = self._on_side(name, side, full)
        for label, lender in (spec.borrow or {}).items():
            pairs = _borrowing(pairs, self._on_side(lender, side, full), normal(label), lender, self.cell.engine.seed)
        if not len(pairs):
            raise DiscoFrameError(
                f'evaluation: the {side} part of "{name}" is empty, as it has too few documents. '
                f"Give it more, change {'dev' if side == 'dev' else 'test'}_share, or cross-validate with folds."
            )
        return named(pairs, name)

    def _on_side(self, name: str, side: Side, shares: tuple[float, float]) -> PairSet:
        mask = sides(self.built[name], self.cell.engine.seed, *shares)[side]
        stage = Stage.dropping(f"split: {side} part", len(mask), {"on another side of the split": (~mask).sum()})
        return self.built[name].take(mask).after(stage)

    def _reserved(self, own: str) -> tuple[float, float]:
        """The test and dev shares that a training set must hold out."""
        evaluation = self.cell.config.evaluation

        def drawn_on(names: Iterable[str]) -> bool:
            return any(self._same_corpus(each, own) or own in self._lenders(each) for each in names)

        tested, tuned = drawn_on(() if evaluation.folds else evaluation.test), drawn_on(filter(None, [self.dev]))
        return evaluation.test_share * tested, evaluation.dev_share * tuned

    def _same_corpus(self, other: str, own: str) -> bool:
        """Whether a set gives only its held-out side: it is a training set, lends to one, or is mined from its text."""
        if other == own or other in self._lenders(own):
            return True
        if not self.cell.data[other].miners:
            return False
        shared = self.built[other].take(from_documents(self.built[other], source := self.data.source(self.cell, own)))
        # Ids alone may agree by chance, as those of numbered files do.
        return bool(among(span_keys(shared), span_keys(source)).any())

    def _lenders(self, name: str) -> Collection[str]:
        return (self.cell.data[name].spec.borrow or {}).values()


def _borrowing(pairs: PairSet, lent: PairSet, label: str, lender: str, seed: int) -> PairSet:
    """The set with as many of the lender's pairs as its own commonest label has."""
    own = pairs.take(~pairs.with_label([label]))
    rows = first_rows(sample_order(lent, seed), {label: max(own.label_counts().values(), default=0)})
    if len(own) and not len(rows):
        raise DiscoFrameError(f'borrow: the held-out part of "{lender}" has no pair labelled "{label}".')
    stage = Stage.dropping(f"borrow {label} from {lender}", len(pairs) + len(rows), {"replaced": len(pairs) - len(own)})
    return (own + evolve(lent.take(rows), funnel=())).after(stage)


def _without_leaks(cell: Cell, parts: Parts, train: Subset, role: str = "training") -> Subset:
    held_out = [*parts.tests.values(), *([parts.dev] if parts.dev else [])]
    # Sets that name their parts were grouped each on its own, so pairs with no document may have parted.
    by_part = any(data.spec.part for data in cell.data.values())
    clean, stage = leaks(train.pairs, held_out, documents=not cell.config.evaluation.shared_documents, spans=by_part)
    if len(clean) and not clean.any():
        raise DiscoFrameError(
            f"evaluation: no {role} pair is left.{why_empty(PairSet().after(stage))} To split the documents that the "
            'sets share, give the test set part = "test"; or set shared_documents = true.'
        )
    return train.keep(clean, stage)


def _filtered(cell: Cell, data: DataSets, parts: Parts) -> Parts:
    name = cell.config.train
    steps = cell.data[name].filters[data.shared_filters(cell, name) :]
    early = next((i for i, step in enumerate(steps) if step.learns), len(steps))

    def through(count: int) -> Subset:
        if not count:
            return parts.train
        key = ["filtered", id(parts), [step.filter for step in steps[:count]]]
        return data.once(key, lambda: through(count - 1).filtered(steps[count - 1]))

    def make() -> Parts:
        train = through(early)
        if early and not cell.config.evaluation.folds:
            train = _without_leaks(cell, parts, train)
        return evolve(parts, train=train, late_filters=steps[early:])

    with located(f"data.{name}"):
        return data.once(["parts", id(parts), [step.filter for step in steps]], make)


def _counts(data: DataSets, parts: Parts) -> Counter[str]:
    return data.once(["counts", id(parts)], parts.train.pairs.label_counts)


def _sized(cell: Cell, data: DataSets, parts: Parts, rivals: list[Counter[str]]) -> Parts:
    evaluation, name = cell.config.evaluation, cell.config.train
    own, drawn = cell.data[name].spec.per_label, data.sample_size(cell, name)
    shares: dict[str, float] = defaultdict(lambda: 1.0)
    if own is not None and own != drawn:
        whole = data.build(cell, name).label_counts()
        wanted = wanted_sizes(own, whole)
        shares |= {label: min(1, wanted.get(label, 0) / count) for label, count in whole.items()}
    counts = _counts(data, parts)
    equal = {
        label: min([count, *(rival[label] for rival in rivals if rival[label] and evaluation.equal_size)])
        for label, count in counts.items()
    }
    sizes = {
        label: max(1, round(count * shares[label] * evaluation.train_fraction))
        for label, count in equal.items()
        if shares[label]
    }

    def make() -> Parts:
        train = parts.train
        for wanted, reason in ((equal, "beyond the smallest cell's size"), (sizes, "beyond the cell's share")):
            if sum(wanted.values()) < len(train.pairs):
                train = train.cut(wanted, cell.engine.seed, reason)
        return evolve(parts, train=evolve(train, pairs=named(train.pairs, name)))

    return data.once(["sized", id(parts), equal, sizes], make)
