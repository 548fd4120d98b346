"""What the layout of running text means for spans."""

import re
from collections.abc import Iterable
from itertools import pairwise

import discoframe as df
from discoframe_plugins.miners.edges import is_complete, trimmed
from discoframe_plugins.miners.wording import Wording

_END_OF_LINE = re.compile(r"[^\S\r\n\u2029]*[\r\n\u2029]")
_SAME_PARAGRAPH = re.compile(r"[^\S\r\n\u2029]*+(?:(?:\r\r?\n|[\r\n])(?:>|[^\S\r\n\u2029])*+)?")
_BULLET = re.compile(r"[-*+•◦▪‣–.)][ \t\xa0]+$")
_LONGEST_HEADING = 100


def span_in(sentence: df.Sentence, ranges: Iterable[df.Range]) -> df.Span | None:
    """The span at ranges of the sentence's own text, trimmed, and without markup. None if it is empty."""
    wording = Wording(sentence.text, sentence.start)
    kept = [(start, end) for each in ranges for start, end in [trimmed(wording.plain, *each)] if start < end]
    return wording.span(kept, sentence) if kept else None


def with_items(document: df.Document, span: df.Span | None, sentences: Iterable[df.Sentence]) -> df.Span | None:
    """What stands before the colon of the first sentence, if anything, with the list items that complete it."""
    for before, sentence in pairwise(sentences):
        bullet = _BULLET.search(document.text, max(before.end, sentence.start - 8), sentence.start)
        if not (bullet and (item := span_in(sentence, [(0, len(sentence.text))]))):
            break
        span = (
            df.Span(f"{span.text} {item.text}", span.ranges + item.ranges, (*span.sentences, sentence))
            if span
            else item
        )
    return span


def is_heading(document: df.Document, sentence: df.Sentence) -> bool:
    """A short line with no final stop, such as a title or a greeting. A line of chat is told by its speaker's name."""
    if len(sentence.text) > _LONGEST_HEADING or is_complete(sentence.text):
        return False
    before = document.text[max(sentence.start - 3, 0) : sentence.start].rstrip(" \t")
    if before.endswith((":", ">", "]", "-", "*", "•")) or sentence.text[:1].islower():
        return False
    return bool(_END_OF_LINE.match(document.text, sentence.end))


def in_one_paragraph(document: df.Document, start: int, end: int) -> bool:
    """Whether the gap between two sentences holds no blank line, bullet or speaker's name."""
    return bool(_SAME_PARAGRAPH.fullmatch(document.text, start, end))
