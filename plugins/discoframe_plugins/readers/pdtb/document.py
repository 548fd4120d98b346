"""A PDTB file's relations as a parser gives them."""

from collections.abc import Iterable

import discoframe as df
from discoframe_plugins.readers.pdtb import senses

_TYPES = {
    "explicit": "explicit",
    "altlex": "altlex",
    "altlexc": "altlex",
    "implicit": "implicit",
    "hypophora": "implicit",
}
"""The PDTB's other types say that there is no relation."""


def with_relations(raw: df.Document, records: Iterable[df.Record]) -> df.Document:
    """Rows with the same cue and spans are one relation. The PDTB marks no phrasal relations."""
    rows: dict[df.Ranges, list[tuple[df.Record, str]]] = {}
    for record in records:
        if record.ranges and record.label and record.type in _TYPES:
            labels = [
                label for label in (record.label, *record.other_labels) if label.lower() not in ("norel", "entrel")
            ]
            rows.setdefault(record.ranges, []).extend((record, label) for label in labels)
    relations = [_relation(ranges, found) for ranges, found in rows.items() if found]
    return df.Document(raw.id, raw.text, relations=tuple(relations), annotated=("explicit", "altlex", "implicit"))


def _relation(ranges: df.Ranges, rows: list[tuple[df.Record, str]]) -> df.Relation:
    """Of several senses, the first that has roles is the label, so that the roles are kept."""
    record, sense = min(rows, key=lambda row: senses.roles(row[1], None) is None)
    label = senses.shown(sense)
    return df.Relation(
        record.left,
        record.right,
        record.doc,
        label,
        other_labels=tuple(dict.fromkeys(shown for _, each in rows if (shown := senses.shown(each)) != label)),
        type=_TYPES[record.type or ""],
        cue=record.cue,
        connective=record.connective,
        roles=senses.roles(sense, record.direction),
        direction=record.direction,
        ranges=ranges,
    )
