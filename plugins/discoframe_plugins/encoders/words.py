"""Words."""

from attrs import frozen

import discoframe as df
from discoframe_plugins.encoders.lexical import LexicalEncoder, WordFilter


@frozen(kw_only=True)
class WordEncoder(LexicalEncoder):
    """Tokens in lower case, with typographic quotes made plain."""

    def symbols(self, pairs: df.PairBatch, words: WordFilter) -> df.Symbols:
        return pairs.symbols("token", words)
