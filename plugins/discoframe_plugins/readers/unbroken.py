"""Sentences for tokens that come with no sentence breaks."""

import re
from collections.abc import Sequence
from itertools import pairwise

LONGEST = 250
"""The most tokens in a sentence. Speech, which may have no full stops at all, is cut into equal pieces."""

_STOP = re.compile(r"\.|[.!?]*[!?][.!?]*|[。！？؟।۔]+")
_CLOSING = frozenset(")]）”’»」』")


def sentence_ends(tokens: Sequence[str]) -> list[int]:
    """The position after each sentence. Whoever made the tokens has left abbreviations their stops."""
    ends, stopped, quoted = [0], False, False
    for at, token in enumerate(tokens):
        is_stop = bool(_STOP.fullmatch(token))
        if stopped and not (is_stop or token in _CLOSING or (quoted and token == '"')):
            ends.append(at)
            stopped = False
        stopped, quoted = stopped or is_stop, quoted != (token == '"')
    cuts = []
    for start, end in pairwise([*ends, len(tokens)]):
        pieces = -((start - end) // LONGEST)
        cuts += [start + (end - start) * piece // pieces for piece in range(1, pieces + 1)]
    return cuts
