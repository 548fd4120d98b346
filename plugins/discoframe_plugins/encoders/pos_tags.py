"""Parts of speech."""

from typing import ClassVar

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class PosTagEncoder(df.Encoder):
    """Each token's tag, as the annotator or the corpus gives it. A token without one is the unknown symbol."""

    requires: ClassVar = frozenset({"pos"})

    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        return pairs.symbols("pos").map(lambda tag: tag or df.UNKNOWN)
