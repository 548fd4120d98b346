"""The cue miner (Marcu and Echihabi 2002; Blair-Goldensohn et al. 2007, section 4)."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from operator import itemgetter

from attrs import frozen

import discoframe as df
from discoframe_plugins.annotators.basic.splitting import unmarked_text
from discoframe_plugins.miners.cues.finder import Hit, fold
from discoframe_plugins.miners.cues.pack import Pack
from discoframe_plugins.miners.cues.uses import MOST_CUES, TOO_MANY, Use, find_use, from_a_break
from discoframe_plugins.miners.edges import is_complete, trimmed
from discoframe_plugins.miners.wording import Wording

Ranges = tuple[df.Range, ...]

_START = itemgetter(0)


@frozen(kw_only=True)
class CueMiner(df.Miner):
    """A span stops at a semicolon, and short of any other cue that the patterns fit."""

    patterns: tuple[str, ...] = df.option(
        ("cause-contrast",), "Pattern packs by name, or your own TOML files.", names="pattern_pack"
    )
    cues: tuple[str, ...] = df.option((), "Mine only these of the patterns' cues.")
    within_sentence: bool = df.option(False, "Mine only pairs that lie in one sentence.")

    @cached_property
    def _pack(self) -> Pack:
        return Pack(self.patterns, self.cues)

    @property
    def version(self) -> str:
        return self._pack.version

    @property
    def annotators(self) -> tuple[str, ...]:
        return self._pack.annotators

    def check(self) -> None:
        self._pack  # noqa: B018 (compiling the patterns finds any mistake in them)

    def mine(self, document: df.Document, seed: int) -> Iterator[df.Pair | df.Drop]:
        wording = Wording(document.text, hidden=unmarked_text(document))
        pack, text, bounds = self._pack, wording.plain, document.bounds
        folded = fold(text)
        uses: dict[int, list[Use]] = {}
        hits: dict[int, list[Hit]] = {}
        for hit in pack.finder.find(text, folded):
            index = bisect_right(bounds, hit[0], key=_START) - 1
            if index >= 0 and hit[1] <= bounds[index][1]:
                hits.setdefault(index, []).append(hit)
        for index, own in hits.items():
            for hit in own:
                use = (
                    TOO_MANY
                    if len(own) > MOST_CUES
                    else find_use(pack.patterns[hit[2]], text, folded, bounds[index], hit)
                )
                if isinstance(use, Use):
                    uses.setdefault(index, []).append(use)
                elif hit[2] in pack.wanted:
                    yield use
        for index, found in uses.items():
            for use in found:
                if use.hit[2] in pack.wanted and not (self.within_sentence and use.left is None):
                    yield _pair(document, wording, index, use, uses, hits)


def _pair(
    document: df.Document,
    wording: Wording,
    index: int,
    use: Use,
    uses: dict[int, list[Use]],
    hits: dict[int, list[Hit]],
) -> df.Pair | df.Drop:
    text, (cue_start, cue_end, cue) = wording.plain, use.hit
    here = first = document.sentence(index)
    left_index = index
    left: Ranges = (use.left,) if use.left else ()
    if not left:
        if not index:
            return df.Drop("no sentence comes before the cue")
        left_index, first = index - 1, document.sentence(index - 1)
        if not is_complete(first.text):
            return df.Drop("a heading or a fragment comes before the cue")
        left = (from_a_break(text, trimmed(text, first.start, first.end)),)
    right = use.right
    if len(hits[index]) > 1 or (left_index != index and left_index in hits):
        left = _clear(text, left, uses.get(left_index, ()), nearer=-1)
        right = _clear(text, right, uses[index], nearer=0)
        for at, _, other in hits[index] + hits.get(left_index, []):
            for start, end in left + right:
                if start == at or (other == cue and start <= at < end):
                    return df.Drop("a span starts with a cue, or holds this one again")
    if not left or not right or left[0][0] == left[0][1]:
        return df.Drop("nothing is left of a span")
    entry = use.pattern.entry
    return df.Pair(
        wording.span(left, first),
        wording.span(right, here),
        doc=document.id,
        label=entry.label,
        type="explicit",
        cue=cue,
        cue_ranges=(wording.place(cue_start, cue_end),),
        roles=(entry.roles[0], entry.roles[1]) if entry.roles else None,
    )


def _clear(text: str, span: Ranges, uses: Sequence[Use], nearer: int) -> Ranges:
    """The span cut to one side of each other relation in it: the main clause, or else the side `nearer` our cue."""
    for use in uses:
        if [start for start, end in span if start <= use.hit[0] < end]:
            sides = (use.left,) if use.left else (), use.right
            wanted = {"left": 0, "right": -1, None: nearer}[use.pattern.entry.main]
            span = _overlap(text, span, sides[wanted]) or _overlap(text, span, sides[~wanted])
    return span


def _overlap(text: str, span: Ranges, other: Ranges) -> Ranges:
    parts = [trimmed(text, max(a, c), min(b, d)) for a, b in span for c, d in other if max(a, c) < min(b, d)]
    return tuple([(start, end) for start, end in parts if start < end])
