"""How much the two spans repeat each other."""

from typing import ClassVar

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df

Integers = NDArray[np.int64]

_SPANS_AT_ONCE = 2048
_SHORT = 3
_COMPARED = 5
_NAMES = ("shares a long word", "long words shared (log)", "share of long words", "share of short words")


@frozen(kw_only=True)
class OverlapEncoder(df.Encoder):
    """Four numbers on the words that both spans have, whether or not training ever saw those words.

    Words are compared by their first five letters, in lower case, and are long from four letters on.
    A share is of the words of the span that has fewer.
    """

    requires: ClassVar = frozenset({"token"})
    view: ClassVar = df.Dense

    def encode(self, pairs: df.PairBatch) -> df.Dense:
        words = pairs.symbols("token", _beginning)
        is_long = np.array([len(word) > _SHORT for word in words.vocabulary], np.int64)
        # A symbol's code is whether it is long, then its id, then a bit for the side.
        codes = is_long << 33 | np.arange(len(is_long)) << 1
        starts = range(0, max(len(words.offsets) - 1, 1), _SPANS_AT_ONCE)
        parts = [_counts(codes, words.ids, words.offsets[start : start + _SPANS_AT_ONCE + 1]) for start in starts]
        sizes, shared = map(np.concatenate, zip(*parts, strict=True))
        shares = shared / np.maximum(np.minimum(sizes[..., 0], sizes[..., 1]), 1)
        return df.Dense(np.array([shared[:, 1] > 0, np.log1p(shared[:, 1]), shares[:, 1], shares[:, 0]]).T, _NAMES)


def _counts(codes: Integers, ids: NDArray[np.int32], offsets: Integers) -> tuple[Integers, Integers]:
    """For each pair, of its short and of its long words: how many each side has, and how many both have."""
    spans = np.arange(len(offsets) - 1)
    # In the order of these keys, a word that both spans have stands on the left and straight after on the right.
    keys = (spans >> 1 << 34 | spans & 1).repeat(offsets[1:] - offsets[:-1])
    keys |= codes.take(ids[offsets[0] : offsets[-1]])
    keys.sort()
    steps = np.concatenate(([2], keys[1:] ^ keys[:-1]))[: len(keys)]
    distinct = keys.take(steps.nonzero()[0])
    sizes = np.bincount(distinct >> 33 << 1 | distinct & 1, minlength=2 * len(spans)).reshape(-1, 2, 2)
    return sizes, np.bincount(keys[steps == 1] >> 33, minlength=len(spans)).reshape(-1, 2)


def _beginning(token: str) -> str | None:
    return token[:_COMPARED].lower() if token[:1].isalnum() else None
