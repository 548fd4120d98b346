"""Parsing: documents to relations and units, a window of sentences at a time."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple, Self

from attrs import frozen

from discoframe.data.collector import collector_paused
from discoframe.data.document import Document
from discoframe.data.funnel import Stage
from discoframe.data.labels import normal, with_normal_labels
from discoframe.data.pair import Drop
from discoframe.data.relation import Relation
from discoframe.data.sentence import Range, Sentence
from discoframe.data.span import Span
from discoframe.errors import DiscoFrameError, located
from discoframe.files import model_folder
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import Parser
from discoframe.plugin.registry import Registry
from discoframe.plugin.training import FittedParser
from discoframe.runtime.workers import Workers
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.layers import LayerPlan, plan_layers
from discoframe.stages.marks import cue_ranges, on_tokens
from discoframe.stages.saving import SavedComponent, SavedModel, why_unsaveable
from discoframe.stages.sharding import shards

TASK_CHARACTERS = 300_000
"""So much text takes about twice as long to parse as a worker takes to start."""
_WINDOW = 1000
"""So many sentences are annotated and parsed at a time, however long the document is."""
_MARGIN = 16
"""A parser also sees so many sentences on either side of its window."""


class Parse(NamedTuple):
    """What a parser found in one document, in the order of the text."""

    relations: list[Relation]
    units: list[Range]
    skipped: list[str]
    """Why the document, or any part of it, was not parsed."""
    connectives: list[Range]
    """Those of a parser that finds connectives without their relations."""


class _Window(NamedTuple):
    number: int
    """Its document's position."""
    part: Document
    offset: int
    """Where the part starts in the document."""
    own: range
    """The characters of the part that are not margin. A relation belongs to the window that holds its anchor."""


_Task = tuple[Document, ...] | list[_Window]


@frozen(eq=False, repr=False)
class ParserModel:
    """A parser that is ready for use, as `Analyzer`'s `model`. It never changes, so threads may share it."""

    parser: Component[Parser]
    """Internal: the component."""
    fitted: FittedParser | Parser
    """What the parser's `fit` returned."""
    plan: LayerPlan
    """Internal: the layers that it needs."""
    funnel: tuple[Stage, ...] = ()
    """How its training documents came to be."""

    def __repr__(self) -> str:
        return f"<ParserModel {self.parser.name}: {', '.join(self.labels)}>"

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels that it can give."""
        return tuple(dict.fromkeys(map(normal, self.fitted.labels)))

    @property
    def types(self) -> tuple[str, ...]:
        """The types of relation that it can give."""
        return tuple(map(normal, self.fitted.types))

    @property
    def finds_units(self) -> bool:
        """Whether it divides text into discourse units."""
        return bool(self.parse([Document("", "The river rose because it had rained for a week.")])[0].units)

    @property
    def unsaveable(self) -> str | None:
        """Why it cannot be saved, if it cannot."""
        return why_unsaveable([*self.plan.annotators, self.parser])

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model's folder. An earlier model there is replaced only on success."""
        model_folder.write(self.saved().pack(), Path(path))

    @classmethod
    def load(cls, path: str | os.PathLike[str], registry: Registry | None = None, preferred: Choices = ()) -> Self:
        """Open a saved parser. Its components are found by name in the registry; its files run no code."""
        saved = SavedModel.unpack(model_folder.reader(Path(path)), Path(path))
        with located(str(path)):
            return cls.from_saved(saved, registry, preferred)

    @classmethod
    def from_saved(cls, saved: SavedModel, registry: Registry | None, preferred: Choices) -> Self:
        """Internal: the model, with its components from the registry."""
        if saved.parser is None:
            raise DiscoFrameError("it is a model of pairs, and not a parser.")
        engine = saved.engine(registry, preferred)
        parser = saved.parser.component("parser", engine.registry)
        return cls(parser, saved.parser.restore(parser), plan_parsing(engine, parser).on(Workers()), saved.funnel)

    @classmethod
    def untrained(cls, engine: Engine, parser: Component[Parser]) -> Self:
        """Internal: the model of a parser that needs no training."""
        if parser.checked().learns:
            raise DiscoFrameError(f"{parser} must be trained first. Run: discoframe train DOCUMENTS -o MODEL")
        return cls(parser, parser.api, plan_parsing(engine, parser).on(Workers()))

    def saved(self) -> SavedModel:
        """Internal: the model as values that can be stored."""
        parser = SavedComponent.of(self.parser, self.fitted)
        return SavedModel.of([self.plan], labels=self.labels, parser=parser, funnel=self.funnel)

    def parsed(self, documents: Sequence[Document], threshold: float | None = None) -> list[Document]:
        """Internal: each document with what `parse` finds in it. What the parser does not look for is None.

        Where a document has tokens of its own, its units and connectives are made of whole ones.
        """
        parses = self.parse(documents, threshold)
        finds_units = any(each.units for each in parses)
        finds_connectives = "explicit" in self.types or any(each.connectives for each in parses)
        found = []
        for document, own in zip(documents, parses, strict=True):
            connectives = tuple(own.connectives or cue_ranges(own.relations))
            marked = document.replace(
                relations=tuple(own.relations) if self.types else None,
                units=tuple(own.units) if finds_units else None,
                connectives=connectives if finds_connectives and document.relations is None else None,
                annotated=(),
            )
            found.append(on_tokens(marked) if "token" in document.layers else marked)
        return found

    @collector_paused()
    def parse(self, documents: Sequence[Document], threshold: float | None = None) -> list[Parse]:
        """A parse of each document. Any relations and units that it has are hidden from the parser."""
        found = (self._parse_windows(windows, threshold) for windows in _batches(self._split(documents)))
        return _joined(len(documents), chain.from_iterable(found))

    def parse_on(
        self, workers: Workers, documents: Iterable[Document], threshold: float | None
    ) -> Iterator[tuple[list[Document], list[Parse]]]:
        """Internal: runs of documents, each with what `parse` gives for it.

        A run of short documents is one task. A run with a long one is split here, and its windows are shared out.
        """
        waiting: deque[tuple[list[Document], int]] = deque()

        def tasks() -> Iterator[_Task]:
            for run in shards(documents, TASK_CHARACTERS):
                is_long = len(run[-1].text) > TASK_CHARACTERS
                own: Sequence[_Task] = (list(_batches(self._split(run))) if is_long else []) or [tuple(run)]
                waiting.append((run, len(own)))
                yield from own

        results = workers.map(partial(self._parse_task, threshold), tasks())
        for first in results:
            run, count = waiting.popleft()
            yield run, _joined(len(run), chain(first, *islice(results, count - 1)))

    def _parse_task(self, threshold: float | None, task: _Task) -> list[tuple[int, Parse]]:
        if isinstance(task, tuple):
            return list(enumerate(self.parse(task, threshold)))
        return self._parse_windows(task, threshold)

    def _layers(self) -> tuple[LayerPlan, LayerPlan]:
        """The steps that need whole documents, and those that can wait for a window."""
        steps = self.plan.steps
        whole = max(i for i, step in enumerate(steps, 1) if step.whole_documents)
        return LayerPlan(steps[:whole]), LayerPlan(steps[whole:])

    def _split(self, documents: Sequence[Document]) -> list[Document]:
        return self._layers()[0].annotate_documents([Document(d.id, d.text, d.layers) for d in documents])

    @collector_paused()
    def _parse_windows(self, windows: Sequence[_Window], threshold: float | None) -> list[tuple[int, Parse]]:
        """What belongs to each window, with its document's position."""
        parts = self._layers()[1].annotate_documents([window.part for window in windows])
        with self.parser.blamed(f' on the documents from "{parts[0].id}" on'):
            results = list(self.parser.scrubbed(self.fitted.parse(parts, threshold)))
            if len(results) != len(parts) or not all(isinstance(each, Document | Drop) for each in results):
                raise self.parser.failure("must give one Document or Drop for each document, in order.")
            return [(window.number, _own(window, result)) for window, result in zip(windows, results, strict=True)]


