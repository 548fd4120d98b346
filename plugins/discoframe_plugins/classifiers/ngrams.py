"""The n-grams of a view, found by extending shorter ones."""

from typing import Any, NamedTuple, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

Int64s = NDArray[np.int64]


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


def positions_in(known: Int64s, keys: Int64s) -> Int64s:
    """Where each key is among the sorted `known`, or -1."""
    if not len(known):
        return np.full(len(keys), -1)
    # Keys that are sought in order find the table in the processor's cache.
    order = keys.argsort()
    positions = np.empty_like(order)
    positions[order] = known.searchsorted(keys.take(order))
    return np.where(known.take(positions, mode="clip") == keys, positions, -1)
