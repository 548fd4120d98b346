"""Leaving out what is not English."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import pycld2

from discoframe_plugins.parsers.neural.words import NEW_SENTENCE, Words

_ENGLISH = {"en", "sco"}
"""The detector often takes a little English for Scots."""
_FEWEST_WORDS = 5
"""A shorter sentence is taken to be in the main language of its document."""


def only_english(words: Words) -> Words:
    """Without the sentences in other languages."""
    languages = _languages(words.forms)
    if all(languages):
        return words
    if not any(languages):
        return words[:0]
    edges = [*np.flatnonzero(words.gaps >= NEW_SENTENCE).tolist(), len(words)]
    at = [
        position
        for start, end in pairwise(edges)
        if (_languages(words.forms[start:end]) if end - start > _FEWEST_WORDS else languages)[0]
        for position in range(start, end)
    ]
    return Words([words.forms[position] for position in at], words.starts[at], words.ends[at], words.gaps[at])


def _languages(forms: Sequence[str]) -> list[bool]:
    """For each language found, the commonest first, whether it is English. Too few letters count as English."""
    text = " ".join(filter(str.isalpha, forms))
    found = pycld2.detect(text, isPlainText=True, bestEffort=True, hintLanguage="en")[2]
    return [code in _ENGLISH for _, code, _, _ in found if code != "un"] or [True]
