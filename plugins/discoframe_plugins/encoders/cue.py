"""The cue itself."""

from typing import ClassVar

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class CueEncoder(df.Encoder):
    """One symbol on each side: the cue, or `NONE`. Encoders see the cue only if they ask to.

    A mined pair's label follows from its cue, so this is of use on labelled corpora only.
    """

    sees_cue: ClassVar = True

    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        cues = [cue.lower() if cue else "NONE" for cue in pairs.column("cue")]
        return df.Symbols.from_pairs(([cue], [cue]) for cue in cues)
