"""Sentences, their tokens, and the layers that annotate them."""

from collections.abc import Mapping
from typing import Any, Literal, Self, TypeAlias

from msgspec import Struct

Range = tuple[int, int]
"""Character offsets, end excluded."""

Scope: TypeAlias = Literal["document", "sentence", "token"]
"""A layer of scope `document` is found from a whole document, and any other from one sentence. Each has a value for
each sentence, which for the scope `token` is a list with a string, or None, for each token."""

WORD_LAYERS = ("pos", "lemma", "sense", "upos")
"""Layers that hold one string, or None, for each token.

`upos`, the universal tag, is never asked for. It comes with `pos` where that holds a treebank's tags other than Penn's.
"""

SCOPES: dict[str, Scope] = {"sentence": "document", "topic": "document", "token": "sentence", "tree": "sentence"}
"""Those of the built-in layers. An annotator declares the scope of any other."""
SCOPES |= dict.fromkeys(WORD_LAYERS, "token")

FAILURE = "failure"
"""The pseudo-layer that holds the reason why a sentence could not be annotated."""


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


def missing_layer(name: str) -> LookupError:
    return LookupError(f'the "{name}" layer was not asked for: add it to `requires`')
