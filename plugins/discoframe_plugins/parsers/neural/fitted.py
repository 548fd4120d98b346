"""A trained parser."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from attrs import frozen

import discoframe as df
from discoframe_plugins.parsers.neural.candidates import Candidate, Decoder
from discoframe_plugins.parsers.neural.inventory import GROUPS, UNIT, Inventory
from discoframe_plugins.parsers.neural.language import only_english
from discoframe_plugins.parsers.neural.relations import Writer, distinct
from discoframe_plugins.parsers.neural.running import READER, Runner, onnx_runner
from discoframe_plugins.parsers.neural.words import Words, reading_windows, split_words

_ALWAYS_SOUGHT = 0.3
"""Candidates from this score are found at any threshold, so that a higher one only leaves some out."""
_LEAST_OPENING = 0.02
"""A word that is less likely to open a relation is not followed up, at any threshold."""


@frozen(eq=False, slots=False)
class FittedParser:
    """The network is loaded when the first text is parsed."""

    state: df.State

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({sense.label for sense in self.inventory.senses}))

    @property
    def types(self) -> tuple[str, ...]:
        return self.inventory.types

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory.restore(self.state)

    @cached_property
    def runner(self) -> Runner:
        """The small network runs in ONNX Runtime, and one on a pretrained encoder in PyTorch."""
        if READER in self.state:
            return onnx_runner(self.state)
        from discoframe_plugins.parsers.neural.networks import torch_runner

        return torch_runner(self.state)

    @cached_property
    def _decoder(self) -> Decoder:
        return Decoder(self.inventory, np.array(self.state["calibration"]))

    def __reduce__(self) -> tuple[type, tuple[df.State]]:
        """A worker loads the network for itself."""
        return type(self), (dict(self.state),)

    def export(self) -> df.State:
        return self.state

    def parse(self, documents: Sequence[df.Document], threshold: float | None) -> Iterator[df.Document | df.Drop]:
        thresholds = self.state["thresholds"] if threshold is None else dict.fromkeys(GROUPS, threshold)
        for document in documents:
            every_word = split_words(document)
            words = only_english(every_word) if self.state["english_only"] else every_word
            if len(every_word) and not len(words):
                yield df.Drop("the text is not English")
                continue
            candidates, unit_starts = self.search(words, min(_ALWAYS_SOUGHT, *thresholds.values()))
            writer = Writer(document, words, self.inventory)
            shown = (each for each in distinct(candidates) if each.score >= thresholds[writer.type(each)])
            relations = tuple(filter(None, map(writer.relation, shown)))
            units = _units(words, unit_starts) if self.inventory.units else None
            yield document.replace(relations=relations, units=units)

    def search(self, words: Words, least: float) -> tuple[list[Candidate], list[int]]:
        """The candidates whose score reaches `least`, and the words that open a unit."""
        candidates: list[Candidate] = []
        unit_starts: list[int] = []
        groups = {GROUPS[type] for type in self.types}
        least_opening = self._decoder.least_opening(least).clip(_LEAST_OPENING)
        for window, context in reading_windows(words):
            reading = self.runner.read(words[window], context, least_opening)
            candidates += [c for c in self._decoder.candidates(reading, window.start, least) if c.group in groups]
            unit_starts += (np.flatnonzero(reading.opens[context:, UNIT] > 0.5) + window.start + context).tolist()
        return candidates, unit_starts


def _units(words: Words, starts: list[int]) -> tuple[df.Range, ...]:
    """They cover every word."""
    edges = sorted({0, *starts, len(words)})
    return tuple([(int(words.starts[first]), int(words.ends[end - 1])) for first, end in pairwise(edges)])
