"""Lemmas."""

from typing import ClassVar

import numpy as np
from attrs import frozen

import discoframe as df
from discoframe_plugins.encoders.lexical import LexicalEncoder, WordFilter


@frozen(kw_only=True)
class LemmaEncoder(LexicalEncoder):
    """Lemmas in lower case. A token that has none stands for itself."""

    requires: ClassVar = frozenset({"token", "lemma"})

    def symbols(self, pairs: df.PairBatch, words: WordFilter) -> df.Symbols:
        return overlaid(pairs, words, "lemma")


def overlaid(pairs: df.PairBatch, words: WordFilter, *layers: str) -> df.Symbols:
    """Each token's value in the last of the layers that has one, unless `words` leaves out the token or that value."""
    base = tokens_beside(pairs, layers[0])
    ids, vocabulary = base.ids, list(base.vocabulary)
    wanted = np.True_
    if words.listed:
        wanted = np.array([words(token) is not None for token in vocabulary], bool)[ids]
    for layer in map(pairs.symbols, layers):
        blank = layer.vocabulary.index("") if "" in layer.vocabulary else -1
        ids = np.where(wanted & (layer.ids != blank), layer.ids + len(vocabulary), ids)
        vocabulary += layer.vocabulary
    return df.Symbols(ids, base.offsets, vocabulary).compacted().map(words)


def tokens_beside(pairs: df.PairBatch, layer: str) -> df.Symbols:
    """The tokens that a layer's symbols belong to."""
    tokens = pairs.symbols("token")
    if np.array_equal(tokens.offsets, pairs.symbols(layer).offsets):
        return tokens
    # A span that cuts through a word may split otherwise alone than in its sentence.
    return df.Symbols.from_spans([token.text for token in span.tokens] for p in pairs for span in (p.left, p.right))
