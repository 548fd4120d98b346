"""A table of relations as CSV, as an Excel workbook or as Parquet."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain, islice
from typing import Any, BinaryIO

from discoframe.report.relation_table import ROLES, RelationTable

_FORMULA = re.compile(r"(?![-+]?(?:\d++[.,]?\d*+|\.\d++)(?:[eE][-+]?\d+)?%?\Z)(?:[\t\r]|\s*[-+=@＝＋－＠])")
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_LIKE_AN_ESCAPE = re.compile("_(?=x[0-9A-Fa-f]{4}_)")
_SHEET_ROWS = 1_048_575
_EXACT_IN_EXCEL = 10**15
_WIDTHS = {"label": 26, "score": 7} | dict.fromkeys(("left", "right", *ROLES), 40)


def csv_lines(rows: Iterable[Iterable[Any]], delimiter: str = ",") -> str:
    """An apostrophe goes before text that a spreadsheet would run as a formula."""
    text = StringIO()
    csv.writer(text, delimiter=delimiter).writerows([list(map(_csv_cell, row)) for row in rows])
    return text.getvalue()


def write_csv(table: RelationTable, file: BinaryIO, delimiter: str = ",") -> None:
    for rows in chain([[list(table.columns)]], table.batches()):
        file.write(csv_lines(rows, delimiter).encode(errors="replace"))


def write_workbook(table: RelationTable, file: BinaryIO) -> None:
    """Every string is stored as a string. Rows beyond the last that Excel allows go on in further sheets."""
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    def cell(value: Any, font: Font | None = None) -> Any:
        if value is None or (isinstance(value, int | float) and abs(value) < _EXACT_IN_EXCEL):
            return value
        made = WriteOnlyCell(sheet, _LIKE_AN_ESCAPE.sub("_x005F_", _NOT_IN_XML.sub("\ufffd", _text(value))))
        made.data_type = "s"
        if font:
            made.font = font
        return made

    book, rows = Workbook(write_only=True), chain.from_iterable(table.batches())
    while (first := list(islice(rows, 1))) or not book.worksheets:
        sheet = book.create_sheet(f"Relations {len(book.worksheets) + 1}" if book.worksheets else "Relations")
        for number, name in enumerate(table.columns, 1):
            sheet.column_dimensions[get_column_letter(number)].width = _WIDTHS.get(name, 14)
        sheet.freeze_panes = "A2"
        sheet.append([cell(name, Font(bold=True)) for name in table.columns])
        last = 1
        for last, row in enumerate(chain(first, islice(rows, _SHEET_ROWS - 1)), 2):  # noqa: B007
            sheet.append(list(map(cell, row)))
        sheet.auto_filter.ref = f"A1:{get_column_letter(len(table.columns))}{last}"
    book.save(file)


def write_parquet(table: RelationTable, file: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    types = {str: pa.string(), float: pa.float64(), int: pa.int64(), bool: pa.bool_()}
    schema = pa.schema([(name, types[kind]) for name, kind in table.columns.items()])
    with pq.ParquetWriter(file, schema, compression="zstd") as writer:
        for rows in filter(None, table.batches()):
            columns = [list(_typed(column, kind)) for column, kind in zip(zip(*rows), table.columns.values())]  # noqa: B905
            writer.write_table(pa.table(columns, schema=schema))


def _typed(values: Iterable[Any], kind: type) -> Iterator[Any]:
    return (None if value is None else _text(value) if kind is str else kind(value) for value in values)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)


def _csv_cell(value: Any) -> Any:
    if type(value) is str:
        return f"'{value}" if _FORMULA.match(value) else value
    return _text(value) if isinstance(value, list | tuple | dict) else value
