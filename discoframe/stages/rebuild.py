"""Documents from rows of relations, such as those that `analyze` writes and a user then corrects."""

from collections.abc import Iterable, Iterator

from discoframe.data.document import Document
from discoframe.data.record import Record
from discoframe.data.relation import Relation
from discoframe.errors import DiscoFrameError, located

_LONGEST_GAP = 8
"""Sentences that lie further apart had others between them."""


def documents_of(rows: Iterable[Record]) -> Iterator[Document]:
    """A document for each id. It holds the sentences that its rows carry, at their own offsets, and no others."""
    by_document: dict[str, list[Record]] = {}
    for row in rows:
        if row.doc is None:
            raise DiscoFrameError(
                f'the row that starts "{row.left[:40]}" names no "doc", so it has no place in a text.'
            )
        by_document.setdefault(row.doc, []).append(row)
    for id, own in by_document.items():
        with located(f'the document "{id}"'):
            yield _document(id, own)


def _document(id: str, rows: list[Record]) -> Document:
    sentences = sorted({(each.start, each.end, each.text) for row in rows for each in row.context})
    pieces, end = [], 0
    for start, stop, text in sentences:
        if start < end or stop - start != len(text):
            raise DiscoFrameError(
                'the "context" of its rows does not fit together as one text. A parser needs whole documents, such as '
                "those of `analyze --format documents`."
            )
        gap = start - end
        pieces += ["\n\n".ljust(gap) if gap > _LONGEST_GAP or gap == 2 else " " * gap, text]
        end = stop
    text = "".join(pieces)
    relations = [Relation.in_text(text, row.to_dict()) for row in rows]
    return Document(id, text, {"sentence": [each[:2] for each in sentences]}, relations=tuple(relations))
