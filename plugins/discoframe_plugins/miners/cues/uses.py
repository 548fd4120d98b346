"""Fitting patterns to one occurrence of a cue, to find its spans within its sentence."""

import re
from collections.abc import Sequence

from msgspec import Struct

import discoframe as df
from discoframe_plugins.miners.cues import english
from discoframe_plugins.miners.cues.finder import Hit
from discoframe_plugins.miners.cues.notation import Shape
from discoframe_plugins.miners.cues.pack import Pattern
from discoframe_plugins.miners.edges import trimmed

NO_PATTERN = df.Drop("the cue stands where no pattern has it")
OTHER_SENSE = df.Drop("the words around the cue show another use")
NO_CLAUSES = df.Drop("the cue joins no clauses")
NO_MAIN_CLAUSE = df.Drop("the main clause cannot be told")

_MEDIAL, _FRONTED, _LINKING = Shape.MEDIAL, Shape.FRONTED, Shape.LINKING
_EMBEDDED, _TRAILING = Shape.EMBEDDED, Shape.TRAILING
"""Python 3.11 is slow to look up the members of an enumeration."""

_LOOK_BACK = 80
_LONGEST = df.limits.SENTENCE_CHARACTERS
TOO_LONG = df.Drop(f"the sentence has over {_LONGEST:,} characters")
MOST_CUES = 20
"""Each cue costs a pass over its sentence, so this limit keeps the work linear."""
TOO_MANY = df.Drop(f"the sentence has over {MOST_CUES} cues")
_BREAK = re.compile("[();]")
_SET_OFF = tuple(",;:—–-(")


class Use(Struct, frozen=True, gc=False):
    """A cue that a pattern fits. `left` is None where it is the sentence before."""

    pattern: Pattern
    hit: Hit
    left: df.Range | None
    right: tuple[df.Range, ...]


def find_use(patterns: Sequence[Pattern], text: str, folded: bytes, sentence: df.Range, hit: Hit) -> Use | df.Drop:
    """The first pattern that fits, or the reason why the nearest miss did not."""
    cue_start, cue_end, _ = hit
    start, end = trimmed(text, *sentence) if sentence[1] - sentence[0] <= _LONGEST else (0, 0)
    if not end:
        return TOO_LONG
    backward = text[start if cue_start - start < _LOOK_BACK else cue_start - _LOOK_BACK : cue_start][::-1]
    verdict = NO_PATTERN
    for pattern in patterns:
        shape, regexes = pattern.shape, pattern.regexes
        if (shape is _LINKING and cue_start - start > _LOOK_BACK) or not (lead := regexes.lead.match(backward)):
            continue
        reach = lead.end()
        initial = cue_start - reach <= start
        if shape is _LINKING:
            fits = initial
        elif shape is _FRONTED:
            fits = initial or regexes.opens_after.match(backward, reach) is not None
        else:
            # A capital in mid-sentence follows a heading or opens a quotation.
            fits = not initial and not text[cue_start : cue_start + 2].istitle()
        if not fits or not (trail := regexes.trail.match(text, cue_end, sentence[1])):
            continue
        if (trail.end() >= end) != (shape is _TRAILING):
            continue
        if (
            not regexes.allowed_before.match(backward, reach)
            or not regexes.allowed_after.match(text, trail.end(), sentence[1])
            or (pattern.not_with and pattern.not_with.search(folded, start, cue_start))
        ):
            verdict = OTHER_SENSE
            continue
        before = (start, start) if initial else trimmed(text, sentence[0], cue_start - reach)
        use = _use(pattern, text, folded, hit, before, trimmed(text, trail.end(), sentence[1]))
        if isinstance(use, Use) or shape is _FRONTED:
            return use
        verdict = use
    return verdict


