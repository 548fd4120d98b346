"""Reading files into documents or pairs, with every row accounted for."""

from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from collections.abc import Set as AbstractSet
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from attrs import evolve, frozen
from msgspec import Struct, field

from discoframe.data.collector import collector_paused
from discoframe.data.document import Document
from discoframe.data.funnel import Stage, why_empty
from discoframe.data.pair import Drop, Pair
from discoframe.data.pairset import PairSet
from discoframe.data.record import Record, check_spans
from discoframe.data.table import RecordTable
from discoframe.errors import DiscoFrameError, PluginError
from discoframe.files.source import Source
from discoframe.limits import SPAN_CHARACTERS
from discoframe.plugin.component import Choice, Component
from discoframe.plugin.kinds import Reader
from discoframe.stages.engine import Engine
from discoframe.stages.inputs import Inputs, find_inputs, find_sources, is_secondary
from discoframe.stages.labels import Selection
from discoframe.stages.rebuild import documents_of

Method = Literal["read", "bulk", "parts", "marked"]
"""Which of a reader's methods is called."""

_OTHER_KIND: dict[type | None, str] = {
    Document: "holds pairs, where documents were expected",
    Record: "holds running text, where pairs were expected",
}
_REMEDIES: dict[type | None, str] = {
    Document: "If a column holds running text, name it in the reader's option `text`.",
    Record: "Mine it first, with `discoframe mine` or `miners`. If it is a table of pairs, name its spans' columns "
    "in the reader's options, `left` and `right`.",
}


class Counts(Struct):
    """What a stage has kept and dropped so far, in a form that workers can send and the cache can keep."""

    kept: int = 0
    dropped: dict[str, int] = field(default_factory=dict)
    bad_files: dict[str, int] = field(default_factory=dict)
    """The files that were passed over, by reason."""
    misfits: list[str] = field(default_factory=list)
    """A message for each of those that was passed over unasked. It is an error if every file is."""

    def drop(self, reason: str, count: int = 1) -> None:
        self.dropped[reason] = self.dropped.get(reason, 0) + count

    def stage(self, name: str, unit: str) -> Stage:
        """The reasons are sorted, since the order in which they are counted varies with the workers."""
        dropped = Counter(dict(sorted(self.dropped.items())))
        return Stage(name, self.kept + dropped.total(), self.kept, dropped, unit)

    def add(self, other: Self) -> None:
        self.kept += other.kept
        self.misfits += other.misfits
        for own, more in ((self.dropped, other.dropped), (self.bad_files, other.bad_files)):
            own |= {reason: own.get(reason, 0) + count for reason, count in more.items()}


@frozen
class Files:
    """Some input files, which any process can read."""

    files: Sequence[tuple[Source, Component[Reader]]]
    unnamed: AbstractSet[str]
    """The names of those that were found in a folder."""
    skip_bad_files: bool

    def documents(self, counts: Counts, *, method: Method = "read") -> Iterator[Document]:
        for item, _ in self.items(Document, counts, method=method):
            if isinstance(item, Drop):
                counts.drop(item.reason)
            else:
                counts.kept += not item.start
                yield item

    def items(self, wanted: type | None, counts: Counts, *, method: Method = "read") -> Iterator[tuple[Any, Source]]:
        """Each item of the wanted kind, or of either, and each `Drop`."""
        for source, reader in self.files:
            try:
                if self.skip_bad_files:
                    # A trial run, so that a file that fails late gives no rows, however large it is.
                    deque(_read(source, reader, wanted, method), maxlen=0)
                yield from _read(source, reader, wanted, method)
            except DiscoFrameError as error:
                error.args = (f"{source.place}: {error}",)
                if isinstance(error, _OtherKindError) and source.name in self.unnamed:
                    counts.add(Counts(bad_files={_OTHER_KIND[wanted]: 1}, misfits=[str(error)]))
                elif is_secondary(reader) and source.name in self.unnamed and not isinstance(error, PluginError):
                    counts.add(Counts(bad_files={str(error): 1}, misfits=[str(error)]))
                elif self.skip_bad_files and not isinstance(error, PluginError):
                    counts.add(Counts(bad_files={str(error): 1}))
                else:
                    raise


