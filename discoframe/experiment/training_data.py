"""From each cell's split to its training pairs: the filters that come after the split, and the cuts to size."""

from collections.abc import Sequence

from attrs import evolve, frozen

from discoframe.data.memo import Memo
from discoframe.data.pairset import PairSet
from discoframe.errors import located
from discoframe.experiment.cell import Cell
from discoframe.experiment.datasets import build_sets, named, sample_size, shared_filters
from discoframe.experiment.sampling import Sizes, Subset, wanted_sizes
from discoframe.experiment.splitting import Rules, Split, split_sets, without_leaks
from discoframe.stages.filter import FilterStep
from discoframe.stages.train import require_labels


@frozen
class CellData:
    split: Split
    late_filters: tuple[FilterStep, ...] = ()
    """The training set's filters from the first that learns on, which wait for each fold."""


def data_of_cells(cells: Sequence[Cell], memo: Memo) -> list[CellData]:
    """Cells that differ only in the training set's filters get equally many training pairs."""
    splits = [_split(cell, cells, Rules.of(cell.config), memo) for cell in cells]
    filtered = [_filtered(cell, cells, split, memo) for cell, split in zip(cells, splits, strict=True)]
    rivals: dict[Split, set[Split]] = {split: set() for split in splits}
    for split, data in zip(splits, filtered, strict=True):
        rivals[split].add(data.split)
    return [
        _sized(cell, cells, data, rivals[split], memo)
        for cell, split, data in zip(cells, splits, filtered, strict=True)
    ]


def final_data(cell: Cell, cells: Sequence[Cell], memo: Memo) -> CellData:
    split = _split(cell, cells, Rules.of(cell.config).for_final_model(), memo)
    return _sized(cell, cells, _filtered(cell, cells, split, memo), set(), memo)


def _split(cell: Cell, cells: Sequence[Cell], rules: Rules, memo: Memo) -> Split:
    sets = build_sets(cell, cells, memo)
    [first] = [each for each in sets if each.name == rules.train[0]]
    if len(rules.train) == 1 and not first.borrow:
        memo.call(require_labels, first.pairs)
    return memo.call(split_sets, sets, rules)


def _filtered(cell: Cell, cells: Sequence[Cell], split: Split, memo: Memo) -> CellData:
    name = cell.config.train
    steps = cell.data[name].filters[shared_filters(cell, cells, name) :]
    early = next((i for i, step in enumerate(steps) if step.filter.learns), len(steps))
    with located(f"data.{name}"):
        train = split.train
        for step in steps[:early]:
            train = memo.call(Subset.filtered, train, step)
        return CellData(memo.call(_with_filtered, split, train) if early else split, steps[early:])


def _with_filtered(split: Split, train: Subset) -> Split:
    return evolve(split, train=train if split.rules.folds else without_leaks(split, split.rules.train[0], train))


def _sized(cell: Cell, cells: Sequence[Cell], data: CellData, rivals: set[Split], memo: Memo) -> CellData:
    evaluation, name = cell.config.evaluation, cell.config.train
    counts = memo.call(PairSet.label_counts, data.split.train.pairs)
    shares = dict.fromkeys(counts, 1.0)
    if (own := cell.data[name].table.sample_size) is not None and own != sample_size(cell, cells, name):
        wanted = wanted_sizes(own, whole := data.split.sets[name].pairs.label_counts())
        shares |= {label: min(1, wanted.get(label, 0) / size) for label, size in whole.items()}
    others = [memo.call(PairSet.label_counts, rival.train.pairs) for rival in rivals if evaluation.equal_size]
    equal = [(label, min([size, *filter(None, (each[label] for each in others))])) for label, size in counts.items()]
    sizes = [(k, max(1, round(size * shares[k] * evaluation.train_fraction))) for k, size in equal if shares[k]]
    return evolve(data, split=memo.call(_cut, data.split, tuple(equal), tuple(sizes)))


def _cut(split: Split, equal: Sizes, sizes: Sizes) -> Split:
    train = split.train
    for wanted, reason in ((equal, "beyond the smallest cell's size"), (sizes, "beyond the cell's share")):
        if sum(size for _, size in wanted) < len(train.pairs):
            train = train.cut(dict(wanted), split.rules.seed, reason)
    return evolve(split, train=evolve(train, pairs=named(train.pairs, split.rules.train[0])))
