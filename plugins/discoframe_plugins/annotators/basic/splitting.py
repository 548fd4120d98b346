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


class _Bounds(list[df.Range]):
    """The ranges of a text's sentences. They keep the text with its markup hidden, since miners read that too."""

    def __init__(self, text: str) -> None:
        self.text, self.unmarked = text, unmarked(text)

    def __reduce__(self) -> tuple[type, tuple[list[df.Range]]]:
        """They are stored, and sent between processes, as a plain list."""
        return list, (list(self),)


def unmarked_text(document: df.Document) -> str:
    """The document's text with its markup hidden, which is already known if its sentences were found here."""
    bounds = document.bounds
    return bounds.unmarked if isinstance(bounds, _Bounds) and bounds.text is document.text else unmarked(document.text)


def english_sentences(text: str) -> list[df.Range]:
    bounds = _Bounds(text)
    for start, end in blocks(text):
        bounds += sentence_bounds(bounds.unmarked[start:end], start)
    return _with_marks(bounds, bounds.unmarked)


def sentences_by(splitter: Splitter, text: str) -> list[df.Range]:
    """The splitter sees each paragraph as one line, so that hard-wrapped text is split as any other."""
    bounds = _Bounds(text)
    paragraphs = [found for block in blocks(text) for found in _PARAGRAPH.finditer(bounds.unmarked, *block)]
    lines = [_SPACE.sub(" ", paragraph[0]) for paragraph in paragraphs]
    bounds += [
        (paragraph.start() + start, paragraph.start() + end)
        for paragraph, line, ranges in zip(paragraphs, lines, splitter(lines) if lines else (), strict=True)
        for start, end in _stripped(line, ranges)
    ]
    return _with_marks(bounds, bounds.unmarked)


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