class ReadingJob:
    """One pass over files, and any documents `given` in memory. Call `funnel()` after the last item."""

    def __init__(
        self, engine: Engine, inputs: Inputs, given: Sequence[Document] = (), *, skip_bad_files: bool = False
    ) -> None:
        self._engine = engine
        self._skipped = inputs.skipped
        self._unit = "documents"
        self.given = given
        unnamed = {source.name for source, _ in inputs.files if source.path in inputs.unnamed}
        self.files = Files(inputs.files, unnamed, skip_bad_files)
        self.counts = Counts(len(given))

    def documents(self) -> Iterator[Document]:
        yield from self.given
        for file in self._one_by_one():
            yield from file.documents(self.counts)

    def pairs(self, selection: Selection, *, keep_empty: bool = False) -> PairSet:
        def kept(item: Any, source: Source, copies: int = 1) -> Record | None:
            if keep_empty and type(item) is Drop and item.row:
                item = item.row
            if reason := item.reason if type(item) is Drop else selection.reason_to_drop(item, source):
                self.counts.drop(reason, copies)
            return None if reason else item

        def selected() -> Iterator[Record | RecordTable]:
            for item, source in self._rows("bulk"):
                if type(item) is RecordTable:
                    yield _selected_rows(item, source, kept) if len(item) else item
                elif record := kept(item, source):
                    yield record

        with collector_paused():
            pairs = PairSet.from_records(selected())
        self.counts.kept = len(pairs)
        return pairs.after(*self.funnel())

    @collector_paused()
    def marked_documents(self, selection: Selection) -> list[Document]:
        """The documents that have relations or units. Relations that come as rows are put back into their sentences."""
        documents, rows = list(self.given), list[Any]()
        for item, _ in chain.from_iterable(
            each.items(None, self.counts, method="marked") for each in self._one_by_one()
        ):
            if isinstance(item, Drop):
                self.counts.drop(item.reason)
            else:
                (documents if isinstance(item, Document) else rows).append(item)
        documents += documents_of(rows)
        marked = [each for each in documents if each.is_marked]
        self.counts.kept = len(marked)
        self.counts.add(Counts(0, {"has no relations or units": n} if (n := len(documents) - len(marked)) else {}))
        if not marked:
            raise DiscoFrameError(
                f"no document has relations or units.{why_empty(self.funnel())} A parser needs PDTB or brat files, "
                "DISRPT's .tok or .conllu, or the JSON Lines that `analyze` writes."
            )
        return list(map(selection.select_relations, marked))

    def every_row(self) -> PairSet:
        """A pair for each row. One that the reader would leave out has empty spans, and is counted as dropped."""

        def rows() -> Iterator[Record]:
            for item, _ in self._rows():
                if type(item) is Drop:
                    self.counts.drop(item.reason)
                yield Record(left="", right="") if type(item) is Drop else item

        pairs = PairSet.from_records(rows())
        self.counts.kept = len(pairs) - sum(self.counts.dropped.values())
        return pairs.after(*self.funnel())

    def funnel(self) -> tuple[Stage, ...]:
        self._refuse_misfits()
        bad = self.counts.bad_files
        files = Counts(len(self.files.files) - sum(bad.values()), bad).stage("open files", "files")
        rows = self.counts.stage("read", self._unit)
        return self._engine.finish(*filter(None, [self._skipped, files if files.dropped else None, rows]))

    def _rows(self, method: Method = "read") -> Iterator[tuple[Any, Source]]:
        self._unit = "rows"
        return chain.from_iterable(file.items(Record, self.counts, method=method) for file in self._one_by_one())

    def _one_by_one(self) -> Iterator[Files]:
        files = self.files.files
        for number, file in enumerate(files):
            self._engine.workers.progress("read", number, len(files), "files")
            yield evolve(self.files, files=[file])
        self._refuse_misfits()
        self._engine.workers.progress("read", len(files), len(files), "files")

    def _refuse_misfits(self) -> None:
        if self.counts.misfits and len(self.counts.misfits) == len(self.files.files):
            raise DiscoFrameError(min(self.counts.misfits))


