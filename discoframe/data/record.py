"""The flat form of a pair: a line of JSON Lines, and a row of a `PairSet`."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from discoframe.data.pair import Pair, PairFields, own_context
from discoframe.data.sentence import Range, Sentence
from discoframe.data.span import Span, covering
from discoframe.errors import DiscoFrameError
from discoframe.limits import LONG_SPAN, SPAN_CHARACTERS


class Ranges(Struct, frozen=True, gc=False, omit_defaults=True):
    left: tuple[Range, ...]
    right: tuple[Range, ...]
    cue: tuple[Range, ...] = ()


class Record(PairFields[str], forbid_unknown_fields=True):
    """A pair as it is stored, with its spans as strings."""

    ranges: Ranges | None = None
    """Where the spans and the cue lie in the document."""
    context: tuple[Sentence, ...] = ()
    """The sentences that they lie in."""

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        """A record from JSON values. Keys that a record lacks go to `meta`."""
        known = {key: value for key, value in values.items() if key in _KEYS and value is not None}
        if not _are_neighbours(known.get("neighbours", {})):
            del known["neighbours"]  # It is a column of the user's own.
        for key in ("doc", "label"):
            if isinstance(known.get(key), int | float):
                known[key] = str(known[key]).removesuffix(".0")
        try:
            record = msgspec.convert(known, cls)
        except msgspec.ValidationError as error:
            raise DiscoFrameError(f"not a pair: {error}") from None
        record.meta = {k: v for k, v in values.items() if k not in _KEYS or (k not in known and v is not None)} or None
        return record

    @classmethod
    def from_pair(cls, pair: Pair) -> Self:
        left, right, context = pair.left, pair.right, pair.context
        bare = pair.doc is None and context == own_context(left.text, right.text)
        place = (None, ()) if bare else (Ranges(left.ranges, right.ranges, pair.cue_ranges), context)
        return cls(left.text, right.text, *astuple(pair)[_SHARED], *place)

    def to_dict(self) -> dict[str, Any]:
        values: dict[str, Any] = msgspec.to_builtins(self)
        meta = values.pop("meta", {})
        return values | {key: value for key, value in meta.items() if key not in values}

    def to_json(self) -> bytes:
        return msgspec.json.encode(self.to_dict() if self.meta else self)

    def shift(self, offset: int) -> None:
        """Internal: count the offsets from so many characters earlier."""
        if self.ranges:
            sides = astuple(self.ranges)
            self.ranges = Ranges(*[tuple([(start + offset, end + offset) for start, end in side]) for side in sides])
        self.context = tuple([Sentence(s.start + offset, s.end + offset, s.text, s.layers) for s in self.context])

    def placed(self) -> tuple[Ranges, tuple[Sentence, ...]]:
        """The pair's ranges and context.

        The strings are the truth: ranges that no longer agree with them, as after an edit by hand,
        are set aside, and the pair is then its own context.
        """
        if ranges := self.ranges:
            spans = Span(self.left, ranges.left, ()), Span(self.right, ranges.right, ())
            if all(_agrees(span, self.context) for span in spans):
                return ranges, self.context or _as_context(spans)
        first, second = context = own_context(self.left, self.right)
        return Ranges(((first.start, first.end),), ((second.start, second.end),)), context

    def to_pair(self, ranges: Ranges, context: Sequence[Sentence]) -> Pair:
        """Internal: the pair at `placed()`, whose sentences may have gained layers since."""
        left = Span(self.left, ranges.left, covering(context, ranges.left))
        right = Span(self.right, ranges.right, covering(context, ranges.right))
        return Pair(left, right, *astuple(self)[_SHARED], ranges.cue)  # type: ignore[call-arg]


EMPTY = Record(left="", right="")
FIELDS = Record.__struct_fields__
_SHARED = slice(2, len(PairFields.__struct_fields__))
"""The fields that are the same in a `Pair` and a `Record`."""
_KEYS = frozenset(FIELDS) - {"meta"}
RESERVED_KEYS = frozenset({*FIELDS, "score"})
"""Those that a document's own columns cannot have in a pair or a relation."""


def check_spans(records: Iterable[Record]) -> None:
    for record in records:
        if len(record.left) > SPAN_CHARACTERS or len(record.right) > SPAN_CHARACTERS:
            start = max(record.left, record.right, key=len)[:40]
            raise DiscoFrameError(f'{LONG_SPAN}: it starts "{start}". Shorten it, or leave the pair out.')


def _are_neighbours(value: object) -> bool:
    return isinstance(value, dict) and value.keys() <= {"before", "after"}


def _agrees(span: Span, context: Sequence[Sentence]) -> bool:
    if len(span.text) != sum([end - start + 1 for start, end in span.ranges]) - bool(span.ranges):
        return False
    for start, piece in span.pieces():
        touched = not context
        for sentence in context:
            first, last = max(start, sentence.start), min(start + len(piece), sentence.end)
            if first < last:
                touched = True
                if piece[first - start : last - start] != sentence.text[first - sentence.start : last - sentence.start]:
                    return False
        if not touched:
            return False
    return True


def _as_context(spans: Sequence[Span]) -> tuple[Sentence, ...]:
    """Each piece as a sentence of its own, for a record that has ranges and no context."""
    pieces = sorted({piece for span in spans for piece in span.pieces()})
    return tuple([Sentence(start, start + len(text), text) for start, text in pieces])
