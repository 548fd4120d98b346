"""Where the spans stand in their sentences."""

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class PlacementEncoder(df.Encoder):
    """Two symbols for a span: how it lies to the other span, and how much of its sentences it fills.

    The first also holds the pair's `dir`. This suits corpora whose spans were marked by hand. In mined pairs
    it shows where the cue stood, and so gives the label away.
    """

    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        return df.Symbols.from_pairs(map(_symbols, pairs.records()))


def _symbols(record: df.Record) -> tuple[list[str], list[str]]:
    ranges, context = record.placed()
    place = " ".join(filter(None, [lie(ranges, context), record.direction]))
    return [place, extent(ranges.left, context)], [place, extent(ranges.right, context)]


def lie(ranges: df.Ranges, context: tuple[df.Sentence, ...]) -> str:
    if len(context) != 1 or not ranges.left or not ranges.right:
        return "two sentences"
    gap = ranges.right[0][0] - ranges.left[-1][1]
    return "nested" if gap < 0 else "adjacent" if gap <= 1 else "apart"


def extent(ranges: tuple[df.Range, ...], context: tuple[df.Sentence, ...]) -> str:
    opens = any(sentence.start == start for start, _ in ranges[:1] for sentence in context)
    closes = any(sentence.end == end for _, end in ranges[-1:] for sentence in context)
    return ("middle", "opening", "closing", "whole")[opens + 2 * closes] + (" in pieces" if len(ranges) > 1 else "")
