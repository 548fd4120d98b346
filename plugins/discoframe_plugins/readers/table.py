"""Tables of pairs as people keep them."""

from collections.abc import Iterator

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import Columns
from discoframe_plugins.readers.grid import NoHeaderError, Quotes, named_rows, plain_number

_FORMULA_ERRORS = frozenset({"#NAME?", "#VALUE!", "#REF!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"})


@frozen(kw_only=True)
class TableReader(Columns):
    """The header is the first row that names both spans. Other columns are carried along."""

    sheet: str | int | None = df.option(None, "The name of the workbook's sheet, if several hold pairs.")
    quotes: Quotes = df.option("auto", "Whether quotes enclose cells, as a spreadsheet's do, or are part of the text.")

    def read(self, source: df.Source) -> Iterator[df.Record | df.Drop]:
        fields: dict[str, str] = {}
        try:
            for row in named_rows(source, self.find, self.quotes, None if self.sheet is None else str(self.sheet)):
                if isinstance(row, df.Drop):
                    yield row
                    continue
                fields = fields or self.find(row) or {}
                item = self.record(row, fields)
                # Splits and leak checks go by document, so an id must be the same whichever program saved it.
                if isinstance(item, df.Record) and item.doc:
                    item.doc = plain_number(item.doc)
                if _FORMULA_ERRORS.isdisjoint(map(row.get, fields)):
                    yield item
                else:
                    record = item.row if isinstance(item, df.Drop) else item
                    yield df.Drop("a cell holds a spreadsheet's error, such as #NAME?", record)
        except NoHeaderError as first_row:
            raise df.DiscoFrameError(
                f'no row names the columns {self.wanted()}. The file starts "{str(first_row)[:120]}". '
                "Add a header, or name yours in the reader's options, as in table:left=first,right=second."
            ) from None
