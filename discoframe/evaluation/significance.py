"""Intervals and tests. Pairs of one document are not independent, so documents are what is resampled."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

from discoframe.data.hashing import Hashes
from discoframe.evaluation.metrics import METRICS, Predictions

T = TypeVar("T")
Metric = Literal["accuracy", "macro_f1", "f1"]
Interval = tuple[float, float]

LEVEL = 0.95
_RESAMPLES = 1000
_SYSTEMS_AT_ONCE = 32
_SMALL_TABLE, _FEW_CELLS = 2_000_000, 64


class _Confusions:
    """A confusion matrix for each unit, such as a document or a fold. Only the cells that occur are stored."""

    def __init__(self, predictions: Predictions, units: NDArray[np.int64], *others: Predictions) -> None:
        """It has the cells of the `others` too."""
        self._predictions, self._units = predictions, units
        self.cells = np.unique(np.concatenate([each.cells().ravel() for each in (predictions, *others)]))

    def places(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The unit of each prediction, and its position among the cells."""
        cells = self._predictions.cells()
        return np.broadcast_to(self._units, cells.shape).ravel(), self.cells.searchsorted(cells.ravel())

    def counts(self, size: int) -> NDArray[np.float32]:
        """A row for each of so many units."""
        units, columns = self.places()
        counts = np.bincount(units * len(self.cells) + columns, minlength=size * len(self.cells))
        return counts.reshape(size, -1).astype(np.float32)

    def total(self) -> NDArray[np.int64]:
        return np.bincount(self.places()[1], minlength=len(self.cells))

    def scores(self, counts: NDArray[np.number], *metrics: str) -> NDArray[np.float64]:
        """A row for each metric, with its value for each row of counts."""
        labels = self._predictions.labels
        blocks = np.split(counts, np.cumsum(list(_blocks(len(counts), 8 * max(len(self.cells), len(labels)))))[:-1])
        margins = (self._predictions.margins(self.cells, block) for block in blocks)
        return np.hstack([[each.measure(metric, labels) for metric in metrics] for each in margins])


def resamples(size: int, seed: int) -> Iterator[NDArray[np.float32]]:
    """In blocks of rows, how often each of so many documents is drawn in each round of a bootstrap."""
    random = np.random.default_rng(seed)
    for count in _blocks(_RESAMPLES, size):
        drawn = random.integers(size, size=(count, size)) + size * np.arange(count)[:, None]
        yield np.bincount(drawn.ravel(), minlength=count * size).reshape(count, size).astype(np.float32)


def swaps(size: int, seed: int, rounds: int) -> Iterator[NDArray[np.float32]]:
    """In blocks of rows, on which documents two systems swap their answers in each round. The first swaps nothing."""
    random = np.random.default_rng(seed)
    yield np.zeros((1, size), np.float32)
    for count in _blocks(rounds, size):
        yield random.integers(2, size=(count, size), dtype=np.uint8).astype(np.float32)


def percentile_interval(scores: NDArray[np.float64], size: int) -> Interval:
    """On few documents it would be too narrow, so the percentiles are widened by Student's t (Hesterberg 2015)."""
    from scipy.special import ndtr, stdtrit

    tail = ndtr(np.sqrt(size / (size - 1)) * stdtrit(size - 1, (1 - LEVEL) / 2))
    low, high = np.quantile(scores, [tail, 1 - tail]).tolist()
    return low, high


def bootstrap_intervals(systems: Sequence[Predictions], groups: Hashes, seed: int) -> list[dict[str, Interval]]:
    """For each of some systems' answers on the same pairs, a 95% interval of each metric; none with one document."""
    distinct, units = np.unique(groups, return_inverse=True)
    if (size := len(distinct)) < 2:
        return [{} for _ in systems]

    intervals = []
    for some in _in_turns(systems):
        tables = [_Confusions(predictions, units) for predictions in some]
        for table, sums in zip(tables, _weighted_sums(tables, size, resamples(size, seed)), strict=True):
            scores = zip(METRICS, table.scores(sums, *METRICS), strict=True)
            intervals.append({metric: percentile_interval(own, size) for metric, own in scores})
    return intervals


