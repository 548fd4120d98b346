"""Which span depends on the other."""

from attrs import frozen

import discoframe as df

_ROLES = {"1>2": (("dependent",), ("head",)), "1<2": (("head",), ("dependent",))}
_UNSTATED = (("undirected",), ("undirected",))


@frozen(kw_only=True)
class DirectionEncoder(df.Encoder):
    """One symbol for a span: `head` or `dependent`, from DISRPT's `dir`; `undirected` if the pair has none.

    The direction is part of a corpus's annotation. Raw text has none, so a model that leans on it
    suits such corpora only.
    """

    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        return df.Symbols.from_pairs(_ROLES.get(direction, _UNSTATED) for direction in pairs.column("direction"))
