"""A trained parser."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
from attrs import frozen

import discoframe as df
from discoframe_plugins.parsers.neural.candidates import Candidate, Decoder
from discoframe_plugins.parsers.neural.extra import require
from discoframe_plugins.parsers.neural.inventory import GROUPS, UNIT, Inventory
from discoframe_plugins.parsers.neural.language import only_english
from discoframe_plugins.parsers.neural.relations import Writer, distinct
from discoframe_plugins.parsers.neural.running import READER, Runner, onnx_runner
from discoframe_plugins.parsers.neural.words import Words, reading_windows, split_words

_ALWAYS_SOUGHT = 0.3
"""Candidates from this score are found at any threshold, so that a higher one only leaves some out."""
_LEAST_OPENING = 0.02
"""A word that is less likely to open a relation is not followed up, at any threshold."""
_WINDOWS_AT_ONCE = 64

Search = tuple[list[Candidate], list[int]]


class _Window(NamedTuple):
    words: Words
    start: int
    """The position of its first word in its text."""
    context: int
    search: Search
    """Its text's, which gains what is found."""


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
    def least_start(self) -> float:
        """The probability from which a unit or a bare connective starts at a word."""
        return float(self.state.get("least_start", 0.5))

    @cached_property
    def runner(self) -> Runner:
        """The small network runs in ONNX Runtime, and one on a pretrained encoder in PyTorch."""
        if READER in self.state:
            return onnx_runner(self.state)
        require("this model", "torch", "transformers")
        from discoframe_plugins.parsers.neural.networks import for_reading, torch_runner

        return torch_runner(for_reading(self.state))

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
        every_word = list(map(split_words, documents))
        texts = list(map(only_english, every_word)) if self.state["english_only"] else every_word
        searches = self._search_all(texts, min(_ALWAYS_SOUGHT, *thresholds.values()))
        for document, written, words, (candidates, unit_starts) in zip(
            documents, every_word, texts, searches, strict=True
        ):
            if len(written) and not len(words):
                yield df.Drop("the text is not English")
                continue
            relations: tuple[df.Relation, ...] = ()
            if candidates:
                writer = Writer(document, words, self.inventory)
                shown = (each for each in distinct(candidates) if each.score >= thresholds[writer.type(each)])
                relations = tuple(filter(None, map(writer.relation, shown)))
            units = _units(words, unit_starts) if self.inventory.units else None
            yield document.replace(relations=relations, units=units)

    def search(self, words: Words, least: float) -> Search:
        """The candidates whose score reaches `least`, and the words that open a unit."""
        return self._search_all([words], least)[0]

    def _search_all(self, texts: Sequence[Words], least: float) -> list[Search]:
        """Each step takes many windows in turn, so that its code and weights stay in the processor's cache."""
        searches: list[Search] = [([], []) for _ in texts]
        groups, runner = {GROUPS[type] for type in self.types}, self.runner
        least_opening = self._decoder.least_opening(least).clip(_LEAST_OPENING)
        windows = (
            _Window(words if place.stop - place.start == len(words) else words[place], place.start, context, search)
            for words, search in zip(texts, searches, strict=True)
            for place, context in reading_windows(words)
        )
        while some := list(islice(windows, _WINDOWS_AT_ONCE)):
            read = list(map(runner.reader, [runner.inputs([each.words]) for each in some]))
            readings = [
                runner.follow(window.words, vectors, opens, window.context, least_opening)
                for window, (vectors, opens) in zip(some, read, strict=True)
            ]
            for window, reading in zip(some, readings, strict=True):
                (candidates, unit_starts), context = window.search, window.context
                [starts] = (reading.opens[context:, UNIT] > self.least_start).nonzero()
                unit_starts += (starts + (window.start + context)).tolist()
                if len(reading.openings):
                    found = self._decoder.candidates(reading, window.start, least)
                    candidates += [each for each in found if each.group in groups]
        return searches


def _units(words: Words, starts: list[int]) -> tuple[df.Range, ...]:
    """They cover every word."""
    edges = sorted({0, *starts, len(words)})
    return tuple([(words.starts.item(first), words.ends.item(end - 1)) for first, end in pairwise(edges)])
