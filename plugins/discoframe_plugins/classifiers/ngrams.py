"""The n-grams of a view, found by extending shorter ones."""

from typing import Any, NamedTuple, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

Int64s = NDArray[np.int64]

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
_MOST_BITS = 24


class Occurrences(NamedTuple):
    """Where some n-grams start among a view's ids, and a key for each. Equal n-grams have equal keys."""

    starts: Int64s
    keys: Int64s


@frozen(eq=False)
class Text:
    """A view's symbols, each with its place. No n-gram runs from one span into the next."""

    ids: NDArray[Any]
    spans: Int64s
    """The number of each symbol's span. In a view that is twice the pair's number, plus 1 on the right side."""
    room: Int64s
    """How many symbols its span has from this one on."""

    @classmethod
    def of(cls, ids: NDArray[Any], offsets: Int64s) -> Self:
        ends, lengths = offsets[1:], offsets[1:] - offsets[:-1]
        return cls(ids, np.arange(len(ends)).repeat(lengths), ends.repeat(lengths) - np.arange(len(ids)))

    def extended(self, shorter: Occurrences, offset: int, base: int) -> Occurrences:
        """Each n-gram with the symbol `offset` places after its start. A key is the old one times `base`, plus that id.

        Keys grow with each step, so a caller with long n-grams or many symbols numbers them afresh in between.
        """
        [fitting] = (self.room.take(shorter.starts) > offset).nonzero()
        starts = shorter.starts.take(fitting)
        return Occurrences(starts, shorter.keys.take(fitting) * base + self.ids.take(starts + offset))


class KeyIndex:
    """Finds keys among some sorted ones: in a hash table, or by bisection where several have one slot."""

    def __init__(self, known: Int64s) -> None:
        self.known = known
        self._shift = np.uint64(64 - min(len(known).bit_length() + 3, _MOST_BITS))
        self._table = np.zeros(1 << 64 - int(self._shift), np.int32)
        slots, positions = self._slots(known), np.arange(len(known))
        self._table[slots] = positions
        self._table[slots[self._table[slots] != positions]] = -1

    def positions(self, keys: Int64s) -> Int64s:
        """Where each key is among those that are known, or -1."""
        if not len(self.known):
            return np.full(len(keys), -1)
        found = self._table.take(self._slots(keys)).astype(np.int64)
        [shared] = (found < 0).nonzero()
        found[shared] = self.known.searchsorted(keys.take(shared))
        # A position is kept where the keys agree, and has all its bits set elsewhere.
        return np.asarray(found | -(self.known.take(found, mode="clip") != keys).view(np.int8))

    def _slots(self, keys: Int64s) -> Int64s:
        return (keys.view(np.uint64) * _GOLDEN >> self._shift).view(np.int64)
