"""Plain text."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import ClassVar, Literal

from attrs import frozen

import discoframe as df

PART_CHARACTERS = 2_000_000

_BREAKS = [re.compile(rf"(?s:.*){end}") for end in (r"\n[ \t\r]*\n", r"""[.!?]["'”’)]*[ \t\r]*\n""", r"\Z")]
"""Where a part may end, from the best down: at a blank line, at a line that ends a sentence, or at any line."""


@frozen(kw_only=True)
class TextReader(df.Reader):
    """A blank line ends a paragraph. A single line break is only white space, so text may be hard-wrapped.

    A file of any size can be mined: a long one is taken in parts, and offsets still count from its start.
    """

    self_contained: ClassVar = True

    lines: Literal["text", "sentences", "documents"] = df.option(
        "text", "What a line is: a part of running text, a sentence, or a whole document."
    )

    def read(self, source: df.Source) -> Iterator[df.Document]:
        if self.lines == "text":
            yield df.Document(source.id, source.text())
        elif self.lines == "sentences":
            yield df.Document.from_sentences(source.id, list(_sentences(source)))
        else:
            yield from (df.Document(f"{source.id}:{source.line}", line) for line in source.lines() if line.strip())

    def read_parts(self, source: df.Source) -> Iterator[df.Document]:
        return {"text": _text_parts, "sentences": _sentence_parts, "documents": self.read}[self.lines](source)


def _sentences(source: df.Source) -> Iterator[str]:
    return filter(None, map(str.strip, source.lines()))


def _text_parts(source: df.Source) -> Iterator[df.Document]:
    start, text = 0, ""
    for block in source.blocks():
        if len(text) >= PART_CHARACTERS:
            end = next(found.end() for each in _BREAKS if (found := each.match(text, len(text) // 2)))
            yield df.Document(source.id, text[:end], start=start)
            start, text = start + end, text[end:]
        text += block
    yield df.Document(source.id, text, start=start)


def _sentence_parts(source: df.Source) -> Iterator[df.Document]:
    start, sentences = 0, _sentences(source)
    while (some := list(islice(sentences, PART_CHARACTERS // 100))) or not start:
        part = df.Document.from_sentences(source.id, some)
        yield df.Document(part.id, part.text, part.layers, start)
        start += len(part.text) + 1
