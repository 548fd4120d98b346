"""The lemmas of content words."""

from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.encoders.lexical import LexicalEncoder, WordFilter, folded, is_punctuation
from discoframe_plugins.stop_words import english_stop_words
from discoframe_plugins.wordnet.taxonomy import word_class

_PLACEHOLDERS = {"NNP": "NE", "NNPS": "NE", "PROPN": "NE", "CD": "NUM", "NUM": "NUM"}


@frozen(kw_only=True)
class ContentLemmaEncoder(LexicalEncoder):
    """The lemmas of nouns, verbs, adjectives and adverbs, less function words such as `be` and `not`.

    Each token that is tagged as a name becomes `NE`, and each number `NUM`.
    """

    requires: ClassVar = frozenset({"token", "pos", "lemma"})

    def symbols(self, pairs: df.PairBatch, words: WordFilter) -> df.Symbols:
        function_words = english_stop_words()

        def content(token: str, lemma: str, role: str) -> str | None:
            if not role or is_punctuation(token) or (words.listed and words(token) is None):
                return None
            if role != "content":
                return role
            return None if folded(lemma or token) in function_words else words(lemma or token)

        roles = pairs.symbols("pos").map(lambda tag: _PLACEHOLDERS.get(tag, "content" if word_class(tag) else ""))
        return df.Symbols.combine(content, pairs.symbols("token"), pairs.symbols("lemma"), roles)