def randomisation_tests(
    rivals: Sequence[Sequence[Predictions]],
    baseline: Sequence[Predictions],
    groups: Sequence[Hashes],
    metric: Metric,
    seed: int,
    rounds: int = 2000,
    weights: Sequence[float] | None = None,
) -> list[float]:
    """The two-sided p-value of each rival's difference from the baseline, in the mean over some tasks.

    A rival, the baseline and `groups` have an item for each task, and so do any `weights`. In each round, a rival and
    the baseline swap their answers on a random half of the documents.
    """
    distinct = np.unique(np.concatenate(groups))
    units = [np.searchsorted(distinct, own) for own in groups]

    p_values = []
    for some in _in_turns(rivals):
        tables = []
        for rival in some:
            for one, other, own in zip(rival, baseline, units, strict=True):
                a, b = (each.over(sorted({*one.labels, *other.labels})) for each in (one, other))
                tables += [_Confusions(a, own, b), _Confusions(b, own, a)]
        sums = _weighted_sums(tables, len(distinct), swaps(len(distinct), seed, rounds))
        by_task = list(map(_differences, tables[::2], tables[1::2], sums[::2], sums[1::2], repeat(metric)))
        sizes = np.abs(np.average(np.reshape(by_task, (len(some), len(baseline), -1)), 1, weights))
        p_values += (sizes >= sizes[:, :1] - 1e-12).mean(axis=1).tolist()
    return p_values


def _differences(
    a: _Confusions, b: _Confusions, from_a: NDArray[np.float32], from_b: NDArray[np.float32], metric: str
) -> NDArray[np.float64]:
    """In each round, how far `a` is above `b` once each has given the other those counts."""
    moved = from_a.astype(np.float64) - from_b
    return np.asarray(a.scores(a.total() - moved, metric)[0] - b.scores(b.total() + moved, metric)[0])


def _weighted_sums(
    tables: Sequence[_Confusions], size: int, weights: Iterable[NDArray[np.float32]]
) -> list[NDArray[np.float32]]:
    """Each table's counts, summed under each row of weights. Drawing those is the cost, so the tables share them."""
    ends = np.cumsum([len(table.cells) for table in tables])
    if max(len(table.cells) for table in tables) * size <= max(_SMALL_TABLE, _FEW_CELLS * size):
        counts = np.hstack([table.counts(size) for table in tables])
    else:
        from scipy import sparse  # With many labels, a document has next to none of the cells.

        def ones(table: _Confusions) -> Any:
            places = table.places()
            return sparse.csc_array((np.ones(len(places[0]), np.float32), places), (size, len(table.cells)))

        counts = sparse.hstack(list(map(ones, tables)))
    return np.split(np.concatenate([block @ counts for block in weights]), ends[:-1], axis=1)


def _in_turns(systems: Sequence[T]) -> Iterator[Sequence[T]]:
    return (systems[start : start + _SYSTEMS_AT_ONCE] for start in range(0, len(systems), _SYSTEMS_AT_ONCE))


def fold_scores(
    predictions: Predictions, folds: NDArray[np.integer], metric: Metric, count: int
) -> NDArray[np.float64]:
    """The score of each of `count` folds in each repeat; NaN for a fold with none of the task's pairs."""
    table = _Confusions(predictions, folds + count * np.arange(len(folds))[:, None])
    counts = table.counts(count * len(folds))
    return np.where(counts.any(axis=1), table.scores(counts, metric)[0], np.nan)


def corrected_t_test(differences: NDArray[np.float64], folds: int) -> float:
    """The two-sided p-value of the corrected resampled t-test (Nadeau and Bengio 2003), from a difference per fold.

    Folds share most of their training pairs, so the variance gains the ratio of test to training size.
    """
    from scipy.special import stdtr

    differences = differences[~np.isnan(differences)]
    if len(differences) < 2 or not differences.any():
        return 1.0
    error = np.sqrt((1 / len(differences) + 1 / (folds - 1)) * differences.var(ddof=1))
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error)) if error else 0.0


def holm(p_values: Sequence[float]) -> list[float]:
    """The p-values corrected for their number, by Holm's step-down method."""
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return [min(float(p), 1.0) for p in corrected]


def _blocks(total: int, width: int) -> Iterator[int]:
    """Numbers of rounds that keep each array to a few million items."""
    size = max(1, 4_000_000 // width)
    return (min(size, total - start) for start in range(0, total, size))
