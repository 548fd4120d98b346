"""The sentences of a document: any splitter's, inside each block, and with markup out of its sight."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from operator import itemgetter

import discoframe as df
from discoframe_plugins.annotators.basic.blocks import blocks
from discoframe_plugins.annotators.basic.markup import EMOJI, MARK, unmarked
from discoframe_plugins.annotators.basic.sentences import sentence_bounds

Splitter = Callable[[list[str]], Iterable[Iterable[df.Range]]]
"""Gives the ranges of the sentences in each of some paragraphs. A range may have white space at its edges."""

_MARKS = re.compile(f"{MARK}{MARK}*")
_PARAGRAPH = re.compile(rf"\S(?:[^\n{EMOJI}]++|\n(?![^\S\n]*+\n))*+")
_SPACE = re.compile(r"[^\S ]")


def english_sentences(text: str) -> list[df.Range]:
    plain = unmarked(text)
    bounds: list[df.Range] = []
    for start, end in blocks(text):
        bounds += sentence_bounds(plain[start:end], start)
    return _with_marks(bounds, plain)


def sentences_by(splitter: Splitter, text: str) -> list[df.Range]:
    """The splitter sees each paragraph as one line, so that hard-wrapped text is split as any other."""
    plain = unmarked(text)
    paragraphs = [found for block in blocks(text) for found in _PARAGRAPH.finditer(plain, *block)]
    lines = [_SPACE.sub(" ", paragraph[0]) for paragraph in paragraphs]
    bounds = [
        (paragraph.start() + start, paragraph.start() + end)
        for paragraph, line, ranges in zip(paragraphs, lines, splitter(lines) if lines else (), strict=True)
        for start, end in _stripped(line, ranges)
    ]
    return _with_marks(bounds, plain)


def _stripped(text: str, ranges: Iterable[df.Range]) -> Iterator[df.Range]:
    for start, end in ranges:
        if sentence := text[start:end].lstrip():
            yield end - len(sentence), end - len(sentence) + len(sentence.rstrip())


def _with_marks(bounds: list[df.Range], plain: str) -> list[df.Range]:
    """Each sentence widened over the markup that touches it, such as its footnote mark."""
    for marks in _MARKS.finditer(plain.replace(EMOJI, MARK)) if MARK in plain or EMOJI in plain else ():
        start, end = marks.span()
        after = bisect_right(bounds, start, key=itemgetter(0))
        first, last = bounds[after - 1] if after else (-2, -2)
        if start != last and after < len(bounds) and bounds[after][0] == end:
            bounds[after] = start, bounds[after][1]
        elif start == last or (start == last + 1 and plain[last] == " "):
            bounds[after - 1] = first, end
    return bounds
