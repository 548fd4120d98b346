"""Reading files into documents or pairs, with every row accounted for."""

import gc
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

from discoframe.data.document import Document
from discoframe.data.errors import DiscoFrameError, PluginError
from discoframe.data.funnel import Stage
from discoframe.data.limits import SPAN_CHARACTERS, check_spans
from discoframe.data.pair import Drop, Pair
from discoframe.data.pairset import PairSet
from discoframe.data.record import Record
from discoframe.data.source import Source
from discoframe.pipeline.engine import Engine
from discoframe.pipeline.inputs import Inputs
from discoframe.pipeline.labels import Selection
from discoframe.plugin.component import Component

_OTHER_KIND: dict[type, str] = {
    Document: "holds pairs, where documents were expected",
    Record: "holds running text, where pairs were expected",
}
_REMEDIES: dict[type, str] = {
    Document: "Mining needs running text.",
    Record: "Mine it first, with `discoframe mine` or `miners`.",
}


class Reading:
    """One pass over files, and any documents `given` in memory. Call `funnel()` after the last item."""

    def __init__(
        self, engine: Engine, inputs: Inputs, given: Iterable[Document] = (), *, skip_bad_files: bool = False
    ) -> None:
        self._engine = engine
        self._inputs = inputs
        self._given = given
        self._skip_bad_files = skip_bad_files
        self._files = Stage("open files", len(inputs.files), len(inputs.files), unit="files")
        self._rows = Stage("read", unit="rows")

    def documents(self) -> Iterator[Document]:
        self._rows.unit = "documents"
        for item in chain(self._given, (item for item, _ in self._items(Document))):
            if isinstance(item, Drop):
                self._rows.dropped[item.reason] += 1
            else:
                self._rows.kept += 1
                yield item

    def pairs(self, selection: Selection, *, keep_empty: bool = False) -> PairSet:
        def selected() -> Iterator[Record]:
            for item, source in self._items(Record):
                if keep_empty and type(item) is Drop and item.row:
                    item = item.row
                if reason := item.reason if type(item) is Drop else selection.reason_to_drop(item, source):
                    self._rows.dropped[reason] += 1
                else:
                    yield item

        with _collector_paused():
            pairs = PairSet.from_records(selected())
        self._rows.kept = len(pairs)
        return pairs.after(*self.funnel())

    def every_row(self) -> PairSet:
        """A pair for each row. One that the reader would leave out has empty spans, and is counted as dropped."""

        def rows() -> Iterator[Record]:
            for item, _ in self._items(Record):
                if type(item) is Drop:
                    self._rows.dropped[item.reason] += 1
                yield Record(left="", right="") if type(item) is Drop else item

        pairs = PairSet.from_records(rows())
        self._rows.kept = len(pairs) - self._rows.dropped.total()
        return pairs.after(*self.funnel())

    def funnel(self) -> tuple[Stage, ...]:
        self._rows.taken = self._rows.kept + self._rows.dropped.total()
        self._files.kept = self._files.taken - self._files.dropped.total()
        stages = [self._inputs.skipped, self._files if self._files.dropped else None, self._rows]
        return self._engine.finish(*filter(None, stages))

    def _items(self, wanted: type) -> Iterator[tuple[Any, Source]]:
        """Each item of the wanted kind, and each `Drop`."""
        files = self._inputs.files
        misfits: list[_OtherKindError] = []
        for number, (source, reader) in enumerate(files):
            self._engine.workers.progress("read", number, len(files), "files")
            try:
                if self._skip_bad_files:
                    # A trial run, so that a file that fails late gives no rows, however large it is.
                    deque(_read(source, reader, wanted), maxlen=0)
                yield from _read(source, reader, wanted)
            except DiscoFrameError as error:
                error.args = (f"{source.place}: {error}",)
                if isinstance(error, _OtherKindError) and source.path in self._inputs.unnamed:
                    misfits.append(error)
                    self._files.dropped[_OTHER_KIND[wanted]] += 1
                elif self._skip_bad_files and not isinstance(error, PluginError):
                    self._files.dropped[str(error)] += 1
                else:
                    raise
        if misfits and len(misfits) == len(files):
            raise misfits[0]
        self._engine.workers.progress("read", len(files), len(files), "files")


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Records form no cycles, and searching them for some again and again would take a quarter of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _OtherKindError(DiscoFrameError):
    """A file starts with documents where pairs are wanted, or the reverse. A corpus's folder often holds both."""


def _read(source: Source, reader: Component[Any], wanted: type) -> Iterator[tuple[Any, Source]]:
    source.line, started = 0, False
    with reader.blamed():
        for item in reader.instance.read(source):
            if type(item) is Pair:
                item = Record.from_pair(item)
            if type(item) is wanted:
                if type(item) is Record and (len(item.left) > SPAN_CHARACTERS or len(item.right) > SPAN_CHARACTERS):
                    check_spans([item])
            elif type(item) in _OTHER_KIND:
                raise (DiscoFrameError if started else _OtherKindError)(f"{_OTHER_KIND[wanted]}. {_REMEDIES[wanted]}")
            elif type(item) is not Drop:
                raise reader.failure(f"gave a {type(item).__name__}, not a Document, Pair or Drop.")
            started = started or type(item) is wanted
            yield item, source
