"""The component `neural`."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.parsers.neural.extra import require
from discoframe_plugins.parsers.neural.fitted import FittedParser
from discoframe_plugins.parsers.neural.inventory import CONNECTIVE, CUE
from discoframe_plugins.parsers.neural.options import Options
from discoframe_plugins.parsers.neural.words import reading_windows, split_words

_LIKELY = 0.5


@frozen(eq=False, slots=False)
class ConnectiveParser(FittedParser):
    """One that has learnt connectives without their relations, and so gives them on their own too."""

    def parse(self, documents: Sequence[df.Document], threshold: float | None) -> Iterator[df.Document | df.Drop]:
        least = self.least_start if threshold is None else threshold
        for each in super().parse(documents, threshold):
            yield each if isinstance(each, df.Drop) else each.replace(connectives=self._connectives(each, least))

    def _connectives(self, document: df.Document, least: float) -> tuple[df.Range, ...]:
        """Each runs from its opening over the words that the cue's pointer takes in."""
        words, found, reach = split_words(document), [], 0
        for window, context in reading_windows(words):
            reading = self.runner.read(words[window], context, least)
            for (word, group), pointers in zip(reading.openings.tolist(), reading.pointers, strict=True):
                if group == CONNECTIVE and (first := window.start + word) >= reach:
                    reach = first + 1 + len(list(takewhile(lambda chance: chance > _LIKELY, pointers[CUE, word + 1 :])))
                    found.append((int(words.starts[first]), int(words.ends[reach - 1])))
        return tuple(found)


@frozen(kw_only=True)
class NeuralParser(Options, df.Parser):
    """Any word may open a relation. Pointers then choose its spans and its cue, and the sense is read from those.

    It learns whichever types of relation the documents hold, their discourse units, and their bare connectives.
    When it goes on from an earlier model, that model's network is kept, whatever `model`, `vectors`, `width`, `layers`,
    `fixed_layers` and `rank` say.
    """

    requires: ClassVar = frozenset({"sentence"})
    annotators: ClassVar = ("prose",)

    @property
    def alone(self) -> bool:
        return self.model is not None

    def fit(self, data: df.ParserTraining) -> FittedParser:
        require("training a parser", "torch", "onnx", "transformers")
        from discoframe_plugins.parsers.neural.plan import fit

        return self.restore(fit(self, data))

    def restore(self, state: df.State) -> FittedParser:
        return (ConnectiveParser if "connectives" in state else FittedParser)(state)
