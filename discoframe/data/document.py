"""Documents, and their JSON form."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, Self

import msgspec
from msgspec import Struct, structs

from discoframe.data.pair import Neighbours
from discoframe.data.relation import Relation
from discoframe.data.sentence import FAILURE, SCOPES, WORD_LAYERS, Range, Sentence, Token
from discoframe.errors import DiscoFrameError, located

RESERVED_LAYERS = frozenset({"start", "end", "text", "tokens", FAILURE})
"""Names that no annotator's layer can have, since a sentence's JSON form uses them."""


class Document(Struct, frozen=True):
    """An untouched text.

    `layers["sentence"]` lists the sentences' ranges, and every other layer holds one value for
    each of those sentences (see `Sentence`).
    """

    id: str
    text: str
    layers: dict[str, Sequence[Any]] = msgspec.field(default_factory=dict)
    start: int = 0
    """Where `text` starts in the document, if it is only a part: see a reader's `read_parts`."""
    relations: tuple[Relation, ...] | None = None
    """Those that a corpus marks or a parser has found. None means that nobody has looked for any."""
    units: tuple[Range, ...] | None = None
    """Its discourse units, if they are known."""
    annotated: tuple[str, ...] = ()
    """The types of relation that have all been marked, if that is not every type."""
    connectives: tuple[Range, ...] | None = None
    """Its connectives, where they are known without their relations."""
    meta: dict[str, Any] | None = None
    """The other columns of its row, as JSON values. They are carried to the output."""
    pages: tuple[int, ...] = ()
    """Where each page starts in `text`, if it came in pages."""

    @classmethod
    def from_sentences(cls, id: str, sentences: Sequence[str], **layers: Sequence[Any]) -> Self:
        """A document that is already split. Its text is the sentences joined by line feeds."""
        bounds, start = [], 0
        for sentence in sentences:
            bounds.append((start, start + len(sentence)))
            start += len(sentence) + 1
        return cls(id, "\n".join(sentences), {"sentence": bounds, **layers})

    @classmethod
    def from_dict(cls, values: Mapping[str, Any], default_id: str) -> Self:
        """A document from its JSON form: `text`, or `sentences` as strings, or what `to_dict` gives."""
        try:
            stored = msgspec.convert(values, _Stored)
        except msgspec.ValidationError as error:
            raise DiscoFrameError(f"not a document: {error}") from None
        id, sentences = default_id if stored.id is None else as_id(stored.id), stored.sentences
        if sentences and all(isinstance(sentence, str) for sentence in sentences):
            document = cls.from_sentences(id, list(map(str, sentences)))
        elif stored.text is None and sentences != []:
            raise DiscoFrameError('a document needs "text", or "sentences" as a list of strings.')
        else:
            text = stored.text or ""
            document = cls(id, text, _layers(sentences, values["sentences"], len(text)) if sentences else {})
        if (stored.relations, stored.units, stored.connectives) != (None, None, None):
            document = _annotated(document, stored)
        if values.keys() <= _PLAIN_KEYS:
            return document
        document = document.replace(pages=_converted(stored.pages, tuple[int, ...], ()))
        own = {key for key in _KEYS if key in _PLAIN_KEYS or getattr(document, key) or values.get(key) in (None, [])}
        return document.replace(meta={key: value for key, value in values.items() if key not in own} or None)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form that `discoframe annotate` writes."""
        values: dict[str, Any] = {"id": self.id, "text": self.text}
        if "sentence" in self.layers:
            values["sentences"] = list(map(_sentence_dict, self.sentences))
        if self.relations is not None:
            values["relations"] = [structs.replace(each, doc=None, context=()).to_dict() for each in self.relations]
        if self.units is not None:
            values["units"] = self.units
        if self.connectives is not None:
            values["connectives"] = self.connectives
        values |= {key: value for key in ("annotated", "pages") if (value := getattr(self, key))}
        repeats_id = as_id((self.meta or {}).get("id")) == self.id
        return values | {k: v for k, v in self.carried(_KEYS - {"id"} if repeats_id else _KEYS).items() if k != "id"}

    def page_at(self, place: int) -> int:
        """The page that holds an offset of the text, counted from 1, or 0 if there are no pages."""
        return bisect_right(self.pages, place)

    def carried(self, taken: AbstractSet[str], place: int | None = None) -> dict[str, Any]:
        """`meta`, and the `page` of a place in the text. A key that is `taken`, in lower case, gains `input_`."""
        values = self.meta or {}
        if self.pages and place is not None:
            values = values | {"page": self.page_at(place)}
        if taken.isdisjoint(map(str.lower, values)):
            return dict(values)
        renamed = {}
        for key, value in values.items():
            name = key
            while name.lower() in taken or (name != key and name in values):
                name = f"input_{name}"
            renamed[name] = value
        return renamed

    @property
    def bounds(self) -> Sequence[Range]:
        """The range of each sentence."""
        if "sentence" not in self.layers:
            raise LookupError('the "sentence" layer was not asked for: add it to `requires`')
        return self.layers["sentence"]

    @property
    def token_ranges(self) -> list[Range]:
        """The range of each token in the text. It needs the `token` layer."""
        sentences = zip(self.bounds, self.layers["token"], strict=True)
        return [(first + start, first + end) for (first, _), tokens in sentences for start, end in tokens or ()]

    @property
    def is_marked(self) -> bool:
        """Whether its relations, units or connectives are known."""
        return not (self.relations is None is self.units is self.connectives)

    def sentence(self, index: int) -> Sentence:
        start, end = self.bounds[index]
        if len(self.layers) == 1:
            return Sentence(start, end, self.text[start:end])
        layers = {name: values[index] for name, values in self.layers.items() if name != "sentence"}
        return Sentence(start, end, self.text[start:end], layers)

    @property
    def sentences(self) -> list[Sentence]:
        return [self.sentence(index) for index in range(len(self.bounds))]

    def neighbours(self, context: Sequence[Sentence], count: int = 1) -> Neighbours:
        """Up to so many sentences before and after some of this document's, such as a pair's `context`."""
        first, last = (bisect_left(self.bounds, place, key=min) for place in (context[0].start, context[-1].end))
        sides = self.bounds[max(first - count, 0) : first], self.bounds[last : last + count]
        return Neighbours(*[tuple([self.text[start:end] for start, end in side]) for side in sides])

    def with_layers(self, layers: Mapping[str, Sequence[Any]]) -> Self:
        return self.replace(layers={**self.layers, **layers})

    def replace(self, **changes: Any) -> Self:
        """A copy with some fields changed, such as `document.replace(relations=...)`."""
        return structs.replace(self, **changes)


class _StoredSentence(Struct):
    start: int
    end: int
    topic: int | None = None
    tree: str | None = None
    tokens: list[Token] | None = None


class _Stored(Struct):
    id: str | int | float | None = None
    text: str | None = None
    sentences: list[str | _StoredSentence] | None = None
    relations: Any = None
    units: Any = None
    connectives: Any = None
    annotated: Any = None
    pages: Any = None


_KEYS = frozenset(_Stored.__struct_fields__)
_PLAIN_KEYS = frozenset({"id", "text", "sentences"})


def as_id(value: object) -> str:
    return value if isinstance(value, str) else str(value).removesuffix(".0")


def _sentence_dict(sentence: Sentence) -> dict[str, Any]:
    layers = {name: value for name, value in (sentence.layers or {}).items() if name not in WORD_LAYERS}
    if "token" in layers:
        del layers["token"]
        names = ["text", "start", "end", *filter(sentence.has, WORD_LAYERS)]
        layers["tokens"] = [{name: getattr(token, name) for name in names} for token in sentence.tokens]
    return {"start": sentence.start, "end": sentence.end, **layers}


def _layers(stored: Sequence[str | _StoredSentence], given: Any, length: int) -> dict[str, Sequence[Any]]:
    """`given` holds the same sentences as dicts. Any key of theirs that has no other use is a layer."""
    sentences = [sentence for sentence in stored if isinstance(sentence, _StoredSentence)]
    edges = [0]
    for sentence in sentences:
        edges += [sentence.start, *(edge for t in sentence.tokens or () for edge in (t.start, t.end)), sentence.end]
    if len(sentences) < len(stored) or edges != sorted(edges) or edges[-1] > length:
        raise DiscoFrameError("the offsets of its sentences and tokens must be in order, and inside its text.")
    layers: dict[str, Sequence[Any]] = {"sentence": [(sentence.start, sentence.end) for sentence in sentences]}
    own = set().union(*given) - SCOPES.keys() - RESERVED_LAYERS
    for name in ("topic", "tree", *sorted(own)):
        if any(each.get(name) is not None for each in given):
            layers[name] = [each.get(name) for each in given]
    if all(sentence.tokens is not None for sentence in sentences):
        layers["token"] = [[(t.start - s.start, t.end - s.start) for t in s.tokens or ()] for s in sentences]
        for name in WORD_LAYERS:
            values = [[getattr(token, name) for token in sentence.tokens or ()] for sentence in sentences]
            if any(map(any, values)):
                layers[name] = values
    return layers


def _annotated(document: Any, stored: _Stored) -> Any:
    """The document with its relations and units. Keys of those names that hold something else are the user's own."""
    marks: dict[str, Any] = {}
    if isinstance(stored.relations, list) and all(_is_relation(each) for each in stored.relations):
        relations = []
        for number, values in enumerate(stored.relations, 1):
            with located(f"relation {number}"):
                relations.append(Relation.in_text(document.text, {**values, "doc": document.id}))
        marks["relations"] = tuple(relations)
        marks["annotated"] = _converted(stored.annotated, tuple[str, ...], ())
    for name in ("units", "connectives"):
        if (ranges := _converted(getattr(stored, name), tuple[Range, ...], None)) is not None:
            if not all(0 <= start < end <= len(document.text) for start, end in ranges):
                raise DiscoFrameError(f"its {name} must be ranges inside its text.")
            marks[name] = tuple(sorted(ranges))
    return document.replace(**marks)


def _is_relation(values: object) -> bool:
    return isinstance(values, dict) and not values.keys().isdisjoint({"left", "right", "ranges"})


def _converted(value: object, wanted: Any, otherwise: Any) -> Any:
    try:
        return msgspec.convert(value, wanted)
    except msgspec.ValidationError:
        return otherwise
