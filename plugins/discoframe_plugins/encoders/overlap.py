"""How much the two spans repeat each other."""

from math import log1p
from typing import ClassVar

import numpy as np
from attrs import frozen

import discoframe as df

_SHORT = 3
_COMPARED = 5
_NAMES = ("shares a long word", "long words shared (log)", "share of long words", "share of short words")


@frozen(kw_only=True)
class OverlapEncoder:
    """Four numbers on the words that both spans have, whether or not training ever saw those words.

    Words are compared by their first five letters, in lower case, and are long from four letters on.
    A share is of the words of the span that has fewer.
    """

    requires: ClassVar = frozenset({"token"})
    view: ClassVar = df.Dense

    def encode(self, pairs: df.PairBatch) -> df.Dense:
        words = pairs.symbols("token", _beginning)
        long_ids = {id for id, word in enumerate(words.vocabulary) if len(word) > _SHORT}
        ids, offsets = words.ids.tolist(), words.offsets.tolist()
        counts = []
        for start, middle, end in zip(offsets[::2], offsets[1::2], offsets[2::2], strict=False):
            left, right = set(ids[start:middle]), set(ids[middle:end])
            long_left, long_right = left & long_ids, right & long_ids
            shared = len(long_left & long_right)
            fewest_short = min(len(left) - len(long_left), len(right) - len(long_right))
            counts.append(
                (
                    shared > 0,
                    log1p(shared),
                    shared / (min(len(long_left), len(long_right)) or 1),
                    (len(left & right) - shared) / (fewest_short or 1),
                )
            )
        return df.Dense(np.array(counts, np.float32).reshape(-1, len(_NAMES)), _NAMES)


def _beginning(token: str) -> str | None:
    return token[:_COMPARED].lower() if token[:1].isalnum() else None
