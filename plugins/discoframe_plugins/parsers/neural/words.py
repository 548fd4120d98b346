"""A document as the network reads it: words in a plain spelling, cut into windows of whole sentences."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.annotators.basic.markup import PAD, is_plain, rejoined, unmarked

WINDOW = 160
"""The most words that the network reads at once. No relation is longer."""
_LONGEST_SENTENCE = 100
_CONTEXT = 35

JOINED, SPACED, NEW_SENTENCE, NEW_LINE = range(4)
"""What stands before a word."""

_LETTER = r"[^\W_\u3040-\u30ff\u3400-\u9fff]"
_INSIDE_WORD = r"[\u00ad\u200b-\u200d\u2060\u0300-\u036f]+"
_WORD = re.compile(
    rf"""[A-Za-z]+(?=[ ,.])
    | \d+(?:[.,:]\d+)+ | {_LETTER}+?(?=n['’]t\b) | n['’]t\b | ['’](?:s|re|ve|ll|d|m)\b
    | {_LETTER}+(?:(?:{_INSIDE_WORD}){_LETTER}*)*{PAD}* | \S""",
    re.VERBOSE,
)
_UNSEEN = re.compile(rf"[\u00ad\u200b-\u200d\u2060¹²³⁰⁴-⁹{PAD}]")
_PLAIN_QUOTES = str.maketrans("‘’“”", "''\"\"")
_CLOSING = frozenset([*".,;:!?)]%", "n't", "'s", "'re", "'ve", "'ll", "'d", "'m"])
_LINE_END = re.compile(r"[\n\r\u2028\u2029]")


@frozen(eq=False)
class Words:
    forms: Sequence[str]
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    gaps: NDArray[np.int64]
    """For each word: `JOINED`, `SPACED`, `NEW_SENTENCE` or `NEW_LINE`."""

    def __len__(self) -> int:
        return len(self.forms)

    def __getitem__(self, part: slice) -> "Words":
        return Words(self.forms[part], self.starts[part], self.ends[part], self.gaps[part])

    def inside(self, ranges: Sequence[df.Range]) -> list[int]:
        """The positions of the words that the ranges touch."""
        return [
            position
            for start, end in ranges
            for position in range(self.ends.searchsorted(start, "right"), self.starts.searchsorted(end))
        ]


def split_words(document: df.Document) -> Words:
    """Tokenised text and natural text give the same words, and so do the many ways to type a quote or an accent.

    Markup, footnote marks and broken words are read as the miners read them.
    """
    text = document.text if is_plain(document.text) else rejoined(unmarked(document.text))
    forms: list[str] = []
    edges: list[int] = []
    openings, breaks, previous_end = [], [], 0
    for start, end in document.bounds:
        first = len(forms)
        for match in _WORD.finditer(text, start, end):
            if form := _plain(match[0]):
                forms.append(form)
                edges += match.span()
        if len(forms) > first:
            if text[start:end].isupper():
                forms[first:] = map(str.lower, forms[first:])
            openings.append(first)
            breaks.append(NEW_LINE if not first or _LINE_END.search(text, previous_end, start) else NEW_SENTENCE)
            previous_end = end
    starts, ends = edges[::2], edges[1::2]
    gaps = [JOINED if start == end else SPACED for start, end in zip(starts, [-1, *ends], strict=False)]
    for first, gap in zip(openings, breaks, strict=True):
        gaps[first] = gap
    return Words(forms, np.array(starts, np.int64), np.array(ends, np.int64), np.array(gaps, np.int64))


@lru_cache(2**16)
def _plain(word: str) -> str:
    """Empty for what is no word, such as an emoji."""
    if len(word) == 1 and (word in "*_" or unicodedata.category(word) in ("So", "Sk", "Mn", "Cf", "Cc", "Cs")):
        return ""
    return unicodedata.normalize("NFKC", _UNSEEN.sub("", word)).translate(_PLAIN_QUOTES)


def spelled(words: Words) -> list[str]:
    """Each word with the space that usually stands before it, whatever the text had there."""
    spelling, previous = [], "("
    for form, gap in zip(words.forms, words.gaps.tolist(), strict=True):
        joined = form in _CLOSING or previous in "([$" or (gap == JOINED and previous not in _CLOSING)
        spelling.append(form if joined or (gap == JOINED and form == '"') else " " + form)
        previous = form
    return spelling


def _cuts(words: Words) -> list[int]:
    """Where a window may start or end: between sentences, and inside one that is too long."""
    edges = [*np.flatnonzero(words.gaps >= NEW_SENTENCE).tolist(), len(words)]
    cuts = []
    for start, end in pairwise(edges):
        pieces = 1 if end - start <= _LONGEST_SENTENCE else -((start - end) // (_LONGEST_SENTENCE // 2))
        cuts += [start + (end - start) * piece // pieces for piece in range(pieces)]
    return [*cuts, len(words)]


def training_windows(words: Words, random: np.random.Generator) -> Iterator[slice]:
    """Windows that do not overlap, and that end elsewhere in each pass."""
    start, size = 0, WINDOW if len(words) <= WINDOW else random.integers(WINDOW // 3, WINDOW)
    for cut, following in pairwise(_cuts(words)):
        if following - start > size and cut > start:
            yield slice(start, cut)
            start, size = cut, WINDOW
    if len(words):
        yield slice(start, len(words))


def reading_windows(words: Words) -> Iterator[tuple[slice, int]]:
    """Windows that overlap, each with the number of its first words that the window before has dealt with."""
    cuts, first = [0, len(words)] if 0 < len(words) <= WINDOW else _cuts(words), 0
    while first < len(cuts) - 1:
        context = max(first - 1, 0)
        while context and cuts[first] - cuts[context - 1] <= _CONTEXT:
            context -= 1
        start, last = max(cuts[context], cuts[first + 1] - WINDOW), first + 1
        while last + 1 < len(cuts) and cuts[last + 1] - start <= WINDOW:
            last += 1
        yield slice(start, cuts[last]), cuts[first] - start
        first = last
