"""DISRPT's `.rels` files."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import Masking

if TYPE_CHECKING:
    from discoframe_plugins.readers.delimited import Cells

_CARRIED = ("unit1_toks", "unit2_toks", "orig_label")
_AT_ONCE = 2048

Sentence = tuple[int, int, str]
"""Its first and last token, and its text."""


@frozen(kw_only=True)
class RelsReader(Masking):
    """Columns are read by name, with no quoting, so every edition's layout loads.

    The files hold no whole documents. A pair's ranges count characters of its own context: the
    sentences of its two units, one after the other.
    """

    label: str = df.option("label", "The column of the label, such as `orig_label` for the finest senses.")
    neighbours: int = df.option(
        0, "Give each pair up to so many sentences from either side, as far as other rows hold them.", minimum=0
    )

    def read(self, source: df.Source) -> Iterator[df.Record | df.Drop]:
        for table in self.read_in_bulk(source):
            for row, item in enumerate(table):
                source.line = table.line(row)
                yield item

    def read_in_bulk(self, source: df.Source) -> Iterator[df.RecordTable]:
        from discoframe_plugins.readers.delimited import regular_cells

        header, start = self._header(source)
        runs = regular_cells(source, start, "\t", len(header), False, partial(self._irregular, source, header))
        blocks: Iterable[Cells] = runs if header else ()
        sentences = _Sentences(header, blocks := list(blocks)) if self.neighbours else None
        return (self._table(header, cells, sentences) for cells in blocks)

    def relabel(self, sources: Sequence[df.Source], labels: Iterable[str]) -> Iterator[str]:
        """The files as one, with `labels` in the last column, which is the one that DISRPT's scorer reads.

        The scorer compares strings, so a label that the files have is spelt as they spell it.
        """
        headers: dict[tuple[str, ...], str] = {}
        spellings: dict[str, str] = {}
        for source in sources:
            header, start = self._header(source)
            for _, cells in _rows(source, header, start):
                headers.setdefault(tuple(header), source.name)
                if header[-1] == "label":
                    spellings[" ".join(cells[len(header) - 1].lower().split())] = cells[len(header) - 1]
        if len(headers) > 1:
            first, second, *_ = headers.values()
            raise df.DiscoFrameError(f"{first} and {second} have different columns. Predict each on its own.")
        for names in headers:
            carried = names[:-1] if names[-1] == "label" else names
            yield "\t".join([*carried, "label"])
            rows = (cells for source in sources for _, cells in _rows(source, *self._header(source)))
            for cells, label in zip(rows, labels, strict=True):
                yield "\t".join([*cells[: len(carried)], spellings.get(label, label)])

    def _header(self, source: df.Source) -> tuple[list[str], int]:
        """The names of the columns, and their line."""
        header = [cell.strip().lower() for cell in next(filter(str.strip, source.lines()), "").split("\t")]
        while header and not header[-1]:
            header.pop()
        for name in ("unit1_txt", "unit2_txt", *([self.label] if self.label != "label" else [])) if header else ():
            if name not in header:
                raise df.DiscoFrameError(f'the header has no column "{name}". It has: {", ".join(header)[:300]}.')
        return header, source.line

    def _irregular(self, source: df.Source, header: list[str], start: int) -> Iterator["Cells"]:
        from discoframe_plugins.readers.delimited import Cells

        rows = _rows(source, header, start)
        while some := list(islice(rows, _AT_ONCE)):
            yield Cells.of(some, len(header))

    def _table(self, header: list[str], block: "Cells", sentences: "_Sentences | None") -> df.RecordTable:
        import numpy as np
        import pyarrow as pa
        import pyarrow.compute as pc

        from discoframe_plugins.readers import arrays
        from discoframe_plugins.readers.placing import UNITS, places
        from discoframe_plugins.readers.screening import screened

        cells = _by_name(header, block)
        columns = places(cells) if {*header}.issuperset(chain(*UNITS)) else {}
        for field, name in (("left", "unit1_txt"), ("right", "unit2_txt")):
            columns[field] = pc.utf8_trim_whitespace(cells(name))
        for field, name in (("doc", "doc"), ("direction", "dir")):
            if name in header:
                columns[field] = arrays.without_empty(pc.utf8_trim_whitespace(cells(name)))
        if self.label in header:
            columns["label"] = cells(self.label)
        if "rel_type" in header:
            columns["type"] = arrays.only(cells("rel_type"), ~arrays.among(cells("rel_type"), ["none"]))
        if carried := [name for name in _CARRIED if name in header]:
            columns["meta"] = pa.StructArray.from_arrays(list(map(cells, carried)), carried)
        if sentences:
            columns["neighbours"] = sentences.around(block, self.neighbours)
        table, odd = screened(df.RecordTable(columns, block.lines), self.checked)
        odd |= (headers := arrays.among(cells("unit1_txt"), ["unit1_txt"]))
        if self.label == "orig_label":
            odd |= arrays.to_mask(pc.match_substring(columns["label"], ";"))
        if not len(rows := np.flatnonzero(odd)):
            return table
        records: dict[int, Any] = table.items_at(rows)
        items = {row: df.Drop("repeats the header") if headers[row] else self._item(records[row]) for row in records}
        blank = [row for row, (_, own) in zip(records, block.rows(rows), strict=True) if not "".join(own).strip()]
        return table.replacing(items).take(np.delete(np.arange(len(table)), blank))

    def _item(self, record: df.Record) -> df.Record | df.Drop:
        item = self.checked(record)
        if isinstance(item, df.Drop):
            record.ranges, record.context, record.neighbours = None, (), None
        elif self.label == "orig_label" and record.label and ";" in record.label:
            record.label, *others = record.label.split(";")
            record.other_labels = tuple(others)
        return item


class _Sentences:
    """The sentences that a file's rows lie in, by their document and their first or last token."""

    def __init__(self, header: Sequence[str], blocks: Iterable["Cells"]) -> None:
        self._next: dict[tuple[str | None, int, int], tuple[int, str]] = {}
        self._header = header
        for doc, own in chain.from_iterable(map(self._of, blocks)):
            for first, last, text in own:
                self._next[doc, first - 1, 1] = last, text
                self._next[doc, last + 1, -1] = first, text

    def around(self, block: "Cells", count: int) -> list[df.Neighbours | None]:
        def walk(doc: str | None, token: int, step: int) -> Iterator[str]:
            while found := self._next.get((doc, token, step)):
                token, text = found
                yield text

        def neighbours(doc: str | None, own: Sequence[Sentence]) -> df.Neighbours:
            before, after = walk(doc, min(own)[0], -1), walk(doc, max(own)[1], 1)
            return df.Neighbours(tuple(islice(before, count))[::-1], tuple(islice(after, count)))

        return [neighbours(doc, own) if own else None for doc, own in self._of(block)]

    def _of(self, block: "Cells") -> list[tuple[str | None, Sequence[Sentence]]]:
        """Each row's document, and the sentences of its two units if it gives both."""
        from discoframe_plugins.readers.placing import UNITS, TokenRanges

        header, cells = self._header, _by_name(self._header, block)
        docs = cells("doc").to_pylist() if "doc" in header else [None] * len(block.lines)
        if not all(tokens in header and words in header for tokens, words, _ in UNITS):
            return [(doc, ()) for doc in docs]
        one, other = ranges = [TokenRanges.of(cells(tokens)) for tokens, _, _ in UNITS]
        sides = [
            zip(own.first.tolist(), own.last.tolist(), cells(words).to_pylist(), strict=True)
            for own, (_, words, _) in zip(ranges, UNITS, strict=True)
        ]
        return [(doc, own if fit else ()) for doc, fit, *own in zip(docs, one.valid & other.valid, *sides, strict=True)]


def _by_name(header: Sequence[str], block: "Cells") -> Callable[[str], Any]:
    numbers = {name: number for number, name in enumerate(header)}
    return cache(lambda name: block.column(numbers[name]))


def _rows(source: df.Source, header: Sequence[str], start: int) -> Iterator[tuple[int, list[str]]]:
    """The line and the cells of each row after line `start`."""
    for line in filter(str.strip, islice(source.lines(), start, None)):
        cells = line.split("\t")
        if len(cells) == len(header) + 2 and _fits_2025(cells):
            del cells[5:7]
        if len(cells) < len(header) or "".join(cells[len(header) :]).strip():
            raise df.DiscoFrameError(f"the row has {len(cells)} tab-separated cells and the header {len(header)}.")
        yield source.line, cells


def _fits_2025(cells: list[str]) -> bool:
    """GUM's Reddit files have the 2025 layout's two columns of raw text in their rows, but not in their header."""
    return len(cells) == 15 and cells[11] in ("1<2", "1>2")
