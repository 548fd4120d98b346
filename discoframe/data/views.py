"""Views: what encoders give and classifiers take."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, compress, count, repeat
from typing import Any, Self, TypeAlias

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

Rows: TypeAlias = NDArray[np.int64]
"""Positions of pairs in a batch or a set."""

UNKNOWN = "<unk>"
"""The symbol for anything outside a vocabulary. A classifier always sees it as id 0."""

_BLOCK = 16_384


@frozen(eq=False)
class Symbols:
    """A sequence of symbols for each side of each pair.

    Span `s` is `ids[offsets[s]:offsets[s + 1]]`; pair `i` has spans `2 * i` and `2 * i + 1`.
    An id is a position in `vocabulary`.
    """

    ids: NDArray[np.int32]
    offsets: NDArray[np.int64]
    vocabulary: Sequence[str]

    @classmethod
    def from_spans(cls, spans: Iterable[Iterable[str]]) -> Self:
        """Intern the symbols of each span, given in the order left, right, left, right."""
        index: defaultdict[str, int] = defaultdict(count().__next__)
        ids: list[int] = []
        offsets = [0]
        for span in spans:
            ids += map(index.__getitem__, span)
            offsets.append(len(ids))
        return cls(np.fromiter(ids, np.int32, len(ids)), np.fromiter(offsets, np.int64, len(offsets)), list(index))

    @classmethod
    def from_pairs(cls, pairs: Iterable[tuple[Iterable[str], Iterable[str]]]) -> Self:
        """Intern a `(left symbols, right symbols)` for each pair."""
        return cls.from_spans(chain.from_iterable(pairs))

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        """Join views that share a vocabulary, as all the batches that a classifier sees do."""
        if len(parts) == 1:
            return parts[0]
        lengths = np.concatenate([np.diff(part.offsets) for part in parts])
        return cls(np.concatenate([part.ids for part in parts]), _offsets(lengths), parts[0].vocabulary)

    @classmethod
    def combine(cls, function: Callable[..., str | None], *layers: Self) -> Self:
        """Merge layers of the same tokens: `function` gets a symbol from each, once per distinct tuple."""
        first = layers[0]
        distinct = np.zeros(len(first.ids), np.int64)
        where = distinct
        for layer in layers:
            keys = distinct * len(layer.vocabulary) + layer.ids
            _, where, distinct = np.unique(keys, return_index=True, return_inverse=True)
        columns = [[layer.vocabulary[id] for id in layer.ids[where].tolist()] for layer in layers]
        return cls(distinct.astype(np.int32), first.offsets, ())._renamed(list(map(function, *columns)))

    def __len__(self) -> int:
        return len(self.offsets) // 2

    def __getitem__(self, pair: int) -> tuple[list[str], list[str]]:
        start, middle, end = self.offsets[2 * pair : 2 * pair + 3].tolist()
        symbols = [self.vocabulary[id] for id in self.ids[start:end].tolist()]
        return symbols[: middle - start], symbols[middle - start :]

    def item(self, pair: int) -> dict[str, Any]:
        """One pair as JSON values."""
        return dict(zip(("left", "right"), self[pair], strict=True))

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The number of symbols on the left and on the right of each pair: shape `(pairs, 2)`."""
        return np.diff(self.offsets).reshape(-1, 2)

    def counts(self) -> Counter[str]:
        """How often each symbol occurs."""
        totals = np.bincount(self.ids, minlength=len(self.vocabulary)).tolist()
        return Counter(dict(compress(zip(self.vocabulary, totals, strict=True), totals)))

    def map(self, function: Callable[[str], str | None]) -> Self:
        """Rewrite each symbol, or remove it by returning None. Costs one call per distinct symbol."""
        return self._renamed(list(map(function, self.vocabulary)))

    def expand(self, function: Callable[[str], Iterable[str]]) -> Self:
        """Replace each symbol by any number of symbols. Costs one call per distinct symbol."""
        return self.substituted(self.from_spans(map(function, self.vocabulary)))

    def substituted(self, table: Self) -> Self:
        """Replace each symbol by the span of `table` that has its id for a position."""
        ids, ends = _gather(table.ids, table.offsets, self.ids)
        return type(self)(ids, ends[self.offsets], table.vocabulary)

    def aligned(self, vocabulary: Sequence[str], index: Mapping[str, int]) -> Self:
        """The same sequences as ids into `vocabulary`, where symbols missing from its `index` are 0."""
        table = np.fromiter(map(index.get, self.vocabulary, repeat(0)), np.int32, len(self.vocabulary))
        return type(self)(_looked_up(table, self.ids), self.offsets, vocabulary)

    def take(self, rows: Rows) -> Self:
        """The given pairs, over the same vocabulary."""
        ids, offsets = _gather(self.ids, self.offsets, (2 * rows[:, None] + (0, 1)).ravel())
        return type(self)(ids, offsets, self.vocabulary)

    def compacted(self) -> Self:
        """The same sequences over a vocabulary of only the symbols that occur."""
        used = np.bincount(self.ids, minlength=len(self.vocabulary)) > 0
        table = (np.cumsum(used) - 1).astype(np.int32)
        vocabulary = [self.vocabulary[id] for id in np.flatnonzero(used).tolist()]
        return type(self)(_looked_up(table, self.ids), self.offsets, vocabulary)

    def _renamed(self, names: Sequence[str | None]) -> Self:
        index: defaultdict[Any, int] = defaultdict(count().__next__, {None: -1})
        table = np.fromiter(map(index.__getitem__, names), np.int32, len(names))
        ids, offsets = _looked_up(table, self.ids), self.offsets
        if None in names:
            ids, offsets = ids[(kept := ids >= 0)], offsets - (~kept).nonzero()[0].searchsorted(offsets)
        del index[None]
        return type(self)(ids, offsets, list(index))


