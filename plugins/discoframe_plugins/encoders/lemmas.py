"""Lemmas."""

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
    tokens = pairs.symbols("token", marked)
    ids, vocabulary, wanted = tokens.ids, list(tokens.vocabulary), ~_is(tokens, _LEFT_OUT)
    for name in layers:
        layer = pairs.symbols(name, marked)
        ids = np.where(wanted & ~_is(layer, ""), layer.ids + len(vocabulary), ids)
        vocabulary += layer.vocabulary
    return df.Symbols(ids, tokens.offsets, vocabulary).compacted().map(lambda s: None if s == _LEFT_OUT else s)


@frozen
class _Marked:
    """A word filter that marks what it would remove, so that the layers stay in step."""

    words: WordFilter

    def __call__(self, symbol: str) -> str:
        return symbol and (self.words(symbol) or _LEFT_OUT)


def _is(symbols: df.Symbols, symbol: str) -> NDArray[np.bool_]:
    return np.equal(symbols.ids, symbols.vocabulary.index(symbol) if symbol in symbols.vocabulary else -1)
