"""Encoders for pairs that have a direction. They say nothing of others, and so give no mined label away."""

import re
from collections.abc import Sequence
from math import log1p
from typing import ClassVar

import numpy as np
from attrs import frozen

import discoframe as df
from discoframe_plugins.encoders.placement import extent, lie

_DIRECTIONS = ("1<2", "1>2")
_NEARLY_ALL = 0.99
_OPENING, _START, _END = 4, 4, 3
_DISTANCES = {-1: "nested", 0: "touching", 10: "1-10 apart", 30: "11-30 apart", 80: "31-80 apart", 2**62: "far apart"}
_POSITIONS = {1: "at the very start", 30: "by word 30", 100: "by word 100", 300: "by word 300", 2**62: "late"}
_NUMBER = re.compile(r"[0-9]{1,9}")
_NAMES = (
    *("words of the head (log)", "words of the dependent (log)", "the dependent comes first"),
    *("the head has a capital", "the dependent has a capital", "share of capitals in the dependent"),
    *("the dependent has a digit", "the same first word", "the same last word"),
)


@frozen(kw_only=True)
class DirectedEncoder(df.Encoder):
    """A subclass gives `view_of`. After training on directed pairs alone, any other is taken to be `1<2`."""

    def view_of(self, pairs: df.PairBatch, directions: Sequence[str | None]) -> df.View:
        raise NotImplementedError

    def fit(self, data: df.Training[df.PairBatch]) -> "_Fitted":
        return _Fitted(self, "1<2" if directed_share(data) > _NEARLY_ALL else None)

    def restore(self, state: df.State) -> "_Fitted":
        return _Fitted(self, state["assumed"])


@frozen
class _Fitted:
    encoder: DirectedEncoder
    assumed: str | None

    def encode(self, pairs: df.PairBatch) -> df.View:
        directions = [each if each in _DIRECTIONS else self.assumed for each in pairs.column("direction")]
        return self.encoder.view_of(pairs, directions)

    def export(self) -> df.State:
        return {"assumed": self.assumed}


@frozen(kw_only=True)
class DependentEncoder(DirectedEncoder):
    """The first four words of the dependent span: their first four letters on the left, and last three on the right.

    A relation is most often marked there, by a connective or by the form of a verb. Pairs with no `dir` get nothing.
    """

    def view_of(self, pairs: df.PairBatch, directions: Sequence[str | None]) -> df.Symbols:
        if not any(directions):
            return _nothing(pairs)
        return df.Symbols.from_pairs(map(_opening, directions, *pairs.columns(("left", "right"))))


@frozen(kw_only=True)
class StructureEncoder(DirectedEncoder):
    """What `placement` gives; and, from a `.rels` file, how far apart the spans are and how far into their document.

    Pairs with no `dir` get nothing.
    """

    def view_of(self, pairs: df.PairBatch, directions: Sequence[str | None]) -> df.Symbols:
        if not any(directions):
            return _nothing(pairs)
        return df.Symbols.from_pairs(map(_structure, directions, pairs.records()))


@frozen(kw_only=True)
class OutlineEncoder(DirectedEncoder):
    """Nine numbers on the head and its dependent: their lengths, order, capitals, digits and matching ends.

    For pairs with no `dir`, they are all 0.
    """

    view: ClassVar = df.Dense

    def view_of(self, pairs: df.PairBatch, directions: Sequence[str | None]) -> df.Dense:
        values = np.zeros((len(pairs), len(_NAMES)), np.float32)
        if any(directions):
            lefts, rights = pairs.columns(("left", "right"))
            for row in (row for row, each in enumerate(directions) if each):
                values[row] = _outline(lefts[row], rights[row], directions[row] == "1>2")
        return df.Dense(values, _NAMES)


def directed_share(data: df.Training[df.PairBatch]) -> float:
    """That of the training pairs which have a direction."""
    directed = [each in _DIRECTIONS for batch in data.batches for each in batch.inputs.column("direction")]
    return sum(directed) / max(len(directed), 1)


def _nothing(pairs: df.PairBatch) -> df.Symbols:
    return df.Symbols(np.empty(0, np.int32), np.zeros(2 * len(pairs) + 1, np.int64), [])


def _opening(direction: str | None, left: str, right: str) -> tuple[list[str], list[str]]:
    dependent = "" if direction is None else left if direction == "1>2" else right
    words = dependent.lower().split(None, _OPENING)[:_OPENING]
    return [word if len(word) <= _START else f"{word[:_START]}-" for word in words], [f"-{w[-_END:]}" for w in words]


def _structure(direction: str | None, record: df.Record) -> tuple[list[str], list[str]]:
    if direction is None:
        return [], []
    ranges, context = record.placed()
    left, right = [f"{lie(ranges, context)} {direction}", extent(ranges.left, context)], [extent(ranges.right, context)]
    first, second = (_NUMBER.findall(str((record.meta or {}).get(name))) for name in ("unit1_toks", "unit2_toks"))
    if first and second:
        distance, position = _band(_DISTANCES, int(second[0]) - int(first[-1]) - 1), _band(_POSITIONS, int(first[0]))
        right = [f"{distance} {direction}", *right, f"{position} {direction}"]
    return left, right


def _band(names: dict[int, str], value: int) -> str:
    return next(name for most, name in names.items() if value <= most)


def _outline(left: str, right: str, turned: bool) -> list[float]:
    head, dependent = (text.split() or [""] for text in ((right, left) if turned else (left, right)))
    capitals = [word[:1].isupper() for word in dependent]
    return [
        *(log1p(len(head)), log1p(len(dependent)), turned),
        *(head[0][:1].isupper(), capitals[0], sum(capitals) / len(capitals)),
        any(map(str.isdigit, left if turned else right)),
        *(head[0].lower() == dependent[0].lower(), head[-1] == dependent[-1]),
    ]
