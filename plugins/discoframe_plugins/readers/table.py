"""Tables of pairs or of documents, as people keep them."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import Item, Rows
from discoframe_plugins.readers.grid import Grid, Header, NamedRow, NoHeaderError, Quotes, plain_number
from discoframe_plugins.readers.header import find_header
from discoframe_plugins.readers.workbook import Number

if TYPE_CHECKING:
    from discoframe_plugins.readers.delimited import Cells

_FORMULA_ERRORS = frozenset({"#NAME?", "#VALUE!", "#REF!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"})
_HOLDS_AN_ERROR = "a cell holds a spreadsheet's error, such as #NAME?"


@frozen(kw_only=True)
class TableReader(Rows):
    """A table whose header names two spans holds pairs, and any other a document in each row.

    Other columns are carried along.
    """

    sheet: str | int | None = df.option(None, "The name of the workbook's sheet, if several hold pairs or text.")
    quotes: Quotes = df.option("auto", "Whether quotes enclose cells, as a spreadsheet's do, or are part of the text.")

    def read(self, source: df.Source) -> Iterator[df.Document | df.Record | df.Drop]:
        return self._items(source, bulk=False)

    def read_in_bulk(self, source: df.Source) -> Iterator[Item]:
        return self._items(source, bulk=True)

    def _items(self, source: df.Source, bulk: bool) -> Iterator[Any]:
        grid = Grid(source, self.quotes, None if self.sheet is None else str(self.sheet))
        if self.text:
            return self._documents(grid)
        try:
            return self._pairs(grid, *grid.body(self.find, bulk=bulk))
        except NoHeaderError as first_row:
            if not (self.left or self.right or self.label):
                return self._documents(grid)
            raise df.DiscoFrameError(
                f'no row names the columns {self.wanted()}. The file starts "{str(first_row)[:120]}". '
                "Add a header, or name yours in the reader's options, as in table:left=first,right=second."
            ) from None

    def _pairs(self, grid: Grid, header: Header, rows: Iterator[Any]) -> Iterator[Item]:
        fields = self.find(header.names) or {}
        for row in rows:
            if type(row) is not tuple:
                yield self._table(row, header, fields)
            elif (named := header.named(*row)) is not None:
                yield self._pair(_as_texts(named) if grid.is_workbook else named, fields)

    def _pair(self, row: NamedRow, fields: dict[str, str]) -> df.Record | df.Drop:
        if isinstance(row, df.Drop):
            return row
        item = self.record(row, fields)
        # Splits and leak checks go by document, so an id must be the same whichever program saved it.
        if isinstance(item, df.Record) and item.doc:
            item.doc = plain_number(item.doc)
        if _FORMULA_ERRORS.isdisjoint(map(row.get, fields)):
            return item
        return df.Drop(_HOLDS_AN_ERROR, item.row if isinstance(item, df.Drop) else item)

    def _table(self, cells: "Cells", header: Header, fields: dict[str, str]) -> df.RecordTable:
        """The cells of most rows are their fields as they stand. Any row where they may not be goes through `_pair`."""
        import numpy as np
        import pyarrow as pa
        import pyarrow.compute as pc

        from discoframe_plugins.readers import arrays
        from discoframe_plugins.readers.screening import screened

        texts = {name: pc.utf8_trim_whitespace(cells.column(number)) for number, name in enumerate(header.keys) if name}
        carried = self.carried(header.names, fields)
        columns, odd = {}, np.full(len(cells.lines), carried is None)
        for name, field in fields.items():
            columns[field] = texts[name] if field in ("left", "right") else arrays.without_empty(texts[name])
            odd |= arrays.among(texts[name], [*_FORMULA_ERRORS, *[name] * (field == "left")])
        if "connective" in columns:
            odd |= arrays.to_mask(columns["connective"].is_valid())
        if "doc" in columns:
            columns["doc"] = arrays.mapped(columns["doc"], plain_number)
        if carried:
            columns["meta"] = pa.StructArray.from_arrays([texts[name] for name in carried], carried)
        table, dropped = screened(df.RecordTable(columns, cells.lines), self.checked)
        rows = np.flatnonzero(odd | dropped)
        found = (header.named(line, list(map(str.strip, own))) for line, own in cells.rows(rows))
        named = dict(zip(rows.tolist(), found, strict=True))
        table = table.replacing({place: self._pair(row, fields) for place, row in named.items() if row is not None})
        table = table.take(np.delete(np.arange(len(table)), [place for place, row in named.items() if row is None]))
        header.width = len(header.cells) if len(table) else header.width
        return table

    def _documents(self, grid: Grid) -> Iterator[df.Document | df.Drop]:
        header, part = find_header(grid, self.text)
        if not header:
            return
        try:
            names, rows = grid.rows(header.__eq__, part)
        except NoHeaderError:
            raise df.DiscoFrameError(
                "the header cannot be told from the rows. Put it first, and its cells in quotes."
            ) from None
        values = map(_with_numbers, rows) if grid.is_workbook else rows
        for item in self.documents(names, values, grid.source, "table"):
            yield df.Drop(_HOLDS_AN_ERROR) if isinstance(item, df.Document) and item.text in _FORMULA_ERRORS else item


def _as_texts(row: NamedRow) -> NamedRow:
    return row if isinstance(row, df.Drop) else {name: str(cell) for name, cell in row.items()}


def _with_numbers(row: NamedRow) -> dict[str, Any] | df.Drop:
    if isinstance(row, df.Drop):
        return row
    return {name: cell.value if isinstance(cell, Number) else cell or None for name, cell in row.items()}
