"""A span: character ranges into a document's untouched text."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Protocol, Self

from msgspec import Struct, structs

from discoframe.data.sentence import Range, Sentence, Token


class SplitText(Protocol):
    """What a span needs of its `Document`."""

    @property
    def text(self) -> str: ...

    @property
    def bounds(self) -> Sequence[Range]: ...

    def sentence(self, index: int) -> Sentence: ...


class Span(Struct, frozen=True, gc=False):
    """One side of a pair. `text` is the pieces at `ranges`, joined by one space.

    `sentences` are the whole sentences that the span lies in. A span can only be narrowed, so its
    offsets stay exact and its sentences can be parsed at any time.
    """

    text: str
    ranges: tuple[Range, ...]
    sentences: tuple[Sentence, ...]

    @classmethod
    def of(cls, document: SplitText, ranges: Iterable[Range]) -> Self:
        """The span at ordered `ranges` of a document that has its `sentence` layer."""
        ranges = tuple(ranges)
        touched = {
            index: None
            for start, end in ranges
            for index in range(
                bisect_right(document.bounds, start, key=itemgetter(1)),
                bisect_left(document.bounds, end, key=itemgetter(0)),
            )
        }
        text = " ".join([document.text[start:end] for start, end in ranges])
        return cls(text, ranges, tuple(map(document.sentence, touched)))

    def __str__(self) -> str:
        return self.text

    def pieces(self) -> Iterator[tuple[int, str]]:
        """Each range's start in the document, and its text."""
        at = 0
        for start, end in self.ranges:
            yield start, self.text[at : at + end - start]
            at += end - start + 1

    def narrow(self, keep: Iterable[Range]) -> Self:
        """The parts of this span that lie inside `keep`, less white space at their edges."""
        wanted = _merged(keep)
        ranges, texts = [], []
        for origin, piece in self.pieces():
            for start, end in wanted:
                start = max(start, origin)
                part = piece[start - origin : max(end - origin, 0)]
                if text := part.strip():
                    start += len(part) - len(part.lstrip())
                    ranges.append((start, start + len(text)))
                    texts.append(text)
        return type(self)(" ".join(texts), tuple(ranges), covering(self.sentences, ranges))

    def without(self, cut: Iterable[Range]) -> Self:
        """This span less the characters at `cut`."""
        edges = [0, *(edge for gap in _merged(cut) for edge in gap), self.ranges[-1][1] if self.ranges else 0]
        return self.narrow(zip(edges[::2], edges[1::2], strict=True))

    def keep_tokens(self, wanted: Callable[[Token], bool]) -> Self:
        """This span narrowed to the tokens that pass. Neighbours that both pass share a range."""
        runs: list[Range] = []
        open_run = False
        for token in self.tokens:
            if kept := wanted(token):
                runs.append((runs.pop()[0] if open_run else token.start, token.end))
            open_run = kept
        return self.narrow(runs)

    @property
    def tokens(self) -> list[Token]:
        """The tokens inside the span. One that a range cuts through is clipped to it."""
        tokens = [token for sentence in self.sentences for token in sentence.tokens]
        ends = [token.end for token in tokens]
        inside = []
        for start, end in self.ranges:
            for index in range(bisect_right(ends, start), len(tokens)):
                token = tokens[index]
                if token.start >= end:
                    break
                if token.start < start or token.end > end:
                    first, last = max(token.start, start), min(token.end, end)
                    text = token.text[first - token.start : last - token.start]
                    token = structs.replace(token, text=text, start=first, end=last)
                inside.append(token)
        return inside

    def values(self, layer: str) -> list[str | None]:
        """Each of `tokens`' value in a layer of scope `token`."""
        values = [value for s in self.sentences for value in s.layer(layer) or [None] * len(s.layer("token") or ())]
        ends = [s.start + end for s in self.sentences for _, end in s.layer("token") or ()]
        return [values[bisect_right(ends, token.start)] for token in self.tokens]

    @property
    def topic(self) -> int:
        """The number of the topic segment in which the span starts; -1 for an empty span."""
        number: int = self.sentences[0].layer("topic") if self.sentences else -1
        return number


def covering(sentences: Sequence[Sentence], ranges: Sequence[Range]) -> tuple[Sentence, ...]:
    """The sentences that any of the ranges touches."""
    return tuple([s for s in sentences if any(start < s.end and s.start < end for start, end in ranges)])


def _merged(ranges: Iterable[Range]) -> list[Range]:
    merged: list[Range] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        elif start < end:
            merged.append((start, end))
    return merged
