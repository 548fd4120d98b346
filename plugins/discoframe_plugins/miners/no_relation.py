"""Pairs that no relation is likely to join (Marcu and Echihabi 2002)."""

from collections.abc import Iterator
from functools import cached_property
from random import Random

from attrs import frozen

import discoframe as df
from discoframe_plugins.miners.cues.finder import fold
from discoframe_plugins.miners.cues.pack import Pack
from discoframe_plugins.miners.cues.uses import Use, find_use
from discoframe_plugins.miners.edges import is_complete, trimmed

_TRIES = 8


@frozen(kw_only=True)
class SentenceSampler:
    """Draws whole sentences that are no headings and hold no cue, since a cue would give the label away."""

    every: int = df.option(20, "Draw one pair for every so many sentences.", minimum=1)
    per_document: int = df.option(50, "The most pairs from one document.", minimum=1)
    patterns: tuple[str, ...] = df.option(
        ("cause-contrast",), "Pass over sentences that these pattern packs fit.", names="pattern_pack"
    )

    @cached_property
    def _pack(self) -> Pack:
        return Pack(self.patterns)

    def check(self) -> None:
        self._pack  # noqa: B018 (compiling the patterns finds any mistake in them)

    def quota(self, document: df.Document) -> int:
        return min(self.per_document, -(-len(document.bounds) // self.every))

    def span(self, document: df.Document, index: int) -> df.Span | None:
        """The sentence as a span, if it will do."""
        sentence = document.sentence(index)
        text, pack = sentence.text, self._pack
        start, end = trimmed(text, 0, len(text))
        if start == end or not is_complete(text):
            return None
        folded = fold(text)
        for hit in pack.finder.find(text, folded):
            if hit[0] == start or isinstance(find_use(pack.patterns[hit[2]], text, folded, (0, len(text)), hit), Use):
                return None
        return df.Span(text[start:end], ((sentence.start + start, sentence.start + end),), (sentence,))


@frozen(kw_only=True)
class NoRelationMiner(SentenceSampler):
    """Two sentences of one document with at least `gap` between them. No sentence is used twice."""

    gap: int = df.option(3, "The fewest sentences between the two.", minimum=0)

    def mine(self, document: df.Document, seed: int) -> Iterator[df.Pair]:
        size = len(document.bounds)
        room = size - self.gap - 1
        if room < 1:
            return
        draw, quota = Random(seed).random, self.quota(document)
        used: set[int] = set()
        pairs: dict[int, df.Pair] = {}
        for _ in range(quota * _TRIES):
            one, other = int(draw() * room), int(draw() * room)
            first, second = min(one, other), max(one, other) + self.gap + 1
            if first in used or second in used:
                continue
            if (left := self.span(document, first)) and (right := self.span(document, second)):
                used |= {first, second}
                pairs[first] = df.Pair(left, right, doc=document.id, label=df.NO_RELATION)
                if len(pairs) == quota:
                    break
        yield from (pairs[first] for first in sorted(pairs))
