"""How much the two spans repeat each other."""

from typing import ClassVar

import numpy as np
from attrs import frozen

import discoframe as df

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
        spans = np.arange(2 * len(words)).repeat(words.lengths.ravel())
        # In the order of these keys, a word that both spans have stands on the left and straight after on the right.
        keys = (2 * (spans >> 1) + is_long.take(words.ids)) << 33 | words.ids.astype(np.int64) << 1 | spans & 1
        keys.sort()
        steps = np.concatenate(([2], keys[1:] ^ keys[:-1]))[: len(keys)]
        distinct = keys[steps > 0]
        sizes = np.bincount(distinct >> 33 << 1 | distinct & 1, minlength=4 * len(words)).reshape(-1, 2, 2)
        shared = np.bincount(keys[steps == 1] >> 33, minlength=2 * len(words)).reshape(-1, 2)
        shares = shared / np.maximum(sizes.min(axis=2), 1)
        return df.Dense(np.array([shared[:, 1] > 0, np.log1p(shared[:, 1]), shares[:, 1], shares[:, 0]]).T, _NAMES)


def _beginning(token: str) -> str | None:
    return token[:_COMPARED].lower() if token[:1].isalnum() else None
