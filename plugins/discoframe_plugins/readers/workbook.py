"""The cells of an Excel workbook, as text."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from io import BytesIO
from typing import Any
from zipfile import ZipFile

import discoframe as df

Row = tuple[int, list[str]]
"""A row's first line, and its cells."""

_EXCEL_ROWS = 1_048_576


def sheets(source: df.Source) -> list[tuple[str, Iterator[Row]]]:
    """Each visible sheet's name and rows. A formula gives the value that it last had."""
    # With defusedxml installed, openpyxl refuses XML entities.
    from openpyxl import load_workbook

    file = BytesIO(source.data())
    with _refusing_damage():
        if sum(member.file_size for member in ZipFile(file).infolist()) > df.limits.TEXT_BYTES:
            raise df.DiscoFrameError(f"unpacks to more than {df.limits.TEXT_BYTES // 10**6} MB. Save it as CSV.")
        book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
    return [(sheet.title, _rows(source, sheet)) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _rows(source: df.Source, sheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    # Some programs record a sheet's size wrongly, and openpyxl would stop at it.
    sheet.reset_dimensions()
    with _refusing_damage():
        for source.line, cells in enumerate(sheet.iter_rows(), 1):
            if source.line > _EXCEL_ROWS:
                raise df.DiscoFrameError("the sheet has more rows than Excel allows, so it is damaged.")
            if cells:
                yield source.line, [unescape(_text(cell.value)).replace("\r\n", "\n").strip() for cell in cells]


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return "" if value is None else str(value)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    """openpyxl has no error class of its own: damage comes out as whatever its parsers raise."""
    try:
        yield
    except (df.DiscoFrameError, MemoryError):
        raise
    except Exception as error:
        cause = error.__cause__ or error
        what = "it declares XML entities" if type(cause).__name__ == "EntitiesForbidden" else str(cause)[:200]
        raise df.DiscoFrameError(f"cannot be read as an Excel workbook: {what}. Save it as .xlsx or CSV.") from None
