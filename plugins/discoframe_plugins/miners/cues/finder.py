"""Finding cue phrases in a text: as whole words, across any white space, longest first."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ahocorasick_rs import BytesAhoCorasick, Implementation

from discoframe_plugins.miners.cues.notation import normal, regex

Hit = tuple[int, int, str]
"""A cue's start and end, and its normal form."""

_FOLD = bytes(ord(chr(code).lower()) if code < 128 and chr(code).isalnum() else 32 for code in range(256))
_SLACK = 40
"""How much further than its own letters a phrase may stretch, through runs of white space."""


def fold(text: str) -> bytes:
    """A byte for each character, and one more: ASCII letters in lower case, digits, and spaces for the rest."""
    return text.encode("ascii", "replace").translate(_FOLD) + b" "


class CueFinder:
    """An automaton finds each phrase's longest word in the folded text; a regular expression confirms the phrase."""

    def __init__(self, phrases: Iterable[str]) -> None:
        groups: dict[bytes, list[str]] = defaultdict(list)
        for phrase in phrases:
            groups[max(reversed(fold(phrase).split()), key=len, default=b"")].append(phrase)
        self._phrases = {phrase: phrase for group in groups.values() for phrase in group}
        # Phrases in other scripts fold to nothing, and are searched for directly.
        self._unanchored = _searcher(groups.pop(b"")) if b"" in groups else None
        self._automaton = BytesAhoCorasick([b" %b " % word for word in groups], implementation=Implementation.DFA)
        self._confirm = [
            (_searcher(group), max(fold(phrase).rfind(word) for phrase in group)) for word, group in groups.items()
        ]

    def find(self, text: str, folded: bytes) -> list[Hit]:
        matches = list(self._unanchored.finditer(text)) if self._unanchored else []
        for index, at, _ in self._automaton.find_matches_as_indexes(b" " + folded, overlapping=True):
            searcher, reach = self._confirm[index]
            if not reach:
                match = searcher.match(text, at)
            else:
                nearby = searcher.finditer(text, max(at - reach - _SLACK, 0), at + 2 * _SLACK)
                match = next((found for found in nearby if found.start() <= at < found.end()), None)
            if match:
                matches.append(match)
        hits: list[Hit] = []
        for start, negative_end in sorted([(match.start(), -match.end()) for match in matches]):
            if not hits or start >= hits[-1][1]:
                written = text[start:-negative_end].lower()
                if cue := self._phrases.get(written) or self._phrases.get(re.sub(" ?' ?", "'", normal(written))):
                    hits.append((start, -negative_end, cue))
        return hits


def _searcher(phrases: list[str]) -> re.Pattern[str]:
    return re.compile(rf"(?<![\w/@#])(?<!\w-){regex(phrases)}", re.IGNORECASE)
