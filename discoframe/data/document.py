"""Documents, their sentences, and the layers that annotate them."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import msgspec
from msgspec import Struct

from discoframe.errors import DiscoFrameError

Range = tuple[int, int]
"""Character offsets, end excluded."""

DOCUMENT_LAYERS = frozenset({"sentence", "topic"})
"""Layers that are found from a whole document. Any other layer is found from one sentence."""

WORD_LAYERS = ("pos", "lemma", "sense", "upos")
"""Layers that hold one string, or None, for each token.

`upos`, the universal tag, is never asked for. It comes with `pos` where that holds a treebank's tags other than Penn's.
"""


class Token(Struct, frozen=True, gc=False, omit_defaults=True):
    """A word or punctuation mark, at its offsets in the document."""

    text: str
    start: int
    end: int
    pos: str | None = None
    lemma: str | None = None
    sense: str | None = None
    upos: str | None = None
    """The universal tag, where `pos` is neither that nor Penn's."""


class Sentence(Struct, frozen=True, gc=False, omit_defaults=True):
    """A sentence at its offsets in the document.

    `layers` maps a layer's name to this sentence's value: for `token`, ranges into the sentence's
    own text; for `pos`, `lemma` and `sense`, a value per token; for `tree`, bracketed text with a
    leaf per token; for `topic`, the number of its segment. None marks a failed annotation.
    """

    start: int
    end: int
    text: str
    layers: dict[str, Any] | None = None

    def has(self, layer: str) -> bool:
        return self.layers is not None and layer in self.layers

    def layer(self, name: str) -> Any:
        if self.layers is None or name not in self.layers:
            raise missing_layer(name)
        return self.layers[name]

    def with_layers(self, layers: Mapping[str, Any]) -> Self:
        return type(self)(self.start, self.end, self.text, {**(self.layers or {}), **layers})

    @property
    def words(self) -> list[str]:
        """The text of each token."""
        return [self.text[start:end] for start, end in self.layer("token") or ()]

    @property
    def tokens(self) -> list[Token]:
        """The tokens, each with whichever of `pos`, `lemma` and `sense` the sentence has."""
        ranges = self.layer("token") or ()
        values = [(self.layers or {}).get(name) or [None] * len(ranges) for name in WORD_LAYERS]
        return [
            Token(self.text[start:end], self.start + start, self.start + end, *rest)
            for (start, end), *rest in zip(ranges, *values, strict=True)
        ]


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
        id = default_id if stored.id is None else str(stored.id)
        if stored.sentences and all(isinstance(sentence, str) for sentence in stored.sentences):
            return cls.from_sentences(id, [str(sentence) for sentence in stored.sentences])
        if stored.text is None and stored.sentences != []:
            raise DiscoFrameError('a document needs "text", or "sentences" as a list of strings.')
        if not stored.sentences:
            return cls(id, stored.text or "")
        return cls(id, stored.text or "", _layers(stored.sentences, len(stored.text or "")))

    def to_dict(self) -> dict[str, Any]:
        """The JSON form that `discoframe annotate` writes."""
        sentences = []
        for sentence in self.sentences:
            layers = {name: value for name, value in (sentence.layers or {}).items() if name not in WORD_LAYERS}
            if "token" in layers:
                del layers["token"]
                names = ["text", "start", "end", *filter(sentence.has, WORD_LAYERS)]
                layers["tokens"] = [{name: getattr(token, name) for name in names} for token in sentence.tokens]
            sentences.append({"start": sentence.start, "end": sentence.end, **layers})
        return {"id": self.id, "text": self.text, "sentences": sentences}

    @property
    def bounds(self) -> Sequence[Range]:
        """The range of each sentence."""
        if "sentence" not in self.layers:
            raise LookupError('the "sentence" layer was not asked for: add it to `requires`')
        return self.layers["sentence"]

    def sentence(self, index: int) -> Sentence:
        start, end = self.bounds[index]
        if len(self.layers) == 1:
            return Sentence(start, end, self.text[start:end])
        layers = {name: values[index] for name, values in self.layers.items() if name != "sentence"}
        return Sentence(start, end, self.text[start:end], layers)

    @property
    def sentences(self) -> list[Sentence]:
        return [self.sentence(index) for index in range(len(self.bounds))]

    def with_layers(self, layers: Mapping[str, Sequence[Any]]) -> Self:
        return type(self)(self.id, self.text, {**self.layers, **layers}, self.start)


class _StoredSentence(Struct):
    start: int
    end: int
    topic: int | None = None
    tree: str | None = None
    tokens: list[Token] | None = None


class _Stored(Struct):
    id: str | int | None = None
    text: str | None = None
    sentences: list[str | _StoredSentence] | None = None


def _layers(stored: Sequence[str | _StoredSentence], length: int) -> dict[str, Sequence[Any]]:
    sentences = [sentence for sentence in stored if isinstance(sentence, _StoredSentence)]
    edges = [0]
    for sentence in sentences:
        edges += [sentence.start, *(edge for t in sentence.tokens or () for edge in (t.start, t.end)), sentence.end]
    if len(sentences) < len(stored) or edges != sorted(edges) or edges[-1] > length:
        raise DiscoFrameError("the offsets of its sentences and tokens must be in order, and inside its text.")
    layers: dict[str, Sequence[Any]] = {"sentence": [(sentence.start, sentence.end) for sentence in sentences]}
    for name in ("topic", "tree"):
        if any(getattr(sentence, name) is not None for sentence in sentences):
            layers[name] = [getattr(sentence, name) for sentence in sentences]
    if all(sentence.tokens is not None for sentence in sentences):
        layers["token"] = [[(t.start - s.start, t.end - s.start) for t in s.tokens or ()] for s in sentences]
        for name in WORD_LAYERS:
            values = [[getattr(token, name) for token in sentence.tokens or ()] for sentence in sentences]
            if any(map(any, values)):
                layers[name] = values
    return layers


def missing_layer(name: str) -> LookupError:
    return LookupError(f'the "{name}" layer was not asked for: add it to `requires`')