@frozen(eq=False)
class Texts:
    """A string for each side of each pair, and perhaps for the text before and after it."""

    left: Sequence[str]
    right: Sequence[str]
    before: Sequence[str] = ()
    after: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.left)

    def item(self, pair: int) -> dict[str, Any]:
        around = {"before": self.before[pair], "after": self.after[pair]} if self.before else {}
        return {"left": self.left[pair], "right": self.right[pair], **around}


def _as_matrix(values: Sequence[Sequence[float]] | NDArray[np.floating]) -> NDArray[np.float32]:
    return np.asarray(values, np.float32)


@frozen(eq=False)
class Dense:
    """A row of numbers for each pair. `names` may name the columns."""

    values: NDArray[np.float32] = field(converter=_as_matrix)
    names: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.values)

    def item(self, pair: int) -> dict[str, Any]:
        values = self.values[pair].tolist()
        return {"values": dict(zip(self.names, values, strict=True)) if self.names else values}


View: TypeAlias = Symbols | Texts | Dense


def _offsets(lengths: NDArray[np.integer]) -> NDArray[np.int64]:
    offsets = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def _looked_up(table: NDArray[np.int32], ids: NDArray[np.int32]) -> NDArray[np.int32]:
    """`table[ids]`, for which NumPy would first make a wider copy of all the ids."""
    found = np.empty_like(ids, np.int32)
    for first in range(0, len(ids), _BLOCK):
        found[first : first + _BLOCK] = table.take(ids[first : first + _BLOCK])
    return found


def _gather(
    ids: NDArray[np.int32], offsets: NDArray[np.int64], runs: NDArray[np.integer]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The chosen runs of `ids` laid end to end, with their new offsets."""
    ends = np.zeros(len(runs) + 1, np.int64)
    parts = []
    # Arrays of this size stay in the processor's cache.
    for first in range(0, max(len(runs), 1), _BLOCK):
        block = runs[first : first + _BLOCK].astype(np.intp)
        starts = offsets.take(block)
        local = _offsets(lengths := offsets[1:].take(block) - starts)
        positions = np.repeat(starts - local[:-1], lengths)
        positions += np.arange(len(positions))
        parts.append(ids.take(positions))
        ends[first + 1 : first + len(local)] = local[1:] + ends[first]
    return parts[0] if len(parts) == 1 else np.concatenate(parts), ends
