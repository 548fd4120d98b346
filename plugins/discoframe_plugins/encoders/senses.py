"""Sense-tagged lemmas."""

from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.encoders.lemmas import overlaid
from discoframe_plugins.encoders.lexical import LexicalEncoder, WordFilter


@frozen(kw_only=True)
class SenseEncoder(LexicalEncoder):
    """Each word's sense, as in `broker#n#1`, or its lemma if it has none."""

    requires: ClassVar = frozenset({"token", "lemma", "sense"})

    punctuation: bool = df.option(False, "Keep punctuation marks, which Sporleder (2008) leaves out here.")

    def symbols(self, pairs: df.PairBatch, words: WordFilter) -> df.Symbols:
        return overlaid(pairs, words, "lemma", "sense")
