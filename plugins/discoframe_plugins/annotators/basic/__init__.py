"""Sentences and tokens by rule, with no model and no download."""

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.annotators.basic.sentences import sentence_bounds
from discoframe_plugins.annotators.basic.tokens import split_word, token_ranges


@frozen(kw_only=True)
class BasicAnnotator:
    """The rules know English abbreviations and clitics, and serve any language that puts spaces between words.

    `can't` in raw text and `ca n't` in a tokenised corpus give the same tokens.
    """

    provides: ClassVar = frozenset({"sentence", "token"})

    split_word = staticmethod(split_word)

    def annotate_document(self, document: df.Document, layers: AbstractSet[str]) -> dict[str, list[df.Range]]:
        return {"sentence": sentence_bounds(document.text)}

    def annotate(
        self, sentences: Sequence[df.Sentence], layers: AbstractSet[str]
    ) -> Iterator[dict[str, list[df.Range]]]:
        return ({"token": token_ranges(sentence.text)} for sentence in sentences)
