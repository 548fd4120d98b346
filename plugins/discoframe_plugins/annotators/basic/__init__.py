"""Sentences and tokens by rule, with no model and no download."""

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.annotators.basic.sentences import sentence_bounds
from discoframe_plugins.annotators.basic.tokens import split_word, token_ranges

_WORTH_COMPILING = 4_000_000
"""Below this many characters, loading the compiled kernel takes longer than it saves."""


@frozen(kw_only=True)
class BasicAnnotator:
    """The rules know English abbreviations and clitics, and serve any language that puts spaces between words.

    `can't` in raw text and `ca n't` in a tokenised corpus give the same tokens.
    """

    provides: ClassVar = frozenset({"sentence", "token"})

    def tokenise(self, texts: Sequence[str]) -> df.Symbols:
        """The rules run once for each distinct word."""
        if sum(map(len, texts)) < _WORTH_COMPILING:
            return df.Symbols.from_spans(map(str.split, texts)).expand(split_word)
        from discoframe_plugins.annotators.basic.words import intern_words

        words = intern_words(texts)
        return words.substituted(intern_words([" ".join(split_word(word)) for word in words.vocabulary]))

    def annotate_document(self, document: df.Document, layers: AbstractSet[str]) -> dict[str, list[df.Range]]:
        return {"sentence": sentence_bounds(document.text)}

    def annotate(
        self, sentences: Sequence[df.Sentence], layers: AbstractSet[str]
    ) -> Iterator[dict[str, list[df.Range]]]:
        return ({"token": token_ranges(sentence.text)} for sentence in sentences)
