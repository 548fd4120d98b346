"""Dividing a cell's data sets into training, development and test parts."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from discoframe.data.errors import DiscoFrameError, located
from discoframe.data.funnel import Stage
from discoframe.data.keys import span_keys
from discoframe.data.pairset import PairSet
from discoframe.evaluation.splits import Mask, Side, first_rows, from_documents, leaks, sample_order, sides
from discoframe.experiment.datasets import DataSets, named, wanted_sizes
from discoframe.experiment.planning import Cell
from discoframe.pipeline.filtering import FilterStep
from discoframe.pipeline.labels import normal
from discoframe.pipeline.training import require_labels, why_empty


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
    counts = {id(parts): parts.train.pairs.label_counts() for parts in filtered}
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
    config, name = cell.config, cell.config.train
    evaluation = config.evaluation
    dev_name = evaluation.dev if with_dev else None
    built = {each: data.build(cell, each) for each in cell.data}

    trained = (name, *config.other_training)

    def same_corpus(other: str, own: str) -> bool:
        """Whether a set gives only its held-out side: it is a training set, lends to one, or is mined from its text."""
        if other == own or other in (cell.data[own].spec.borrow or {}).values():
            return True
        if not cell.data[other].miners:
            return False
        shared = built[other].take(from_documents(built[other], source := data.source(cell, own)))
        # Ids alone may agree by chance, as those of numbered files do.
        return bool(np.isin(span_keys(shared), span_keys(source)).any())

    def on_side(each: str, side: Side, shares: tuple[float, float]) -> PairSet:
        mask = sides(built[each], cell.engine.seed, *shares)[side]
        stage = Stage.dropping(f"split: {side} part", len(mask), {"on another side of the split": (~mask).sum()})
        return built[each].take(mask).after(stage)

    def make() -> Parts:
        roles: list[tuple[str, Side]] = [(each, "test") for each in evaluation.test if not evaluation.folds]
        roles += [(dev_name, "dev")] if dev_name else []
        full = evaluation.test_share, evaluation.dev_share

        def reserved(own: str) -> tuple[float, float]:
            """The shares that a training set must hold out."""
            wanted = {
                side
                for each, side in roles
                if same_corpus(each, own) or own in (cell.data[each].spec.borrow or {}).values()
            }
            return evaluation.test_share * ("test" in wanted), evaluation.dev_share * ("dev" in wanted)

        def part(each: str, side: Side) -> PairSet:
            spec = cell.data[each].spec
            if spec.part:
                pairs = on_side(each, spec.part, full)
            elif side == "train":
                pairs = on_side(each, side, shares) if any(shares := reserved(each)) else built[each]
            else:
                pairs = on_side(each, side, full) if any(same_corpus(each, own) for own in trained) else built[each]
            for label, lender in (spec.borrow or {}).items():
                pairs = _borrowing(pairs, on_side(lender, side, full), normal(label), lender, cell.engine.seed)
            if not len(pairs):
                raise DiscoFrameError(
                    f'evaluation: the {side} part of "{each}" is empty, as it has too few documents. '
                    f"Give it more, change {'dev' if side == 'dev' else 'test'}_share, or cross-validate with folds."
                )
            return named(pairs, each)

        if len(evaluation.train) == 1 and not cell.data[name].spec.borrow:
            require_labels(built[name])
        train, others = Subset.whole(part(name, "train")), {each: part(each, "train") for each in trained[1:]}
        if evaluation.folds:
            return Parts(train, None, {name: train.pairs}, others)
        tests = {each: part(each, "test") for each in evaluation.test}
        parts = Parts(train, None, tests, others)
        if dev_name:
            dev = _without_leaks(cell, parts, Subset.whole(part(dev_name, "dev")), "dev").pairs
            parts = evolve(parts, dev=named(dev, dev_name))
        clean = {
            each: named(_without_leaks(cell, parts, Subset.whole(own)).pairs, each) for each, own in others.items()
        }
        return evolve(parts, train=_without_leaks(cell, parts, train), others=clean)

    if cell.data[name].spec.part and (name in evaluation.test or name == dev_name) and not evaluation.folds:
        raise DiscoFrameError(
            f"data.{name}.part: a set that is split for training and testing cannot also name a part."
        )
    shape = evolve(
        evaluation, dev=dev_name, train_fraction=1.0, pairwise=False, metric="accuracy", repeats=1, learning_curve=()
    )
    borrowing = [[each.spec.borrow, each.spec.part] for each in cell.data.values()]
    return data.once(["split", list(map(id, built.values())), shape, borrowing], make)


def _borrowing(pairs: PairSet, lent: PairSet, label: str, lender: str, seed: int) -> PairSet:
    """The set with as many of the lender's pairs as its own commonest label has."""
    own = pairs.take(np.array(pairs.column("label"), object) != label)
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


def _sized(cell: Cell, data: DataSets, parts: Parts, rivals: list[Counter[str]]) -> Parts:
    evaluation, name = cell.config.evaluation, cell.config.train
    own, drawn = cell.data[name].spec.per_label, data.sample_size(cell, name)
    shares: dict[str, float] = defaultdict(lambda: 1.0)
    if own is not None and own != drawn:
        whole = data.build(cell, name).label_counts()
        wanted = wanted_sizes(own, whole)
        shares |= {label: min(1, wanted.get(label, 0) / count) for label, count in whole.items()}
    counts = data.once(["counts", id(parts)], parts.train.pairs.label_counts)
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
