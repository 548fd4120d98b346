"""Span edges. Every miner trims them alike, so that no label can be told from its punctuation."""

import discoframe as df
from discoframe_plugins.annotators.basic.markup import EMOJI, is_plain, unmarked

_EDGE = frozenset(
    " \t\r\n\f\v\x1c\x1d\x1e\x1f\xa0\u2009\u200a\u202f\u2028\u2029\u3000\ufeff\u200b\u2060"
    ".,;:!?…\"'`“”‘’„«»()[]{}<>-–—―*_•|/\\。，、；：！？"
)
_OPENERS = {")": "(", "]": "[", "”": "“", '"': '"'}
_CLOSERS = {opener: closer for closer, opener in _OPENERS.items()}
_STOPS = tuple(".!?…。！？।॥۔؟։።")


def trimmed(text: str, start: int, end: int) -> df.Range:
    """The range without white space and punctuation at its edges. It is empty if nothing else is there.

    A bracket or a quote stays if its partner is inside.
    """
    first, last = start, end
    while start < end and text[start] in _EDGE:
        start += 1
    while start < end and text[end - 1] in _EDGE:
        end -= 1
    if start >= end:
        return start, start
    if end < last and (closer := text[end]) in _OPENERS and _unmatched(text[start:end], _OPENERS[closer], closer):
        end += 1
    if (before := text[start - 1]) == " ":  # most spans, for speed
        return start, end
    if start > first and before in _CLOSERS and _unmatched(text[start:end], _CLOSERS[before], before):
        return start - 1, end
    if before in "-." and start and text[start].isdigit() and not text[start - 2 : start - 1].strip():
        return start - 1, end  # a sign or a decimal point
    return start, end


def is_complete(sentence: str) -> bool:
    """Whether it ends as a sentence does, and a heading does not."""
    if sentence.endswith(_STOPS):
        return True
    plain = sentence if is_plain(sentence) else unmarked(sentence)
    return plain.rstrip(" \x1f\"'”’“‘«»)][0123456789*_」』）").endswith((*_STOPS, EMOJI))


def _unmatched(text: str, mark: str, partner: str) -> bool:
    return text.count(mark) % 2 == 1 if mark == partner else text.count(mark) > text.count(partner)