def holds_marked_documents(engine: Engine, paths: Sequence[str], reader: Choice | None) -> bool:
    """Whether the first file of any reader starts with a document that has relations or units."""
    if any(source.piped for path in paths for source, _ in find_sources(path, engine.base)):
        return False  # A pipe can be read only once.
    files = {component: source for source, component in reversed(find_inputs(engine, paths, "pairs", reader).files)}
    for component, source in files.items():
        # A fault is reported when the file is read in earnest.
        with suppress(DiscoFrameError):
            items = _read(source, component, None, "read")
            first = next((item for item, _ in items if not isinstance(item, Drop)), None)
            if isinstance(first, Document) and first.is_marked:
                return True
    return False


def holds_no_text(engine: Engine, path: Path) -> bool:
    """Whether the file is known to give no documents, like the pairs or the page that an earlier command wrote."""
    try:
        [(source, reader)] = find_inputs(engine, path, "documents").files
        return all(isinstance(item, Drop) for item, _ in _read(source, reader, Document, "read"))
    except DiscoFrameError as error:
        return isinstance(error, _OtherKindError)


class _OtherKindError(DiscoFrameError):
    """A file starts with documents where pairs are wanted, or the reverse. A corpus's folder often holds both."""


def _read(
    source: Source, reader: Component[Reader], wanted: type | None, method: Method
) -> Iterator[tuple[Any, Source]]:
    source.line, started = 0, False
    api = reader.api
    read: Any = {"read": api.read, "bulk": api.read_in_bulk, "parts": api.read_parts, "marked": api.read_documents}
    with reader.blamed():
        for given in reader.scrubbed(read[method](source)):
            item = Record.from_pair(given) if type(given) is Pair else given
            if type(item) is wanted or (wanted is None and type(item) in _OTHER_KIND):
                if type(item) is Record and (len(item.left) > SPAN_CHARACTERS or len(item.right) > SPAN_CHARACTERS):
                    check_spans([item])
            elif type(item) is RecordTable and method == "bulk":
                item, started = _checked(item, source, reader), True
            elif type(item) in _OTHER_KIND:
                raise (DiscoFrameError if started else _OtherKindError)(f"{_OTHER_KIND[wanted]}. {_REMEDIES[wanted]}")
            elif type(item) is not Drop:
                raise reader.failure(f"gave a {type(item).__name__}, not a Document, Pair or Drop.")
            started = started or type(item) is wanted
            yield item, source


def _checked(table: RecordTable, source: Source, reader: Component[Reader]) -> RecordTable:
    """What `_read` does for a single row. A text has no more characters than bytes."""
    table = table.replacing(dict(zip(table.replaced, reader.scrubbed(table.replaced.values()), strict=True)))
    long = np.maximum(table.sizes("left"), table.sizes("right")) > SPAN_CHARACTERS
    for row, item in table.items_at(np.flatnonzero(long)).items():
        source.line = table.line(row)
        check_spans([item] if isinstance(item, Record) else [])
    return table


def _selected_rows(
    table: RecordTable, source: Source, kept: Callable[[Record | Drop, Source, int], Record | None]
) -> RecordTable:
    """Rows that have one label, type and direction share their fate, so `kept` is asked of the first for them all."""
    table = table.replacing(table.items_at(np.flatnonzero(table.sizes("other_labels"))))
    fields = {name: table.codes(name) for name in ("label", "type", "direction")}
    kinds = np.ravel_multi_index([codes for _, codes in fields.values()], [len(each) for each, _ in fields.values()])
    kinds = np.where(table.are_replaced(), -1 - np.arange(len(table)), kinds)
    _, firsts, kinds, copies = np.unique(kinds, return_index=True, return_inverse=True, return_counts=True)
    records: list[Record | None] = [None] * len(firsts)
    for kind in firsts.argsort().tolist():
        row = int(firsts[kind])
        source.line = table.line(row)
        example = Record("", "", **{name: values[codes[row]] for name, (values, codes) in fields.items()})
        records[kind] = kept(table.replaced.get(row, example), source, int(copies[kind]))
    mapped = {
        name: np.array([record and getattr(record, name) for record in records], object)[kinds].tolist()
        for name in ("label", "type")
    }
    replaced = {row: record for row in table.replaced if (record := records[kinds[row]])}
    stays = np.array([record is not None for record in records])[kinds]
    return RecordTable({**table.columns, **mapped}, None, replaced).take(np.flatnonzero(stays))
