"""Stems."""

from collections.abc import Callable
from functools import lru_cache
from threading import get_ident

import Stemmer
from attrs import frozen

import discoframe as df
from discoframe_plugins.encoders.lexical import LexicalEncoder, WordFilter


@frozen(kw_only=True)
class StemEncoder(LexicalEncoder):
    """Porter's (1980) stems, as both papers use, or those of any other Snowball stemmer."""

    stemmer: str = df.option("porter", "A Snowball algorithm, such as `porter`, `english` or `german`.")

    def __attrs_post_init__(self) -> None:
        if self.stemmer not in Stemmer.algorithms():
            raise ValueError(f'there is no stemmer "{self.stemmer}". {df.suggest(self.stemmer, Stemmer.algorithms())}')

    def symbols(self, pairs: df.PairBatch, words: WordFilter) -> df.Symbols:
        return pairs.symbols("token", _Stems(words, self.stemmer))


@frozen
class _Stems:
    words: WordFilter
    algorithm: str

    def __call__(self, token: str) -> str | None:
        word = self.words(token)
        # Porter's own program leaves words of one or two letters alone: "as" must not become "a".
        return _stemmer(self.algorithm, get_ident())(word) if word and len(word) > 2 else word


@lru_cache(64)
def _stemmer(algorithm: str, thread: int) -> Callable[[str], str]:
    """A stemmer must not be shared among threads, and its own cache is of no use on distinct words."""
    stem: Callable[[str], str] = Stemmer.Stemmer(algorithm, 0).stemWord
    return stem