def _use(pattern: Pattern, text: str, folded: bytes, hit: Hit, before: df.Range, after: df.Range) -> Use | df.Drop:
    shape, clauses = pattern.shape, pattern.entry.clauses
    if shape is _TRAILING or (shape is _EMBEDDED and "”" in text[hit[1] : after[0]]):
        return Use(pattern, hit, None, (from_a_break(text, before),))
    after = _up_to_a_break(text, after)
    if shape is _EMBEDDED:
        if ";" in text[before[0] : hit[0]]:
            return NO_PATTERN
        splits_predicate = clauses == "none" or english.starts_with_verb(folded[after[0] : after[1]])
        return Use(pattern, hit, None, (before, after)) if splits_predicate else NO_CLAUSES
    if shape is _FRONTED:
        return _fronted(pattern, text, folded, hit, after)
    left = None
    if shape is _MEDIAL:
        left = from_a_break(text, before)
        if left[0] == left[1] or (clauses in ("left", "both") and not english.is_clause(folded[left[0] : left[1]])):
            return NO_CLAUSES
    start, end = after
    if start == end:
        return NO_CLAUSES
    comma = text.find(",", start, end)
    if clauses != "none" and pattern.entry.main == "left" and comma > 0 and english.resumes(folded[comma:end]):
        after = start, end = trimmed(text, start, comma)
    if clauses in ("right", "both"):
        set_off = left is None or text[left[1] : hit[0]].rstrip().endswith(_SET_OFF)
        first = folded[start : end if comma < 0 else comma]
        if not english.starts_clause(first, folded[start:end], set_off=set_off, name=text[start].isupper()):
            return NO_CLAUSES
    return Use(pattern, hit, left, (after,))


def _fronted(pattern: Pattern, text: str, folded: bytes, hit: Hit, rest: df.Range) -> Use | df.Drop:
    start, end = rest
    gaps = [
        gap.span()
        for gap in pattern.regexes.separator.finditer(text, start, end)
        if not text[gap.start() - 1 : gap.end() + 1].replace(",", "").isdigit()
        and text.count("(", start, gap.start()) <= text.count(")", start, gap.start())
    ]
    if not gaps:
        return NO_MAIN_CLAUSE
    clauses, chosen = pattern.entry.clauses, 1
    if clauses != "none":
        edges = [start, *(edge for gap in gaps for edge in gap), end]
        segments = [folded[first:last] for first, last in zip(edges[::2], edges[1::2], strict=True)]
        chosen = english.main_clause_start(segments, after_clause=clauses != "right") or 0
        if not chosen:
            return NO_MAIN_CLAUSE
    elif len(gaps) > 1 and pattern.language not in (None, "en"):
        # With no grammar of the language, only a word such as `dann` tells which comma ends the clause.
        worded = [i for i, (first, last) in enumerate(gaps, 1) if any(map(str.isalpha, text[first:last]))]
        if not worded:
            return NO_MAIN_CLAUSE
        chosen = worded[0]
    left, right = trimmed(text, start, gaps[chosen - 1][0]), trimmed(text, gaps[chosen - 1][1], end)
    if left[0] == left[1] or right[0] == right[1]:
        return NO_MAIN_CLAUSE
    if clauses != "none" and not english.is_main_clause(folded[right[0] : right[1]]):
        return NO_MAIN_CLAUSE
    return Use(pattern, hit, left, (right,))


def _up_to_a_break(text: str, span: df.Range) -> df.Range:
    """The span up to a semicolon, or to the end of the brackets that it starts in."""
    start, end = span
    piece = text[start:end]
    if ";" not in piece and ")" not in piece:
        return span
    depth = int(text[start - 1] == "(")
    for mark in _BREAK.finditer(piece):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if depth < 0 or (mark[0] == ";" and depth == 0):
            return trimmed(text, start, start + mark.start())
    return span


def from_a_break(text: str, span: df.Range) -> df.Range:
    """The span from its last semicolon, or from the start of the brackets that it ends in."""
    start, end = span
    piece = text[start:end]
    if ";" not in piece and "(" not in piece:
        return span
    depth = int(")" in text[end : end + 3].partition(" ")[0] or text[end : end + 2] == " )")
    for mark in _BREAK.finditer(piece[::-1]):
        depth += (mark[0] == ")") - (mark[0] == "(")
        if depth < 0 or (mark[0] == ";" and depth == 0):
            return trimmed(text, end - mark.start(), end)
    return span
