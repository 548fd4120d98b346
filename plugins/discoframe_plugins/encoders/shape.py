"""What is left of a span without its words."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import chain, takewhile
from operator import itemgetter

import numpy as np
from attrs import frozen

import discoframe as df

_BANDS = (0, 1, 2, 3, 4, 6, 8, 11, 15, 20, 27, 36, 50, 75)
"""The least number of words in each band of lengths."""

_EDGE = 2
"""How many characters are looked at, at each end: enough for `."` and for a capital after a quote."""


@frozen(kw_only=True)
class ShapeEncoder(df.Encoder):
    """Three symbols for a span: its length in words, how it starts, and how it ends.

    `“We left,”` is `words:2 starts:“A ends:,”`. A model that does well on these alone has found the
    pattern that its pairs were mined with, and not their relation.
    """

    numeric: bool = df.option(False, "Give numbers, with exact lengths, in place of symbols.")

    @property
    def view(self) -> type:
        return df.Dense if self.numeric else df.Symbols

    def encode(self, pairs: df.PairBatch) -> df.Symbols | df.Dense:
        spans = list(map(str.strip, chain.from_iterable(zip(pairs.column("left"), pairs.column("right"), strict=True))))
        words = list(map(len, map(str.split, spans)))
        starts = _described(_start, list(map(itemgetter(slice(_EDGE)), spans)))
        ends = _described(_end, list(map(itemgetter(slice(-_EDGE, None)), spans)))
        if not self.numeric:
            triples = zip(_described(_length, words), starts, ends, strict=True)
            every = df.Symbols.from_spans([chain.from_iterable(triples)])
            return df.Symbols(every.ids, np.arange(0, len(every.ids) + 1, 3), every.vocabulary)
        columns = {
            "words": words,
            "characters": list(map(len, spans)),
            "starts with a capital": [start.endswith("A") for start in starts],
            "ends with punctuation": [end != "ends:word" for end in ends],
        }
        values = np.array(list(columns.values()), np.float32).T.reshape(len(pairs), 2 * len(columns))
        return df.Dense(values, [f"{side} {name}" for side in ("left", "right") for name in columns])


def _described(describe: Callable[..., str], values: Sequence[object]) -> list[str]:
    """One call for each distinct value."""
    return list(map({value: describe(value) for value in set(values)}.__getitem__, values))


def _length(words: int) -> str:
    band = bisect_right(_BANDS, words)
    if band == len(_BANDS):
        return f"words:{_BANDS[-1]}+"
    least, most = _BANDS[band - 1], _BANDS[band] - 1
    return f"words:{least}" if least == most else f"words:{least}-{most}"


def _start(text: str) -> str:
    marks = _marks(text)
    first = text[len(marks) : len(marks) + 1]
    kind = "A" if first.isupper() else "0" if first.isdigit() else "a" if first else ""
    return f"starts:{''.join(marks.split())}{kind}"


def _end(text: str) -> str:
    return f"ends:{''.join(_marks(text[::-1])[::-1].split()) or 'word'}"


def _marks(text: str) -> str:
    return "".join(takewhile(lambda character: not character.isalnum(), text))
