"""Stems."""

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
        # A stemmer must not be shared among threads, and its cache is of no use on distinct words.
        stem = Stemmer.Stemmer(self.stemmer, 0).stemWord

        def stemmed(token: str) -> str | None:
            word = words(token)
            # Porter's own program leaves words of one or two letters alone: "as" must not become "a".
            return stem(word) if word and len(word) > 2 else word

        return pairs.symbols("token").map(stemmed)
