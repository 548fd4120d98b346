"""A pair as one text with a gap, where a masked language model would put the missing connective."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from attrs import frozen

import discoframe as df
from discoframe_plugins.huggingface.sequences import Sequencer, Tokens, shortened
from discoframe_plugins.huggingface.template import parts_of

_FIRST_WORD = re.compile(r"\w+")


class Gapped(NamedTuple):
    tokens: Tokens
    left: int
    gap: int
    right: int
    end: int
    """The positions where the left span, the gap and the right span start, and where the right span ends."""


@frozen(eq=False)
class GapWriter:
    sequencer: Sequencer
    mask: int
    template: str
    length: int
    """The most tokens. The spans come first, and the text around them gets the room that is left."""

    def cue_ids(self, cues: Sequence[str]) -> list[list[int]]:
        """The tokens of each cue as it would stand in the gap."""
        _, to_gap, space, *_ = parts_of(self.template)
        return self.sequencer.ids([space + (cue.capitalize() if to_gap.endswith(".") else cue) for cue in cues])

    def __call__(self, texts: df.Texts, masks: int = 1) -> list[Gapped]:
        """`masks` is the width of the gap in tokens."""
        opening, to_gap, _, from_gap, space, closing = parts_of(self.template)
        first, last = self.sequencer.edges()
        fixed = self.sequencer.ids([opening, to_gap, from_gap, closing])
        room = max(self.length - len(first) - len(last) - masks - sum(map(len, fixed)), 2)
        usual = lru_cache(None)(self._usual_case)
        before, after = (list(each) or [""] * len(texts) for each in (texts.before, texts.after))
        columns = (
            before,
            [" " * bool(earlier) + left for earlier, left in zip(before, texts.left, strict=True)],
            [space + _FIRST_WORD.sub(lambda word: usual(word[0]), right, 1) for right in texts.right],
            [" " * bool(later) + later for later in after],
        )
        gapped = []
        for earlier, *spans, later in zip(*map(self.sequencer.ids, columns), strict=True):
            left, right = shortened(spans, room)
            spare = room - len(left) - len(right)
            later = later[: max(spare // 2, spare - len(earlier))]
            earlier = earlier[max(len(earlier) - spare + len(later), 0) :]
            runs = [first + earlier + fixed[0], left + fixed[1], [self.mask] * masks + fixed[2], right]
            ids = np.array([token for run in (*runs, fixed[3], later, last) for token in run], np.int32)
            gapped.append(Gapped(Tokens(ids, np.zeros(len(ids), np.int8)), *np.cumsum(list(map(len, runs))).tolist()))
        return gapped

    def _usual_case(self, word: str) -> str:
        """Inside a sentence "The" loses its capital and "London" keeps it. A tokenizer lists common pieces first."""
        spellings = [word, word[0].lower() + word[1:]]
        ids = self.sequencer.ids([" " + each for each in spellings])
        return spellings[(len(ids[1]), ids[1]) <= (len(ids[0]), ids[0])]
