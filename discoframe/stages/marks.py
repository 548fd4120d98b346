"""Units and connectives in terms of a file's own tokens, which a parser may split otherwise."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise

from discoframe.data.document import Document
from discoframe.data.relation import Relation
from discoframe.data.sentence import Range


def cue_ranges(relations: Sequence[Relation]) -> list[Range]:
    """Each piece of each explicit relation's connective."""
    return sorted({piece for each in relations if each.type == "explicit" for piece in each.ranges.cue})


def on_tokens(document: Document) -> Document:
    """A token that lies in no unit, such as a bullet, opens the next one. Connectives never share a token."""
    if not (tokens := document.token_ranges):
        return document
    starts, ends = ([token[side] for token in tokens] for side in (0, 1))
    units, connectives = document.units, document.connectives
    if units:
        later = {bisect_right(ends, min(before[1], unit[0])) for before, unit in pairwise(units)}
        units = tuple([(starts[first], ends[end - 1]) for first, end in pairwise(sorted({0, *later, len(tokens)}))])
    if connectives:
        kept: list[Range] = []
        for start, end in connectives:
            first, last = bisect_right(ends, start), bisect_left(starts, end) - 1
            if first <= last and not (kept and starts[first] < kept[-1][1]):
                kept.append((starts[first], ends[last]))
        connectives = tuple(kept)
    return document.replace(units=units, connectives=connectives)
