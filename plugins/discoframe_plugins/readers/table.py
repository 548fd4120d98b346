"""Tables of pairs or of documents, as people keep them."""

from collections.abc import Iterator
from typing import Any

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import Rows
from discoframe_plugins.readers.grid import Grid, NamedRow, NoHeaderError, Quotes, plain_number
from discoframe_plugins.readers.header import find_header
from discoframe_plugins.readers.workbook import Number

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
        grid = Grid(source, self.quotes, None if self.sheet is None else str(self.sheet))
        if self.text:
            return self._documents(grid)
        try:
            return self._pairs(grid, *grid.rows(self.find))
        except NoHeaderError as first_row:
            if not (self.left or self.right or self.label):
                return self._documents(grid)
            raise df.DiscoFrameError(
                f'no row names the columns {self.wanted()}. The file starts "{str(first_row)[:120]}". '
                "Add a header, or name yours in the reader's options, as in table:left=first,right=second."
            ) from None

    def _pairs(self, grid: Grid, names: list[str], rows: Iterator[NamedRow]) -> Iterator[df.Record | df.Drop]:
        fields = self.find(names) or {}
        for row in rows:
            if isinstance(row, df.Drop):
                yield row
                continue
            item = self.record({name: str(row[name]) for name in row} if grid.is_workbook else row, fields)
            # Splits and leak checks go by document, so an id must be the same whichever program saved it.
            if isinstance(item, df.Record) and item.doc:
                item.doc = plain_number(item.doc)
            if _FORMULA_ERRORS.isdisjoint(map(row.get, fields)):
                yield item
            else:
                yield df.Drop(_HOLDS_AN_ERROR, item.row if isinstance(item, df.Drop) else item)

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


def _with_numbers(row: NamedRow) -> dict[str, Any] | df.Drop:
    if isinstance(row, df.Drop):
        return row
    return {name: cell.value if isinstance(cell, Number) else cell or None for name, cell in row.items()}
