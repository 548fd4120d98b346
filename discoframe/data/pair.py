"""A pair of spans, and the `Drop` that leaves one out."""

from typing import Any, Generic, Self, TypeVar

from msgspec import Struct, structs

from discoframe.data.sentence import Range, Sentence
from discoframe.data.span import Span

NO_RELATION = "no-relation"

Side = TypeVar("Side")


class Drop(Struct, frozen=True, gc=False):
    """Returned in place of an item to leave it out. Each distinct reason is counted in the funnel."""

    reason: str
    row: Any = None
    """A reader may add the row's `Record`, if it is of no use for learning but `predict` should still answer it.

    An annotator may add the layers that it did find.
    """


class Neighbours(Struct, frozen=True, gc=False, omit_defaults=True, forbid_unknown_fields=True):
    """The text of the sentences around those that a pair lies in, in the order of the document."""

    before: tuple[str, ...] = ()
    after: tuple[str, ...] = ()


class PairFields(Struct, Generic[Side], gc=False, omit_defaults=True):
    """The one definition of a pair. A `Pair` has each side as a `Span`, and a `Record` as a string."""

    left: Side
    right: Side
    doc: str | None = None
    label: str | None = None
    type: str | None = None
    """`explicit`, `implicit`, or another of the corpus's relation types."""
    cue: str | None = None
    """The connective that stands in the text, in lower case."""
    roles: tuple[str, str] | None = None
    """What the left and the right span are to the relation, such as `("effect", "cause")`."""
    direction: str | None = None
    """DISRPT's `dir`: `1<2` when the right span depends on the left, `1>2` for the reverse."""
    other_labels: tuple[str, ...] = ()
    """Further senses of the relation. A prediction that matches any sense is right."""
    connective: str | None = None
    """A connective that an annotator supplied, and the text lacks."""
    right_doc: str | None = None
    """The right span's document, when it is not `doc`."""
    neighbours: Neighbours | None = None
    """The sentences before and after the pair's own, if it carries them."""
    meta: dict[str, Any] | None = None
    """Any other fields of the input. They are carried to the output and hidden from models."""


class Pair(PairFields[Span], frozen=True):  # type: ignore[misc]
    """Two spans and what is known of the relation between them. `left` comes first in the text."""

    cue_ranges: tuple[Range, ...] = ()

    @classmethod
    def of(cls, left: str, right: str, **fields: Any) -> Self:
        """A pair from two strings. Each is its own sentence."""
        first, second = own_context(left, right)
        return cls(_whole(first), _whole(second), **fields)

    @property
    def context(self) -> tuple[Sentence, ...]:
        """The sentences that the pair lies in, in text order."""
        if self.left.sentences == self.right.sentences:
            return self.left.sentences
        if (
            self.left.sentences
            and self.right.sentences
            and self.left.sentences[-1].end <= self.right.sentences[0].start
        ):
            return self.left.sentences + self.right.sentences
        by_start = {sentence.start: sentence for sentence in self.left.sentences + self.right.sentences}
        return tuple([by_start[start] for start in sorted(by_start)])

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed, such as `pair.replace(left=pair.left.narrow(...))`."""
        return structs.replace(self, **changes)


def own_context(left: str, right: str) -> tuple[Sentence, Sentence]:
    """The context of a pair that came with none: its two spans, one character apart."""
    start = len(left) + 1
    return Sentence(0, len(left), left), Sentence(start, start + len(right), right)


def _whole(sentence: Sentence) -> Span:
    return Span(sentence.text, ((sentence.start, sentence.end),), (sentence,))
