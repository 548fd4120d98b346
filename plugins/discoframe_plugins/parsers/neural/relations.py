"""From a document's candidates to the relations that are shown."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

import discoframe as df
from discoframe_plugins.annotators.basic.markup import is_plain, unmarked
from discoframe_plugins.parsers.neural.candidates import Candidate, Run
from discoframe_plugins.parsers.neural.inventory import CONNECTIVE, UNCUED, WORDING, Inventory
from discoframe_plugins.parsers.neural.words import NEW_SENTENCE, Words

SURE_CUE = 0.4
"""From this score, a cued relation rules out an implicit one between the same spans."""

_STOPS = frozenset([*".,;:!?-–—", "..."])
_PARTNERS = {"(": ")", ")": "(", "[": "]", "]": "[", '"': '"'}
_NEARBY = 4
"""A candidate is compared with so many on either side."""


def distinct(candidates: Sequence[Candidate]) -> Iterator[Candidate]:
    """Of candidates that claim the same cue or say the same thing, the best. They come in the order of the text."""
    extents = [sorted([(c.host[0][0], c.host[-1][1]), (c.other[0][0], c.other[-1][1])]) for c in candidates]
    for index, (candidate, ours) in enumerate(zip(candidates, extents, strict=True)):
        for at in range(max(index - _NEARBY, 0), min(index + _NEARBY + 1, len(candidates))):
            theirs = extents[at]
            meet = at != index and theirs[0][0] < ours[1][1] and ours[0][0] < theirs[1][1]
            if meet and _gives_way(candidate, ours, candidates[at], theirs, first=index < at):
                break
        else:
            yield candidate


def _gives_way(candidate: Candidate, ours: list[Run], rival: Candidate, theirs: list[Run], first: bool) -> bool:
    if candidate.group == UNCUED and rival.group != UNCUED:
        return rival.score >= min(SURE_CUE, candidate.score) and _restates(ours, theirs, rival)
    if rival.score < candidate.score or (first and rival.score == candidate.score):
        return False
    same_cue = not set(candidate.cue).isdisjoint(rival.cue)
    return same_cue or (candidate.group == rival.group != CONNECTIVE and _alike(ours, theirs))


def _shared(one: Run, two: Run) -> int:
    return min(one[1], two[1]) - max(one[0], two[0])


def _alike(ours: list[Run], theirs: list[Run]) -> bool:
    return _overlap(ours[1], theirs[1]) >= 0.7 and _overlap(ours[0], theirs[0]) >= 0.7


def _overlap(one: Run, two: Run) -> float:
    return 2 * _shared(one, two) / (one[1] - one[0] + two[1] - two[0])


def _restates(uncued: list[Run], cued: list[Run], rival: Candidate) -> bool:
    """An implicit relation takes in the words of a wording, so its spans may be much the longer."""
    if rival.group == WORDING:
        return all(2 * _shared(a, b) > min(a[1] - a[0], b[1] - b[0]) for a, b in zip(uncued, cued, strict=True))
    return _alike(uncued, cued)


class Writer:
    """Puts one document's candidates in terms of its text."""

    def __init__(self, document: df.Document, words: Words, inventory: Inventory) -> None:
        self._document, self._forms, self._inventory = document, words.forms, inventory
        self._starts, self._ends = words.starts.tolist(), words.ends.tolist()
        self._sentence_starts = [start for start, _ in document.bounds]
        text = document.text
        hidden = text if is_plain(text) else unmarked(text)
        self._layout = []
        """The words after markup, a bullet, a speaker's name or the like, which stay out of spans."""
        for word, place in enumerate(map(slice, self._ends, self._starts[1:]), 1):
            if (gap := text[place]).strip():
                starts_a_line = "\n" in gap or "\r" in gap or words.gaps[word] >= NEW_SENTENCE
                if starts_a_line or gap != hidden[place]:
                    self._layout.append(word)

    def type(self, candidate: Candidate) -> str:
        if candidate.group != WORDING:
            return "implicit" if candidate.group == UNCUED else "explicit"
        types = self._inventory.types
        return "phrasal" if "phrasal" in types and (candidate.phrasal or "altlex" not in types) else "altlex"

    def relation(self, candidate: Candidate) -> df.Relation | None:
        """None if a span is only punctuation."""
        left, right = self.ranges(candidate.other), self.ranges(candidate.host)
        if not (left and right):
            return None
        label, roles = self._inventory.senses[candidate.sense]
        if swapped := right < left:
            left, right, roles = right, left, roles and (roles[1], roles[0])
        cue = self._cue(candidate.cue)
        document = self._document
        edges = [edge for start, end in left + right + cue for edge in (start, end - 1)]
        first, last = (bisect_right(self._sentence_starts, edge) for edge in (min(edges), max(edges)))
        return df.Relation(
            self._text(left),
            self._text(right),
            document.id,
            label,
            type=self.type(candidate),
            cue=self._spelled(candidate.cue) or None,
            roles=roles,
            direction="1>2" if swapped else "1<2",
            ranges=df.Ranges(left, right, cue),
            context=tuple([df.Sentence(a, b, document.text[a:b]) for a, b in document.bounds[first - 1 : last]]),
            score=candidate.score,
        )

    def ranges(self, runs: Sequence[Run]) -> tuple[df.Range, ...]:
        """Without the punctuation at their edges."""
        ranges = []
        for first, end in runs:
            cuts = self._layout[bisect_right(self._layout, first) : bisect_left(self._layout, end)]
            for start, stop in zip([first, *cuts], [*cuts, end], strict=True):
                while start < stop and self._is_loose(stop - 1, start, stop):
                    stop -= 1
                while start < stop and self._is_loose(start, start, stop):
                    start += 1
                if start < stop:
                    ranges.append((self._starts[start], self._ends[stop - 1]))
        return tuple(ranges)

    def _is_loose(self, word: int, start: int, stop: int) -> bool:
        form = self._forms[word]
        if form in _PARTNERS:
            inside = self._forms[start:stop]
            return inside.count(form) % 2 == 1 if form == '"' else inside.count(form) > inside.count(_PARTNERS[form])
        return form in _STOPS

    def _cue(self, words: list[int]) -> tuple[df.Range, ...]:
        ranges: list[df.Range] = []
        for word in words:
            start = ranges.pop()[0] if word - 1 in words else self._starts[word]
            ranges.append((start, self._ends[word]))
        return tuple(ranges)

    def _spelled(self, words: list[int]) -> str:
        """A cue in its plain spelling, so that a word which a hyphen breaks is whole."""
        spaces = ["" if word - 1 in words and self._ends[word - 1] == self._starts[word] else " " for word in words]
        return "".join([space + self._forms[word] for space, word in zip(spaces, words, strict=True)]).strip().lower()

    def _text(self, ranges: Sequence[df.Range]) -> str:
        return " ".join([self._document.text[start:end] for start, end in ranges])
