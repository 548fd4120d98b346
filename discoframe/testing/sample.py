"""The documents and pairs that components are checked on."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from collections.abc import Set as AbstractSet
from copy import deepcopy
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

from attrs import evolve, frozen

from discoframe.data.document import Document
from discoframe.data.pair import NO_RELATION, Pair
from discoframe.data.record import Record
from discoframe.data.relation import Relation
from discoframe.data.sentence import Range, Sentence
from discoframe.data.span import Span

Name: TypeAlias = Literal["ordinary", "non-ascii", "empty"]

NAMES: tuple[Name, ...] = ("ordinary", "non-ascii", "empty")
LAYERS = frozenset({"sentence", "topic", "token", "pos", "lemma", "sense", "tree"})

_LEAF = re.compile(r"\(([^\s()]+) ([^\s()]+)\)")
_WORDNET_CLASSES = {"NN": "n", "NNS": "n", "VBD": "v", "VBZ": "v", "JJ": "a"}


@frozen
class Sample:
    """Documents with every layer, and the table that says which of their sentences give pairs."""

    documents: Sequence[Document]
    table: Mapping[str, Sequence[Mapping[str, Any]]]

    def only(self, layers: AbstractSet[str]) -> Self:
        """A fresh copy without any other layer."""
        kept = [
            Document(each.id, each.text, {name: values for name, values in each.layers.items() if name in layers})
            for each in deepcopy(self.documents)
        ]
        return evolve(self, documents=kept)

    def sentences(self) -> list[Sentence]:
        return [sentence for document in self.documents for sentence in document.sentences]

    def records(self) -> list[Record]:
        return [Record.from_pair(pair) for document in self.documents for pair in self._pairs(document)]

    def parsed(self) -> list[Document]:
        """The documents with their pairs as relations, and their sentences as units."""

        def relations(document: Document) -> Iterator[Relation]:
            for pair in self._pairs(document) if document.text else ():
                places = pair.left.ranges, pair.right.ranges, pair.cue_ranges
                if pair.label != NO_RELATION:
                    yield Relation.at(document.text, *places, doc=document.id, label=pair.label, type=pair.type)

        return [each.replace(relations=tuple(relations(each)), units=tuple(each.bounds)) for each in self.documents]

    def _pairs(self, document: Document) -> Iterator[Pair]:
        if not document.text:
            # A filter may narrow a span to nothing, and a table may have an empty cell.
            some, none = Span.of(self.documents[-1], self.documents[-1].bounds[:1]), Span("", (), ())
            for left, right in [(some, none), (none, some), (none, none)]:
                yield Pair(left, right, doc=self.documents[-1].id, label="cause")
        for i, row in enumerate(self.table[document.id]):
            if "label" not in row:
                continue
            start, end = document.bounds[i]
            sides = document.bounds[i - 1], (start, end)
            fields: dict[str, Any] = {"type": "implicit", "direction": "1<2", "meta": {"row": i}}
            if cue := row.get("cue"):
                at = document.text.index(f" {cue} ", start) + 1
                sides = (start, len(document.text[:at].rstrip(" ,"))), (at + len(cue) + 1, end - 1)
                fields |= {"type": "explicit", "direction": "1>2", "cue": cue, "cue_ranges": ((at, at + len(cue)),)}
            left, right = (Span.of(document, [side]) for side in sides)
            yield Pair(left, right, doc=document.id, label=row["label"], **fields)


def samples() -> dict[Name, Sample]:
    tables = tomllib.loads(Path(__file__).with_name("sample.toml").read_text("utf-8"))
    return {
        name: Sample([_document(id, rows, tables["lemmas"]) for id, rows in tables[name].items()], tables[name])
        for name in NAMES
    }


def _document(id: str, rows: Sequence[Mapping[str, Any]], lemmas: Mapping[str, str]) -> Document:
    leaves = [_LEAF.findall(row["tree"]) for row in rows]
    written = list(map(_written, leaves))
    tagged = [[(tag, lemmas.get(word.lower(), word.lower())) for tag, word in each] for each in leaves]
    return Document.from_sentences(
        id,
        [text for text, _ in written],
        token=[ranges for _, ranges in written],
        pos=[[tag for tag, _ in each] for each in tagged],
        lemma=[[lemma for _, lemma in each] for each in tagged],
        sense=[[_first_sense(tag, lemma) for tag, lemma in each] for each in tagged],
        tree=[f"(ROOT {row['tree']})" for row in rows],
        topic=[row.get("topic", 0) for row in rows],
    )


def _written(leaves: Sequence[tuple[str, str]]) -> tuple[str, list[Range]]:
    text, ranges = "", []
    for tag, word in leaves:
        if text and tag not in (".", ",", "POS", "''") and not text.endswith("“"):
            text += " "
        ranges.append((len(text), len(text) + len(word)))
        text += word
    return text, ranges


def _first_sense(tag: str, lemma: str) -> str | None:
    return f"{lemma}#{_WORDNET_CLASSES[tag]}#1" if tag in _WORDNET_CLASSES and lemma.isascii() else None
