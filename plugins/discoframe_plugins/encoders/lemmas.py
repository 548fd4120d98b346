"""Lemmas."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.encoders.lexical import LexicalEncoder, WordFilter

_LEFT_OUT = "LEFT OUT"
"""No folded word can equal it."""


@frozen(kw_only=True)
class LemmaEncoder(LexicalEncoder):
    """Lemmas in lower case. A token that has none stands for itself."""

    requires: ClassVar = frozenset({"token", "lemma"})

    def symbols(self, pairs: df.PairBatch, words: WordFilter) -> df.Symbols:
        return overlaid(pairs, words, "lemma")


def overlaid(pairs: df.PairBatch, words: WordFilter, *layers: str) -> df.Symbols:
    """Each token's value in the last of the layers that has one, unless `words` leaves out the token or that value."""
    marked = _Marked(words)
    tokens = tokens_beside(pairs, layers[0], marked)
    ids, vocabulary, wanted = tokens.ids, list(tokens.vocabulary), ~_is(tokens, _LEFT_OUT)
    for name in layers:
        layer = pairs.symbols(name, marked)
        ids = np.where(wanted & ~_is(layer, ""), layer.ids + len(vocabulary), ids)
        vocabulary += layer.vocabulary
    return df.Symbols(ids, tokens.offsets, vocabulary).compacted().map(lambda s: None if s == _LEFT_OUT else s)


def tokens_beside(pairs: df.PairBatch, layer: str, rewrite: Callable[[str], str] = str) -> df.Symbols:
    """The tokens that a layer's symbols belong to."""
    tokens = pairs.symbols("token", rewrite)
    if np.array_equal(tokens.offsets, pairs.symbols(layer, rewrite).offsets):
        return tokens
    # A span that cuts through a word may split otherwise alone than in its sentence.
    spans = ([token.text for token in span.tokens] for pair in pairs for span in (pair.left, pair.right))
    return df.Symbols.from_spans(spans).map(rewrite)


@frozen
class _Marked:
    """A word filter that marks what it would remove, so that the layers stay in step."""

    words: WordFilter

    def __call__(self, symbol: str) -> str:
        return symbol and (self.words(symbol) or _LEFT_OUT)


def _is(symbols: df.Symbols, symbol: str) -> NDArray[np.bool_]:
    return np.equal(symbols.ids, symbols.vocabulary.index(symbol) if symbol in symbols.vocabulary else -1)
