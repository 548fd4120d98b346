"""A miner's pairs as relations."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from zlib import crc32

import discoframe as df


def mined_relations(miners: Iterable[df.Miner], document: df.Document) -> Iterator[df.Relation]:
    for miner in miners:
        for pair in miner.mine(document, crc32(document.id.encode(errors="replace"))):
            if isinstance(pair, df.Drop) or pair.label == df.NO_RELATION:
                continue
            if all(0 < len(span.text) <= df.limits.SPAN_CHARACTERS for span in (pair.left, pair.right)):
                type = "explicit" if pair.cue else "implicit"
                relation = df.Relation(pair.left.text, pair.right.text, None, pair.label, type, pair.cue, pair.roles)
                relation.ranges = df.Ranges(pair.left.ranges, pair.right.ranges, pair.cue_ranges)
                relation.direction, relation.context, relation.score = pair.direction, pair.context, 1.0
                yield relation


def same_place(found: Sequence[df.Relation]) -> Callable[[df.Relation], bool]:
    """A test of whether a mined pair stands where one of these does: at its cue, or across its two sentences."""
    cues = {start for each in found for start, _ in each.ranges.cue}
    joined = {(each.context[-2].start, each.context[-1].start) for each in found if len(each.context) > 1}
    inside = {each.anchor for each in found}

    def is_taken(mined: df.Relation) -> bool:
        if mined.ranges.cue:
            return any(start in cues for start, _ in mined.ranges.cue)
        starts = tuple([each.start for each in mined.context])
        return starts in joined if len(starts) > 1 else mined.anchor in inside

    return is_taken


def labelled_by_parser(parser: df.ParserModel, pairs: Sequence[df.Relation]) -> Iterator[df.Relation]:
    """Those pairs between whose spans the parser sees a relation, when it reads their sentences alone."""
    excerpts = [df.Document("", " ".join(each.text for each in pair.context)) for pair in pairs]
    for pair, parse in zip(pairs, parser.parse(excerpts, 0.0), strict=True):
        left, right = (_in_excerpt(pair, ranges) for ranges in (pair.ranges.left, pair.ranges.right))
        fitting = [e for e in parse.relations if _agree(left, e.ranges.left) and _agree(right, e.ranges.right)]
        if best := max(fitting, key=lambda each: each.score, default=None):
            pair.label, pair.roles, pair.score = best.label, best.roles, best.score
            yield pair


def _in_excerpt(pair: df.Relation, ranges: Sequence[df.Range]) -> set[int]:
    places, offset = set[int](), 0
    for sentence in pair.context:
        own = (range(max(start, sentence.start), min(end, sentence.end)) for start, end in ranges)
        places.update(place - sentence.start + offset for run in own for place in run)
        offset += len(sentence.text) + 1
    return places


def _agree(places: set[int], ranges: Sequence[df.Range]) -> bool:
    """Whether half of the shorter span, at least, lies in the other."""
    theirs = {place for start, end in ranges for place in range(start, end)}
    return 2 * len(places & theirs) >= min(len(places), len(theirs))
