"""The cells of an Excel workbook, as text."""

from collections.abc import Callable, Iterator
from datetime import datetime, time
from functools import partial
from io import BytesIO
from typing import Any

import discoframe as df
from discoframe_plugins.readers.office import refusing_damage, unpacked_size

Row = tuple[int, list[str]]
"""A row's first line, and its cells."""

_EXCEL_ROWS = 1_048_576
_refusing_damage = partial(refusing_damage, "an Excel workbook", "Save it as .xlsx or CSV.")


class Number(str):
    """The text of a cell that holds a number."""

    __slots__ = ()

    @property
    def value(self) -> float:
        return int(self) if self.lstrip("-").isdecimal() else float(self)


def sheets(source: df.Source) -> dict[str, Callable[[], Iterator[Row]]]:
    """For each visible sheet, a function that gives its rows. A formula gives the value that it last had."""
    # With defusedxml installed, openpyxl refuses XML entities.
    from openpyxl import load_workbook

    file = BytesIO(source.data())
    with _refusing_damage():
        if unpacked_size(file) > df.limits.TEXT_BYTES:
            raise df.DiscoFrameError(f"unpacks to more than {df.limits.TEXT_BYTES // 10**6} MB. Save it as CSV.")
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    return {sheet.title: partial(_rows, source, sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"}


def _rows(source: df.Source, sheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    def text(cell: Any) -> str:
        if type(cell.value) in (int, float):
            return _number(cell.value, cell.number_format)
        if isinstance(cell.value, datetime) and cell.value.time() == time():
            return str(cell.value.date())
        return "" if cell.value is None else str(unescape(str(cell.value))).replace("\r\n", "\n").strip()

    # Some programs record a sheet's size wrongly, and openpyxl would stop at it.
    sheet.reset_dimensions()
    with _refusing_damage():
        for source.line, cells in enumerate(sheet.iter_rows(), 1):
            if source.line > _EXCEL_ROWS:
                raise df.DiscoFrameError("the sheet has more rows than Excel allows, so it is damaged.")
            if cells:
                yield source.line, list(map(text, cells))


def _number(value: float, shown_as: str) -> str:
    """A format of zeros alone is how a sheet shows 7 as the id 007."""
    if not float(value).is_integer():
        return Number(value)
    return str(int(value)).zfill(len(shown_as)) if shown_as[1:] and not shown_as.strip("0") else Number(int(value))
