"""How one sentence leads to the next."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import ClassVar, NamedTuple

from attrs import frozen

import discoframe as df
from discoframe_plugins.english.connectives import lexicon
from discoframe_plugins.english.outline import NEGATIONS, outline, placed
from discoframe_plugins.miners.adjacent import FARTHEST, PLACE

_CONTENT = frozenset({"NN", "NNS", "NNP", "NNPS", "JJ", "VB", "VBG", "VBN", "VBD"})
_LIGHT = frozenset({"is", "are", "was", "were", "'s", "'re", "has", "have", "had", "said", "says", "do", "does", "did"})
_POINTERS = frozenset({"this", "that"})


class _Facts(NamedTuple):
    words: Sequence[str] = ("",)
    """The first three."""
    letters: str = ""
    verb: str = ""
    subject: str = ""
    mark: str = ""
    length: int = 0
    number: bool = False
    negated: bool = False
    quoted: bool = False
    content: frozenset[str] = frozenset()
    signal: str = ""
    place: tuple[int, int] = (0, 1)


@frozen(kw_only=True)
class TransitionEncoder(df.Encoder):
    """The tense, subject, opening and length of the two sentences where the spans meet, and what they share.

    A symbol is a fact about one or both, so use it with `linear:ngram=1,edges=0`.
    """

    requires: ClassVar = frozenset({"pos"})

    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        return df.Symbols.from_pairs(_described(pairs))


def _described(pairs: df.PairBatch) -> Iterator[tuple[list[str], list[str]]]:
    last, right = None, _Facts()
    for ranges, context in placed(pairs):
        if len(context) < 2 or not ranges.right:
            yield [], []
            continue
        at = 1
        while at < len(context) - 1 and context[at].end <= ranges.right[0][0]:
            at += 1
        left = right if context[at - 1] is last else _facts(context[at - 1])
        last, right = context[at], _facts(context[at])
        yield _symbols(left, right), right.signal.split(",") if right.signal else []


def _facts(sentence: df.Sentence) -> _Facts:
    words, tags, letters = outline(sentence)
    if not words:
        return _Facts()
    at = letters.find("V")
    return _Facts(
        words[:3],
        letters[:4],
        "none" if at < 0 else words[at] if words[at] in _LIGHT or tags[at] == "MD" else tags[at],
        "none" if at < 1 else words[at - 1] if letters[at - 1] == "p" else tags[at - 1],
        words[-1] if letters[-1] in '."' else "",
        len(words).bit_length(),
        "CD" in tags,
        not NEGATIONS.isdisjoint(words),
        '"' in letters,
        frozenset(compress(words, map(_CONTENT.__contains__, tags))),
        _signal(words[:5]),
        sentence.layer(PLACE) if sentence.has(PLACE) else (0, 1),
    )


def _signal(opening: Sequence[str]) -> str:
    """What an opening such as `This caused` or `One reason` hints at, and whether it points back."""
    signals = lexicon().signals
    for word in opening:
        if word in signals:
            if opening[0] in ("for", "because") and not _POINTERS.isdisjoint(opening[1:3]):
                return "result,result back"  # "For this reason", "Because of that"
            points_back = opening[0] in _POINTERS or (word == opening[0] and not _POINTERS.isdisjoint(opening[1:2]))
            return f"{signals[word]},{signals[word]} back" if points_back else f"{word} alone"
    return ""


def _symbols(left: _Facts, right: _Facts) -> list[str]:
    before, after = left.place
    return [
        f"unbroken {before + after > FARTHEST}",
        f"place {min(before, 2)} {min(after, 2)}",
        f"left first {left.words[0]}",
        f"left verb {left.verb}",
        f"left subject {left.subject}",
        f"left length {left.length}",
        f"first {right.words[0]}",
        f"opening {right.letters[:2]}",
        f"verb {right.verb}",
        f"subject {right.subject}",
        f"length {right.length}",
        f"verbs {left.verb} {right.verb}",
        f"marks {left.mark} {right.mark}",
        f"numbers {left.number} {right.number}",
        f"negated {left.negated} {right.negated}",
        f"quoted {left.quoted} {right.quoted}",
        f"shared {min(len(left.content & right.content), 3)}",
        f"same {left.subject == right.subject} {left.verb == right.verb}",
        f"same words {_in_common(left.words, right.words)}",
        f"same grammar {_in_common(left.letters, right.letters)}",
    ]


def _in_common(one: Sequence[str], other: Sequence[str]) -> int:
    """How many items both start with."""
    return [*map(str.__eq__, one, other), False].index(False)
