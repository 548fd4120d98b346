"""A tree's units as one text, with its sentences."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise

import discoframe as df
from discoframe_plugins.annotators.basic.sentences import sentence_bounds
from discoframe_plugins.readers.rst.tree import Tree

_WORD = re.compile(r"\w|\Z")


class Layout:
    """The text is the units joined by one space. A sentence is a run of whole units."""

    def __init__(self, tree: Tree) -> None:
        units = [" ".join(unit.split()) for unit in tree.units]
        self.text = " ".join(units)
        self._starts = [0, *accumulate(len(unit) + 1 for unit in units)]
        ids = self._guessed_sentences(tree.units) if tree.sentences is None else tree.sentences
        self._sentence_of: list[int] = []
        self._sentences: list[df.Sentence] = []
        for number, (_, run) in enumerate(groupby(ids)):
            start = self._starts[len(self._sentence_of)]
            self._sentence_of += [number for _ in run]
            end = self._starts[len(self._sentence_of)] - 1
            self._sentences.append(df.Sentence(start, end, self.text[start:end]))

    def ranges(self, units: Sequence[int]) -> tuple[df.Range, ...]:
        """A range for each run of neighbouring units."""
        ranges: list[df.Range] = []
        for unit in units:
            start, end = self._starts[unit], self._starts[unit + 1] - 1
            ranges.append((ranges.pop()[0] if ranges and ranges[-1][1] + 1 == start else start, end))
        return tuple(ranges)

    def at(self, ranges: Sequence[df.Range]) -> str:
        return " ".join([self.text[start:end] for start, end in ranges])

    def context(self, units: Sequence[int]) -> tuple[df.Sentence, ...]:
        return tuple([self._sentences[number] for number in sorted({self._sentence_of[unit] for unit in units})])

    def are_local(self, left: Sequence[int], right: Sequence[int]) -> bool:
        """Whether each side lies in one sentence, and those are the same or adjacent."""
        first, left_end, second, right_end = (self._sentence_of[u] for u in (left[0], left[-1], right[0], right[-1]))
        return first == left_end and second == right_end and second - first <= 1

    def _guessed_sentences(self, units: Sequence[str]) -> list[int]:
        """A unit opens a sentence if a paragraph ends before it, or its first word is a sentence's first word."""
        openings = [start for start, _ in sentence_bounds(self.text)]
        opens = [False] * len(units)
        for number, (before, _) in enumerate(pairwise(units), 1):
            # Quotes and brackets between two sentences may have gone to either, so compare where words begin.
            word = self._word_from(self._starts[number])
            nearest = bisect_left(openings, word + 1) - 1
            paragraph = before.rstrip(" ").endswith("\n\n")
            opens[number] = paragraph or (nearest >= 0 and self._word_from(openings[nearest]) == word)
        return list(accumulate(map(int, opens)))

    def _word_from(self, offset: int) -> int:
        return next(_WORD.finditer(self.text, offset)).start()
