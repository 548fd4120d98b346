"""Finding cue phrases in a text: as whole words, across any white space, longest first."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ahocorasick_rs import BytesAhoCorasick, MatchKind

from discoframe_plugins.miners.cues.notation import normal, regex

Hit = tuple[int, int, str]
"""A cue's start and end, and its normal form."""

_FOLD = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_SPACE = 32
_COMMON = frozenset({b"this", b"that", b"with", b"from", b"have", b"they"})
_SLACK = 40
"""How much further than its own letters a phrase may stretch, through runs of white space."""


def fold(text: str) -> bytes:
    """A byte for each character, and one more: ASCII letters in lower case, digits, and spaces for the rest."""
    return text.encode("ascii", "replace").translate(_FOLD) + b" "


class _Anchor(NamedTuple):
    """The phrases that one word leads to."""

    searcher: re.Pattern[str]
    reach: int
    """How far before the word a phrase may start."""
    earlier: tuple[bytes, ...]
    """What stands just before the word in those that do."""

    @classmethod
    def of(cls, word: bytes, phrases: list[str]) -> "_Anchor":
        starts = [folded[: folded.rfind(word)] for folded in map(fold, phrases)]
        earlier = {start.rstrip().rpartition(b" ")[2] for start in starts if start}
        return cls(_searcher(phrases), max(map(len, starts)), tuple(earlier))


class CueFinder:
    """An automaton finds one word of each phrase in the folded text; a regular expression confirms the phrase."""

    def __init__(self, phrases: Iterable[str]) -> None:
        groups: dict[bytes, list[str]] = defaultdict(list)
        for phrase in phrases:
            # The last word of some length is, as a rule, the rarest.
            words = reversed(fold(phrase).split())
            anchor = max(words, key=lambda word: (word not in _COMMON, min(len(word), 4)), default=b"")
            groups[anchor].append(phrase)
        self._phrases = {phrase: phrase for group in groups.values() for phrase in group}
        # Phrases in other scripts fold to nothing, and are searched for directly.
        self._unanchored = _searcher(groups.pop(b"")) if b"" in groups else None
        self._automaton = BytesAhoCorasick([word + b" " for word in groups], MatchKind.LeftmostLongest)
        self._confirm = [_Anchor.of(word, group) for word, group in groups.items()]

    def find(self, text: str, folded: bytes) -> list[Hit]:
        matches = list(self._unanchored.finditer(text)) if self._unanchored else []
        for index, at, _ in self._automaton.find_matches_as_indexes(folded):
            if folded[at - 1] != _SPACE:
                continue
            searcher, reach, earlier = self._confirm[index]
            if not reach or not folded[max(at - _SLACK, 0) : at].rstrip().endswith(earlier):
                match = searcher.match(text, at)
            else:
                # The wide window is searched only when white space has stretched the phrase.
                slack = _SLACK if b"  " in folded[max(at - reach - 1, 0) : at] else 0
                nearby = searcher.finditer(text, max(at - reach - slack, 0), at + 2 * _SLACK)
                match = next((found for found in nearby if found.start() <= at < found.end()), None)
            if match:
                matches.append(match)
        hits: list[Hit] = []
        if len(matches) > 1:
            matches.sort(key=re.Match.end, reverse=True)
            matches.sort(key=re.Match.start)
        for match in matches:
            if not hits or match.start() >= hits[-1][1]:
                written = match[0].lower()
                if cue := self._phrases.get(written) or self._phrases.get(re.sub(" ?' ?", "'", normal(written))):
                    hits.append((match.start(), match.end(), cue))
        return hits


def _searcher(phrases: list[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w/@#])(?<!\w-){regex(phrases)}", re.IGNORECASE)
