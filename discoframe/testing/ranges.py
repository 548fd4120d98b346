"""What it means for ranges to be in bounds."""

from collections.abc import Iterable, Sequence

from discoframe.data.document import Document
from discoframe.data.pair import Pair
from discoframe.data.record import Record
from discoframe.data.sentence import Range, Sentence
from discoframe.data.span import Span
from discoframe.testing.values import require


def in_order(ranges: Iterable[Range], text: str, what: str) -> None:
    edges = [0, *(edge for each in ranges for edge in each), len(text)]
    require(edges == sorted(edges), f"the ranges of {what} must be in order, and inside {text[:60]!r}.")


def in_document(document: Document) -> None:
    if "sentence" in document.layers:
        in_order(document.bounds, document.text, "sentences")
        for sentence in document.sentences:
            in_sentence(sentence)


def in_sentence(sentence: Sentence) -> None:
    if sentence.has("token"):
        in_order(sentence.layer("token") or (), sentence.text, "tokens")


def mined_from(pair: Pair, document: Document) -> None:
    for span in (pair.left, pair.right):
        in_order(span.ranges, document.text, "a span")
        cut = Span.of(document, span.ranges)
        require(span.text == cut.text, f"the span {span.text!r} has ranges at which the document has {cut.text!r}.")
        require(
            _places(span.sentences) == _places(cut.sentences), f"{span.text!r} must carry the sentences it lies in."
        )
    in_order(pair.cue_ranges, document.text, "a cue")
    require(pair.left.ranges[:1] <= pair.right.ranges[:1], f"{pair.left.text!r} is left, so it must come first.")


def parsed_from(result: Document, document: Document) -> None:
    in_order(result.units or (), document.text, "units")
    for relation in result.relations or ():
        for text, own in ((relation.left, relation.ranges.left), (relation.right, relation.ranges.right)):
            in_order(own, document.text, "a span")
            cut = Span.of(document, own).text
            require(text == cut != "", f"the span {text!r} has ranges at which the document has {cut!r}.")
        in_order(relation.ranges.cue, document.text, "a cue")
        require(relation.ranges.left < relation.ranges.right, f"{relation.left!r} is left, so it must come first.")


def narrowed(before: Pair, after: Pair) -> None:
    for old, new in ((before.left, after.left), (before.right, after.right)):
        pieces = [
            piece[start - origin : end - origin]
            for start, end in new.ranges
            for origin, piece in old.pieces()
            if origin <= start <= end <= origin + len(piece)
        ]
        require(
            len(pieces) == len(new.ranges) and " ".join(pieces) == new.text and sorted(new.ranges) == list(new.ranges),
            f"{new.text!r} at {list(new.ranges)} is no part of {old.text!r} at {list(old.ranges)}. "
            "Change a span only with `narrow`, `without` or `keep_tokens`.",
        )


def in_context(record: Record) -> None:
    placed = record.placed()[0]
    require(
        record.ranges is None or record.ranges == placed,
        f"the ranges of the pair that starts {record.left[:40]!r} disagree with its text or its context.",
    )


def _places(sentences: Sequence[Sentence]) -> list[tuple[int, int, str]]:
    return [(sentence.start, sentence.end, sentence.text) for sentence in sentences]
