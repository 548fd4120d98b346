"""Span edges. Every miner trims them alike, so that no label can be told from its punctuation."""

import discoframe as df

EDGE = (
    " \t\r\n\f\v\xa0\u2009\u200a\u202f\u2028\u2029\u3000\ufeff\u200b\u2060"
    ".,;:!?…\"'`“”‘’„«»()[]{}<>-–—―*_•|/\\。，、；：！？"
)


def trimmed(text: str, start: int, end: int) -> df.Range:
    """The range without white space and punctuation at its edges. It is empty if nothing else is there."""
    rest = text[start:end].lstrip(EDGE)
    start = max(end - len(rest), start)
    if rest[:1].isdigit() and start and text[start - 1] in "-." and not text[start - 2 : start - 1].strip():
        return start - 1, start + len(rest.rstrip(EDGE))  # a sign or a decimal point
    return start, start + len(rest.rstrip(EDGE))


def is_complete(sentence: str) -> bool:
    """Whether it ends as a sentence does, and a heading does not."""
    return sentence.rstrip(" \"'”’»)][0123456789」』）").endswith((".", "!", "?", "…", "。", "！", "？"))
