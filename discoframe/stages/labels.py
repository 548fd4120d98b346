"""Label maps, and the choice of a labelled set's rows by type and label."""

from collections.abc import Iterable, Mapping
from copy import copy
from fnmatch import fnmatchcase
from typing import Any, TypeAlias

from attrs import field, frozen

from discoframe.data.document import Document
from discoframe.data.labels import normal
from discoframe.data.record import Record
from discoframe.errors import DiscoFrameError, located
from discoframe.files.source import Source
from discoframe.plugin.options import convert
from discoframe.stages.engine import Engine

Rule: TypeAlias = str | dict[str, str]
"""A label; "" to leave the rows out; or a table of those by the pair's direction."""


@frozen
class Selection:
    """Normalises each record's labels and type in place, maps the labels, and says which rows to leave out."""

    types: frozenset[str] = frozenset()
    rules: Mapping[str, Rule] | None = field(default=None, eq=repr)
    """By source label or glob. An exact label wins, and then the first glob that matches."""
    _decided: dict[tuple[Any, ...], tuple[str | None, ...]] = field(factory=dict, init=False, eq=False)
    _unknown: dict[str, str] = field(factory=dict, init=False, eq=False)

    @property
    def settings(self) -> object:
        return sorted(self.types), self.rules

    def reason_to_drop(self, record: Record, source: Source | None = None) -> str | None:
        key = record.label, record.type, record.direction
        if key not in self._decided:
            self._decided[key] = self._decide(record, f", first at {source.place}" if source else "")
        record.label, record.type, reason = self._decided[key]
        if record.other_labels:
            mapped = [record.label, *(self._target(normal(name), record.direction) for name in record.other_labels)]
            if labels := list(dict.fromkeys(filter(None, mapped))):
                record.label, record.other_labels = labels[0], tuple(labels[1:])
                return self._wrong_type(record.type)
        return reason

    def mapped(self, label: str, direction: str | None) -> str | None:
        """What the label map makes of a label, if it keeps it."""
        return self._target(label, direction) or None

    def select_relations(self, document: Document) -> Document:
        """The document with the relations that are chosen. The types that are not count as unmarked."""
        if document.relations is None:
            return document
        relations = [each for each in map(copy, document.relations) if not self.reason_to_drop(each)]
        annotated = [name for name in document.annotated or sorted(self.types) if not self._wrong_type(name)]
        nothing_left = document.annotated and not annotated
        return document.replace(relations=None if nothing_left else tuple(relations), annotated=tuple(annotated))

    def _decide(self, record: Record, place: str) -> tuple[str | None, ...]:
        label, kind = normal(record.label or "") or None, normal(record.type or "") or None
        target = label and self._target(label, record.direction)
        reason = self._wrong_type(kind)
        if label and not target and not reason:
            reason = "the label map leaves its label out"
            if target is None:
                reason = self._unknown.setdefault(label, f'unknown label "{label}"{place}')
        return target or None, kind, reason

    def _wrong_type(self, kind: str | None) -> str | None:
        return f"type is {kind or 'not given'}" if self.types and kind not in self.types else None

    def _target(self, label: str, direction: str | None) -> str | None:
        if self.rules is None:
            return label
        target = self.rules.get(label)
        if target is None:
            target = next((to for pattern, to in self.rules.items() if fnmatchcase(label, pattern)), None)
        if isinstance(target, dict):
            target = target.get(direction or "")
        return target and normal(target)


def selection(
    engine: Engine, types: str | Iterable[str] = (), labels: str | Mapping[str, Any] | None = None
) -> Selection:
    """`labels` is a label map's name, the path of one, or a table from source labels to labels."""
    place = ""
    if isinstance(labels, str):
        place = str(path := engine.registry.file("label_map", labels, engine.base))
        with located(place):
            tables = Source(path).toml()
            if set(tables) != {"labels"}:
                raise DiscoFrameError('a label map has one table, [labels], of lines such as "reason" = "cause".')
        labels = tables["labels"]
    rules = None
    if isinstance(labels, Mapping):
        with located(place):
            rules = {normal(name): target for name, target in _flattened(labels)}
    return Selection(frozenset(map(normal, [types] if isinstance(types, str) else types)), rules)


def _flattened(table: Mapping[str, Any], prefix: str = "") -> Iterable[tuple[str, Rule]]:
    """TOML reads an unquoted `contingency.cause = ...` as nested tables; this joins such keys again."""
    for name, target in table.items():
        if isinstance(target, Mapping) and not set(target) <= {"1<2", "1>2", ""}:
            yield from _flattened(target, f"{prefix}{name}.")
        else:
            with located(f'the label "{prefix}{name}"'):
                yield f"{prefix}{name}", convert(target, str | dict[str, str])
