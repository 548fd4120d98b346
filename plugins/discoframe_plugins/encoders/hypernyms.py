"""Senses backed off to their hypernyms."""

from functools import lru_cache
from typing import Literal

from attrs import frozen

import discoframe as df
from discoframe_plugins.encoders.lexical import Learnt, WordFilter
from discoframe_plugins.encoders.senses import SenseEncoder
from discoframe_plugins.encoders.similarity_classes import divided_concepts
from discoframe_plugins.wordnet import taxonomy


@frozen(kw_only=True)
class HypernymEncoder(SenseEncoder):
    """Each sense gives way to the concept `level` steps above it, or to the highest that there is.

    A word with no sense or no hypernym stays as it is. With `level="chosen"`, a sense becomes its concept,
    which climbs for as long as its parent's children do not differ in their training labels (Clark and Weir 2002).
    """

    level: int | Literal["chosen"] = df.option(
        1, "How many steps to climb; or `chosen`, to learn that for each concept from the labels.", minimum=1
    )
    rare: int | None = df.option(
        None, "Back off only the senses that training has no more than this many times: 1 for hapaxes.", minimum=0
    )
    significance: float = df.option(
        0.05, "With `chosen`, the p-value at which concepts differ. A lower one climbs higher.", minimum=0, maximum=1
    )

    def check(self) -> None:
        taxonomy.check()

    def learn(self, data: df.Training[df.PairBatch], words: WordFilter) -> Learnt:
        learnt = dict(super().learn(data, words))
        if self.level == "chosen":
            senses = [batch.of(self.symbols(batch.inputs, words)) for batch in data.batches]
            learnt["divided"] = divided_concepts(senses, len(data.labels), self.significance)
        return learnt

    def back_off(self, symbols: df.Symbols, learnt: Learnt) -> df.Symbols:
        common = learnt.get("common", ())
        if self.level == "chosen":
            divided = learnt["divided"]
            return symbols.map(lambda symbol: symbol if symbol in common else _class_of(symbol, divided))
        level = self.level
        return symbols.map(lambda symbol: symbol if symbol in common else _hypernym(symbol, level))


def _hypernym(symbol: str, level: int) -> str:
    chain = _chain(symbol)
    return chain[min(level, len(chain) - 1)] if len(chain) > 1 else symbol


def _class_of(symbol: str, divided: frozenset[str]) -> str:
    top, *above = _chain(symbol) or [symbol]
    for parent in above:
        if parent in divided:
            break
        top = parent
    return top


@lru_cache(1 << 16)
def _chain(symbol: str) -> tuple[str, ...]:
    return taxonomy.taxonomy().chain(symbol)
