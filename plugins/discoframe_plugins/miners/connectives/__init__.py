"""Every word that may be a connective, with the two spans that it would join."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import ClassVar, NamedTuple

from attrs import frozen

import discoframe as df
from discoframe_plugins.english.connectives import Connective, lexicon
from discoframe_plugins.english.outline import Outline, outline
from discoframe_plugins.miners.connectives.arguments import find_arguments, without_links
from discoframe_plugins.miners.layout import is_heading, span_in, with_items

_MOST_CUES = 48
"""Each pair holds a copy of its sentence, so one sentence may give only so many."""
_LOOKS_BACK = 3
_MOST_ITEMS = 8
_VERB_FORM = re.compile(r"[rt]{0,2}[GB]")
_CLAUSE = re.compile(r"(?:p|[-djn]{1,5})r*V|[si]")
_ING = re.compile(r"(?<=...)(?<!th)ing$")
_ABSOLUTE = re.compile(r"[-dnjpri]{1,10}[GN]")
_VERBLESS = re.compile(r"[dnj][^VBGN,.;]*+(?:[.;]|$)")
_IN_A_PHRASE = re.compile(r"[nj]c(?:[^VBGNt]*+$|[jn]++[.,;i)][^VBG]*+$)")
_NO_VERB_FORM = df.Drop("a preposition before no verb form")
_NO_CLAUSE = df.Drop("joins words, and no clauses")
_OTHER_USE = df.Drop("the words around it show another use")
_NO_SPAN = df.Drop("has nothing on one side")


class _Cue(NamedTuple):
    connective: Connective
    start: int
    end: int
    opener: tuple[int, Connective] | None
    """The first half of a correlative, and its position."""


@frozen(kw_only=True)
class ConnectiveMiner(df.Miner):
    """Unlabelled English candidates, for a model to judge: most uses of `and`, `as` or `for` join no clauses.

    The spans are clauses of one sentence, or a clause and the sentence before. `direction` is `1>2` where the
    connective belongs to the left span, as in `Because it froze, we left`.
    """

    requires: ClassVar = frozenset({"pos"})

    def mine(self, document: df.Document, seed: int) -> Iterator[df.Pair | df.Drop]:
        sentences = document.sentences
        for number, sentence in enumerate(sentences):
            if len(sentence.text) > df.limits.SENTENCE_CHARACTERS:
                yield df.Drop("the sentence is too long")
                continue
            shape, cues = outline(sentence), []
            for start, connective in lexicon().find(shape.words):
                if reason := _reason_to_drop(shape, start, connective):
                    yield reason
                else:
                    cues.append((start, connective))
            for cue in islice(_paired(shape, cues), _MOST_CUES) if cues else ():
                yield _pair(document, sentences, number, shape, cue) or _NO_SPAN


def _reason_to_drop(shape: Outline, start: int, connective: Connective) -> df.Drop | None:
    letters, end = shape.letters, start + len(connective.words)
    if connective.kind == "preposition":
        if _VERB_FORM.match(letters, end) or _ING.search("".join(shape.words[end : end + 1])):
            return None
        if connective.text in ("with", "without", "despite") and _ABSOLUTE.match(letters, end):
            return None
        if connective.text == "for" and letters[start - 1 : start] in ",;" and _CLAUSE.match(letters, end):
            return None
        return None if connective.text in ("rather than", "in order") else _NO_VERB_FORM
    if connective.kind == "conjunction" and connective.doubtful and start and _IN_A_PHRASE.match(letters, start - 1):
        return _NO_CLAUSE
    if connective.text == "still" and letters[:start].strip('"')[-1:] not in ",;c":
        return _OTHER_USE  # Inside a clause it nearly always speaks of time.
    if connective.kind == "subordinator" and connective.doubtful and _VERBLESS.match(letters, end):
        return _NO_CLAUSE
    if connective.kind == "phrase" or (
        start and shape.words[start - 1] in lexicon().not_after.get(connective.text, ())
    ):
        return _OTHER_USE
    return None


def _paired(shape: Outline, found: list[tuple[int, Connective]]) -> list[_Cue]:
    """The halves of a correlative, such as `if` and `then`, make one cue."""
    cues: list[_Cue] = []
    for start, connective in found:
        opener = None
        for first in lexicon().openers.get(connective.text, ()):
            earliest = next((cue.end for cue in reversed(cues) if cue.opener), 0)
            for at in range(max(earliest, start - 40), start - 2) if first.words[0] in shape.words else ():
                if shape.words[at : at + len(first.words)] == first.words:
                    opener = at, first
        if opener and opener[1].text == "if":
            if shape.letters[start - 1] in "cVi" or ";" in shape.letters[opener[0] : start]:
                opener = None
            else:
                cues = [cue for cue in cues if cue.start != opener[0]]
        cues.append(_Cue(connective, start, start + len(connective.words), opener))
    return cues


def _pair(
    document: df.Document, sentences: Sequence[df.Sentence], number: int, shape: Outline, cue: _Cue
) -> df.Pair | None:
    sentence, marks, text = sentences[number], [(cue.start, cue.end)], cue.connective.text
    first, second = find_arguments(shape, cue.start, cue.end, "conjunction" if cue.opener else cue.connective.kind)
    if cue.opener:
        at, opener = cue.opener
        marks, text = [(at, at + len(opener.words)), *marks], f"{opener.text} {text}"
        if opener.text == "if":
            first, second = second, [(at + 1, cue.start)]
        else:
            first = [(min(first[0][0], at) if first else at, at), (marks[0][1], cue.start)]
    one = _span(sentence, shape, first) if first else _sentence_before(document, sentences, number)
    other = _span(sentence, shape, second)
    if sentence.text.endswith(":") and second[-1][1] >= len(shape.words) - 1:
        other = with_items(document, other, sentences[number : number + 1 + _MOST_ITEMS])
    if not one or not other:
        return None
    tokens = sentence.layer("token")
    ranges = tuple([(sentence.start + tokens[start][0], sentence.start + tokens[end - 1][1]) for start, end in marks])
    left, right, direction = (one, other, "1<2") if one.ranges < other.ranges else (other, one, "1>2")
    return df.Pair(left, right, document.id, None, "explicit", text, direction=direction, cue_ranges=ranges)


def _span(sentence: df.Sentence, shape: Outline, parts: list[df.Range]) -> df.Span | None:
    tokens = sentence.layer("token")
    ranges = []
    for first, last in parts:
        start, end = without_links(shape, first, last)
        if start < end:
            ranges.append((tokens[start][0], tokens[end - 1][1]))
    return span_in(sentence, ranges)


def _sentence_before(document: df.Document, sentences: Sequence[df.Sentence], number: int) -> df.Span | None:
    """It may be in the paragraph or turn before, but a heading is passed over."""
    for earlier in range(number - 1, max(number - 1 - _LOOKS_BACK, -1), -1):
        sentence = sentences[earlier]
        if len(sentence.text) <= df.limits.SENTENCE_CHARACTERS and not is_heading(document, sentence):
            return span_in(sentence, [(0, len(sentence.text))])
    return None
