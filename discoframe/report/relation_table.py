"""A row for each relation, beside the columns that its document came with."""

import pickle
import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from tempfile import SpooledTemporaryFile
from typing import Any, Self

from discoframe.data.document import Document
from discoframe.data.relation import Relation
from discoframe.data.sentence import Range

ROLES = ("cause", "effect", "condition", "outcome")
OWN_COLUMNS: dict[str, type] = {"label": str, "score": float} | dict.fromkeys(("cue", "left", "right", *ROLES), str)

_TAKEN = frozenset({"doc", *OWN_COLUMNS})
_BATCH = 2000
_MARKUP = re.compile(r"(?:[*_`\u2063\[]|\]\(\S*\))++([,;:] )?[*_`\u2063\[]*+")
_IN_MEMORY = 1_000_000
_LARGEST_INTEGER = 2**63 - 1


class RelationTable:
    """Any document may bring a new column, so the rows wait in a temporary file until the last has been added."""

    def __init__(self) -> None:
        self._types: dict[str, set[type]] = {}
        self._waiting: list[tuple[str, dict[str, Any], list[Any]]] = []
        self._file = SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115 (it is closed with the table)
        self._batches = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def add(self, document: Document, relations: Sequence[Relation]) -> None:
        """A document with no relations still adds its columns."""
        carried = document.carried(_TAKEN, 0)
        for name, value in carried.items():
            too_large = type(value) is int and abs(value) > _LARGEST_INTEGER
            self._types.setdefault(name, set()).add(str if too_large else type(value))
        for relation in relations:
            own = document.carried(_TAKEN, relation.anchor) if document.pages else carried
            self._waiting.append((document.id, own, _cells(document.text, relation)))
        if len(self._waiting) >= _BATCH:
            pickle.dump(self._waiting, self._file)
            self._waiting, self._batches = [], self._batches + 1

    @property
    def columns(self) -> dict[str, type]:
        """Each with the type that holds all its values: `bool`, `int`, `float`, or else `str`."""
        return {
            "doc": str,
            **{name: _common(types - {type(None)}) for name, types in self._types.items()},
            **OWN_COLUMNS,
        }

    def batches(self) -> Iterator[list[list[Any]]]:
        """The rows, some at a time. None stands for an empty cell."""
        self._file.seek(0)
        for number in range(self._batches + 1):
            batch = pickle.load(self._file) if number < self._batches else self._waiting
            yield [[id, *map(carried.get, self._types), *cells] for id, carried, cells in batch]


def _cells(text: str, relation: Relation) -> list[Any]:
    """The exception after *unless* stands as the condition."""
    spans = _one_line(text, relation.ranges.left), _one_line(text, relation.ranges.right)
    by_role = dict(zip(relation.roles or (), spans, strict=False))
    if "outcome" in by_role:
        by_role.setdefault("condition", by_role.get("exception", ""))
    return [relation.label, relation.score, relation.cue, *spans, *[by_role.get(role) or None for role in ROLES]]


def _one_line(text: str, ranges: Sequence[Range]) -> str:
    """Pieces that only markup parts, as in `**late**, cold`, are joined as they are in the text."""
    pieces = [text[start:end] for start, end in ranges[:1]]
    for (_, before), (start, end) in pairwise(ranges):
        markup = _MARKUP.fullmatch(text, before, start)
        pieces += [markup[1] or "" if markup else " ", text[start:end]]
    return " ".join("".join(pieces).split())


def _common(types: set[type]) -> type:
    return next((kind for kind in (bool, int) if types == {kind}), float if types and types <= {int, float} else str)
