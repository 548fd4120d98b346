"""Reading files into documents or pairs, with every row accounted for."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from attrs import evolve

from discoframe.data.document import Document
from discoframe.data.errors import DiscoFrameError, PluginError
from discoframe.data.funnel import Stage
from discoframe.data.pair import Drop, Pair
from discoframe.data.pairset import PairSet
from discoframe.data.record import Record
from discoframe.data.source import Source
from discoframe.pipeline.engine import Engine
from discoframe.pipeline.inputs import Inputs
from discoframe.pipeline.labels import Selection

_REMEDIES: dict[type, str] = {
    Document: "holds pairs, where documents were expected. Mining needs running text.",
    Record: "holds running text, where pairs were expected. Mine it first, with `discoframe mine` or `miners`.",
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
        for document in chain(self._given, (item for item, _ in self._items(Document))):
            self._rows.kept += 1
            yield document

    def pairs(self, selection: Selection) -> PairSet:
        def selected() -> Iterator[Record]:
            for record, source in self._items(Record):
                if reason := selection.reason_to_drop(record, source):
                    self._rows.dropped[reason] += 1
                else:
                    yield record

        pairs = PairSet.from_records(selected())
        self._rows.kept = len(pairs)
        return pairs.after(*self.funnel())

    def funnel(self) -> tuple[Stage, ...]:
        self._rows.taken = self._rows.kept + self._rows.dropped.total()
        stages = [self._inputs.skipped, self._files if self._files.dropped else None, self._rows]
        return self._engine.finish(*filter(None, stages))

    def _items(self, wanted: type) -> Iterator[tuple[Any, Source]]:
        files = self._inputs.files
        for number, (source, reader) in enumerate(files):
            self._engine.workers.progress("read", number, len(files), "files")
            source.line = 0
            try:
                with reader.blamed():
                    for item in reader.instance.read(source):
                        if type(item) is Pair:
                            item = Record.from_pair(item)
                        if type(item) is wanted:
                            yield item, source
                        elif type(item) is Drop:
                            self._rows.dropped[item.reason] += 1
                        elif type(item) in _REMEDIES:
                            raise DiscoFrameError(_REMEDIES[wanted])
                        else:
                            raise reader.failure(f"gave a {type(item).__name__}, not a Document, Pair or Drop.")
            except DiscoFrameError as error:
                error.args = (f"{source.place}: {error}",)
                if isinstance(error, PluginError) or not self._skip_bad_files:
                    raise
                self._files = evolve(self._files, kept=self._files.kept - 1)
                self._files.dropped[str(error)] += 1
        self._engine.workers.progress("read", len(files), len(files), "files")
