"""DISRPT's labels for the starts of discourse units and for connectives, which stand in a word's last cell."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import discoframe as df

_OPENS_UNIT = frozenset({"Seg=B-seg", "BeginSeg=Yes"})
_OPENS_CONNECTIVE = frozenset({"Conn=B-conn", "Seg=B-Conn"})
_IN_CONNECTIVE = frozenset({"Conn=I-conn", "Seg=I-Conn"})
_LABEL = re.compile("(?:Seg|BeginSeg|Conn)=")


class Tasks(NamedTuple):
    """What some words are labelled for."""

    units: bool
    connectives: bool

    @classmethod
    def of(cls, cells: Iterable[str]) -> Self:
        joined = "|".join(["", *set(cells), ""])
        kinds = (*_OPENS_UNIT, "Seg=O"), (*_OPENS_CONNECTIVE, "Conn=O")
        return cls(*[any(f"|{label}|" in joined for label in labels) for labels in kinds])


def with_marks(document: df.Document | df.Drop, cells: Sequence[str], tasks: Tasks) -> df.Document | df.Drop:
    """The document with the units and connectives that its tokens' cells mark."""
    if isinstance(document, df.Drop) or not any(tasks):
        return document
    tokens, labels = document.token_ranges, {cell: cell.split("|") for cell in set(cells)}

    def places(wanted: frozenset[str]) -> list[int]:
        fitting = {cell for cell, own in labels.items() if not wanted.isdisjoint(own)}
        return [at for at, cell in enumerate(cells) if cell in fitting] if fitting else []

    starts = places(_OPENS_UNIT)
    units = tuple([(tokens[first][0], tokens[end - 1][1]) for first, end in pairwise([*starts, len(tokens)])])
    connectives: list[df.Range] = []
    for at in places(_OPENS_CONNECTIVE | _IN_CONNECTIVE):
        if not _OPENS_CONNECTIVE.isdisjoint(labels[cells[at]]):
            connectives.append(tokens[at])
        elif connectives and connectives[-1][1] == tokens[at - 1][1]:
            connectives[-1] = connectives[-1][0], tokens[at][1]
    return document.replace(
        units=units if tasks.units else None, connectives=tuple(connectives) if tasks.connectives else None
    )


def labels_of(document: df.Document, tasks: Tasks) -> list[list[str]]:
    """Each token's labels, in the spelling of 2025."""
    units, connectives = {start for start, _ in document.units or ()}, dict(document.connectives or ())
    labels, reach = [], 0
    for start, _ in document.token_ranges:
        reach = connectives.get(start, reach)
        connective = "Conn=B-conn" if start in connectives else "Conn=I-conn" if start < reach else "Conn=O"
        labels.append(["Seg=B-seg" if start in units else "Seg=O"] * tasks.units + [connective] * tasks.connectives)
    return labels


def relabelled(cell: str, labels: Sequence[str]) -> str:
    """The cell with these labels in place of its own."""
    return "|".join([*(each for each in cell.split("|") if each != "_" and not _LABEL.match(each)), *labels]) or "_"
