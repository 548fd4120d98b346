"""A stand-in for part-of-speech tags that needs no tagger."""

from attrs import frozen

import discoframe as df
from discoframe_plugins.encoders.lexical import LexicalEncoder, WordFilter

_SHORT = 3
_ENDING = 2


@frozen(kw_only=True)
class EndingEncoder(LexicalEncoder):
    """Short words whole, longer ones by their last two letters, and numbers as `0`.

    `They had walked 12 miles` is `-ey had -ed 0 -es`. In languages that inflect at the end of a word,
    this keeps the grammar that stems throw away.
    """

    def symbols(self, pairs: df.PairBatch, words: WordFilter) -> df.Symbols:
        return pairs.symbols("token", _Endings(words))


@frozen
class _Endings:
    words: WordFilter

    def __call__(self, token: str) -> str | None:
        word = self.words(token)
        if word and word.isalpha():
            return word if len(word) <= _SHORT else f"-{word[-_ENDING:]}"
        return "0" if word and any(map(str.isdigit, word)) else word