def plan_parsing(engine: Engine, parser: Component[Parser]) -> LayerPlan:
    return plan_layers(engine.suiting([parser]), {"sentence"} | parser.requires)


def _batches(documents: Sequence[Document]) -> Iterator[list[_Window]]:
    """Short documents go together, and long ones in parts."""
    batch: list[_Window] = []
    size = 0
    for number, document in enumerate(documents):
        for first in range(0, len(document.bounds), _WINDOW):
            batch.append(window := _window(number, document, first))
            if (size := size + len(window.part.bounds)) >= _WINDOW:
                yield batch
                batch, size = [], 0
    if batch:
        yield batch


def _window(number: int, document: Document, first: int) -> _Window:
    bounds = document.bounds
    if len(bounds) <= _WINDOW:
        return _Window(number, document, 0, range(len(document.text)))

    def start_of(sentence: int) -> int:
        """A sentence is taken to start where the one before it ends, so that it has its bullet or its indent."""
        return 0 if sentence <= 0 else len(document.text) if sentence >= len(bounds) else bounds[sentence - 1][1]

    low, high = max(first - _MARGIN, 0), first + _WINDOW + _MARGIN
    offset, layers = start_of(low), {name: values[low:high] for name, values in document.layers.items()}
    layers["sentence"] = [(start - offset, end - offset) for start, end in bounds[low:high]]
    part = Document(document.id, document.text[offset : start_of(high)], layers)
    return _Window(number, part, offset, range(start_of(first) - offset, start_of(first + _WINDOW) - offset))


def _joined(count: int, pieces: Iterable[tuple[int, Parse]]) -> list[Parse]:
    """A parse of each of so many documents, from those of their windows."""
    parses = [Parse([], [], [], []) for _ in range(count)]
    for number, piece in pieces:
        parse = parses[number]
        parse.relations.extend(piece.relations)
        parse.units.extend(piece.units)
        parse.skipped.extend(piece.skipped)
        parse.connectives.extend(piece.connectives)
    return parses


def _own(window: _Window, result: Document | Drop) -> Parse:
    """What belongs to the window, with its document, its sentences and the offsets of the whole text."""
    if isinstance(result, Drop):
        return Parse([], [], [result.reason], [])
    (_, part, offset, own), parse = window, Parse([], [], [], [])
    for relation in sorted(result.relations or (), key=lambda each: each.anchor):
        if relation.anchor in own:
            places = sorted(relation.ranges.left + relation.ranges.right + relation.ranges.cue)
            context = relation.context or Span.of(part, places).sentences
            relation.doc, relation.context = part.id, tuple([Sentence(s.start, s.end, s.text) for s in context])
            if offset:
                relation.shift(offset)
            with_normal_labels(relation)
            parse.relations.append(relation)
    parse.units.extend((start + offset, end + offset) for start, end in result.units or () if start in own)
    parse.connectives.extend((start + offset, end + offset) for start, end in result.connectives or () if start in own)
    return parse
