"""The grammar around a possible connective."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.english.connectives import Connective, lexicon
from discoframe_plugins.english.outline import NEGATIONS, Outline, outline, placed

_NOUN_PHRASE = re.compile(r"[-djn]*n|d[-dj]*")
_NO_VERB = 'pndjritcwush,;()".-'
_NO_BREAK = 'VBGNpndjritu"-'
_HELPERS = frozenset({"is", "are", "am", "was", "were", "has", "have", "had", "can", "could", "will", "would", "'ve"})
_START = itemgetter(0)
_WINDOW = 14
_KEPT = 20_000


@frozen(kw_only=True)
class CueContextEncoder(df.Encoder):
    """What tells a connective from other uses of its words, and one of its senses from another.

    A symbol joins the cue, or its kind, with a fact such as the next tag, so use it with `linear:ngram=1,edges=0`.
    """

    requires: ClassVar = frozenset({"pos"})
    sees_cue: ClassVar = True

    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        return df.Symbols.from_pairs(_described(pairs))


def _described(pairs: df.PairBatch) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
    known = lexicon().by_text
    for cue, (ranges, context) in zip(pairs.column("cue"), placed(pairs), strict=True):
        first, final = ranges.cue[-1] if ranges.cue else (-1, -1)
        holding = [each for each in context if each.start <= first < each.end]
        if not (cue and holding and (shape := outline(sentence := holding[0])).words):
            yield [f"{cue}"], []
            continue
        tokens = sentence.layer("token")
        start = bisect_left(tokens, first - sentence.start, key=_START)
        end = bisect_left(tokens, final - sentence.start, start, key=_START)
        start = min(start, len(tokens) - 1)  # A corpus's cue may start inside the last token.
        fronted = ranges.left and first < ranges.left[0][0]
        place = "fronted" if fronted else "within" if sentence is context[0] else "across"
        connective = known.get(cue) or Connective(cue, [], "correlative", cue, False)
        yield _symbols(connective, shape, start, end, place, sentence.text[first - sentence.start].isupper())


def _symbols(
    connective: Connective, shape: Outline, start: int, end: int, place: str, capital: bool
) -> tuple[list[str], list[str]]:
    """Those that mostly show whether the cue is a connective, and those that mostly show its sense."""
    words, tags, letters = shape
    size, cue, kind = len(words), connective.text, connective.kind[:3] + "?" * connective.doubtful
    word_before = words[start - 1] if start else "^"
    word_after, tag_after = (words[end], tags[end]) if end < size else ("$", "$")
    before, after = f"^{letters[:start]}"[-_WINDOW:], f"{letters[end : end + _WINDOW]}$"
    left, right, comma = _phrases(before), _phrases(after), before[-1] == ","

    # The stretches next to the cue, as far as a comma or another link.
    stretch = before.rstrip(",") or ","
    opening = len(stretch.rstrip(_NO_BREAK))
    behind, opener = _verb_form(stretch[opening:]), stretch[opening - 1]
    stretch = after.lstrip(",u")
    onward = _verb_form(stretch[: len(stretch) - len(stretch.lstrip(_NO_BREAK + "c"))])

    finite, earlier = letters.rfind("V", 0, start), len(letters[:start].rstrip(_NO_VERB)) - 1
    later = size - len(letters[end:].lstrip(_NO_VERB))
    tense, helper = (tags[finite], words[finite]) if finite >= 0 else ("none", "")
    next_verb, next_word = (tags[later], words[later]) if later < size else ("none", "")
    way = _way(letters[end:later])
    state = f"{'V' if finite >= 0 else 'v' if earlier >= 0 else '-'}{letters[later : later + 1]}"
    gap = min(start - earlier - 1, 8).bit_length() if earlier >= 0 else "-"
    first, word = max(start - 4, 0), words[start]
    plain = NEGATIONS.isdisjoint(words[max(start - 12, 0) : start])

    return [
        *_at_edges(cue, kind, before[-1], after[0], place, capital),
        *_ahead(cue, kind, tag_after, right[:3], onward),
        f"<word {word_before}",
        f">word {word_after}",
        f">>{right[:2]} {place}",
        f"{cue} <word {word_before}",
        f"{cue} >word {word_after}",
        f"{cue} <<{left[-2:]}",
        f"{cue} twice {word in words[first:start]} {word in words[end : end + 4]}",
        f"{kind} <<<{left[-3:]}",
        f"{kind} <>{left[-1:]} {right[:2]}",
        f"{kind} way {way} {state}",
        f"{kind} verbs {tags[earlier] if earlier >= 0 else 'none'} {next_verb} {way[:2]}",
        f"{kind} tense {tense} {next_verb} {bool(way)}",
        f"{kind} sides {behind} {onward} {comma}",
        f"{kind} gap {gap} {right[:1]} {onward}",
        f"{kind} under {opener} {behind} {right[:1]}",
    ], [
        *_usual(cue, kind, connective.senses, place, comma),
        f"{cue} plain {plain} {NEGATIONS.isdisjoint(words[end : end + 8])}",
        f"{cue} tense {tense} {next_verb}",
        f"{cue} <verb {helper if helper in _HELPERS else ''}",
        f"{cue} >verb {next_word if next_word in _HELPERS else next_verb}",
    ]


@lru_cache(_KEPT)
def _at_edges(cue: str, kind: str, before: str, after: str, place: str, capital: bool) -> list[str]:
    return [
        f"{name} {fact}" for name in (cue, kind) for fact in (f"<{before}", f"<>{before}{after}", f"{place} {capital}")
    ]


@lru_cache(_KEPT)
def _ahead(cue: str, kind: str, tag: str, phrases: str, onward: str) -> list[str]:
    facts = f">{tag}", f">>{phrases[:2]}", f">>>{phrases}"
    return [f"{cue} onward {onward}", *[f"{name} {fact}" for name in (cue, kind) for fact in facts]]


@lru_cache(_KEPT)
def _usual(cue: str, kind: str, senses: str, place: str, comma: bool) -> list[str]:
    return [
        cue,
        kind,
        f"{senses} {kind} {place}",
        f"{cue} in {place} {comma}",
        *[f"usually {s}" for s in senses.split()],
    ]


@lru_cache(_KEPT)
def _way(letters: str) -> str:
    """What lies between the cue and the next verb, in short."""
    way = _phrases(letters)
    return way if len(way) < 4 else f"{way[0]}+{''.join(sorted(set(way) & set(',;cswh')))}"


def _phrases(letters: str) -> str:
    """A letter for each noun phrase, and none for adverbs, interjections or quotes."""
    return _NOUN_PHRASE.sub("n", letters.replace("r", "").replace('"', "").replace("u,", "").replace("u", ""))


def _verb_form(letters: str) -> str:
    for letter in "VBGN":
        if letter in letters:
            return letter
    return "-"
