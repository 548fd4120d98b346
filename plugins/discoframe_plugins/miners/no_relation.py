"""Pairs that no relation is likely to join (Marcu and Echihabi 2002)."""

from collections.abc import Iterator
from functools import cached_property
from random import Random

from attrs import frozen

import discoframe as df
from discoframe_plugins.miners.cues.finder import fold
from discoframe_plugins.miners.cues.pack import Pack
from discoframe_plugins.miners.cues.uses import MOST_CUES, Use, find_use
from discoframe_plugins.miners.edges import is_complete, trimmed
from discoframe_plugins.miners.wording import Wording

_TRIES = 24


@frozen(kw_only=True)
class SentenceSampler(df.Miner):
    """Draws whole sentences. One with a cue or a semicolon, which cued spans lack, would give the label away."""

    every: int = df.option(30, "Draw one pair for every so many sentences.", minimum=1)
    per_document: int = df.option(50, "The most pairs from one document.", minimum=1)
    patterns: tuple[str, ...] = df.option(
        ("cause-contrast",), "Pass over sentences that these pattern packs fit.", names="pattern_pack"
    )

    @cached_property
    def _pack(self) -> Pack:
        return Pack(self.patterns)

    @property
    def version(self) -> str:
        return self._pack.version

    @property
    def annotators(self) -> tuple[str, ...]:
        return self._pack.annotators

    def check(self) -> None:
        self._pack  # noqa: B018 (compiling the patterns finds any mistake in them)

    def quota(self, document: df.Document) -> int:
        return min(self.per_document, -(-len(document.bounds) // self.every))

    def span(self, document: df.Document, index: int) -> df.Span | None:
        """The sentence as a span, if it will do."""
        offset, last = document.bounds[index]
        text = document.text[offset:last]
        if ";" in text or not is_complete(text):
            return None
        wording = Wording(text, offset)
        text, pack = wording.plain, self._pack
        start, end = trimmed(text, 0, len(text))
        if start == end:
            return None
        folded = fold(text)
        for number, hit in enumerate(pack.finder.find(text, folded)):
            if (
                hit[0] == start
                or number == MOST_CUES
                or isinstance(find_use(pack.patterns[hit[2]], text, folded, (0, len(text)), hit), Use)
            ):
                return None
        return wording.span([(start, end)], document.sentence(index))


@frozen(kw_only=True)
class NoRelationMiner(SentenceSampler):
    """Two sentences of one document with at least `gap` between them. No sentence is used twice."""

    gap: int = df.option(3, "The fewest sentences between the two.", minimum=0)

    def mine(self, document: df.Document, seed: int) -> Iterator[df.Pair]:
        size, draw, quota = len(document.bounds), Random(seed).random, self.quota(document)
        tried: set[int] = set()
        waiting: dict[int, df.Span] = {}
        pairs: dict[int, df.Pair] = {}
        for _ in range(quota * _TRIES if size > self.gap + 1 else 0):
            if (index := int(draw() * size)) in tried:
                continue
            tried.add(index)
            if (span := self.span(document, index)) is None:
                continue
            for partner in waiting:
                if abs(partner - index) > self.gap:
                    break
            else:
                waiting[index] = span
                continue
            if partner < index:
                pairs[partner] = df.Pair(waiting.pop(partner), span, document.id, df.NO_RELATION)
            else:
                pairs[index] = df.Pair(span, waiting.pop(partner), document.id, df.NO_RELATION)
            if len(pairs) == quota:
                break
        yield from [pairs[first] for first in sorted(pairs)]
