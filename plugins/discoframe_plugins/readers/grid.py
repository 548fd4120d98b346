"""Rows of cells under a header, from delimited text or a workbook, as people really save them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import Literal
from unicodedata import normalize

import discoframe as df
from discoframe_plugins.readers.workbook import Row, sheets

_DELIMITERS = ("\t", ",", ";", "|")
_TITLE_LINES = 30
_RESPELT_NUMBER = re.compile(r"\d{1,18}\.0|\d(\.\d{1,18})?E\+\d\d?")

Quotes = Literal["auto", "spreadsheet", "text"]
IsHeader = Callable[[list[str]], object]


class NoHeaderError(df.DiscoFrameError):
    """No row near the top is the header. The message is the table's first row."""


def named_rows(
    source: df.Source, is_header: IsHeader, quotes: Quotes = "auto", sheet: str | None = None
) -> Iterator[dict[str, str] | df.Drop]:
    """Each row below the header, by column name. Rows above it are a title, and empty rows are no rows."""
    workbook = source.suffix == ".xlsx" or source.opening().startswith("PK\x03\x04")
    rows = _sheet(source, is_header, sheet) if workbook else _delimited(source, is_header, quotes)
    _, header = next(rows, (0, []))
    width, blanks = 0, [""] * len(header)
    for source.line, cells in rows:
        if not any(cells):
            continue
        # Rows may all end in empty cells. One that alone is too long has had a cell split in two.
        width = width or max(len(header), len(cells))
        if any(cells[len(header) :]) or (len(cells) > width and not workbook):
            advice = "Give its column a name." if workbook else "Put quotes around text that holds the delimiter."
            raise df.DiscoFrameError(f"the row has {len(cells)} cells and the header {len(header)}. {advice}")
        if cells[: len(header)] == header:
            yield df.Drop("repeats the header")
        else:
            row = dict(zip(header, cells + blanks, strict=False))
            row.pop("", None)
            yield row


def plain_number(cell: str) -> str:
    """`12` for the `12.0` of pandas or the `1.2E+01` of Excel. Other text stays, and so do `007` and `1.10`."""
    if _RESPELT_NUMBER.fullmatch(cell) and (number := Decimal(cell)) == int(number):
        return str(int(number))
    return normalize("NFKC", cell) if cell.isdecimal() else cell


def _sheet(source: df.Source, is_header: IsHeader, wanted: str | None) -> Iterator[Row]:
    """The header and the rows below it, from the one sheet that has a header."""
    found, names, first = {}, [], None
    for name, rows in sheets(source):
        names.append(name)
        for source.line, cells in islice(rows, _TITLE_LINES) if wanted in (None, name) else ():
            first = first or ", ".join(filter(None, cells))
            if is_header(cells):
                found[name] = chain([(source.line, cells)], rows)
                break
    source.line = 0
    if wanted is not None and wanted not in names:
        raise df.DiscoFrameError(f'there is no sheet "{wanted}". {df.suggest(wanted, names)}')
    if len(found) > 1:
        raise df.DiscoFrameError(
            f'the sheets {", ".join(found)} all hold pairs. Choose one, as in table:sheet="{next(iter(found))}".'
        )
    if first and not found:
        raise NoHeaderError(first)
    return chain(*found.values())


def _delimited(source: df.Source, is_header: IsHeader, quotes: Quotes) -> Iterator[Row]:
    """The header and the rows below it. The delimiter is the one that makes a line the header."""
    first = ""
    for line in islice(filter(str.strip, source.lines()), _TITLE_LINES):
        first = first or line.strip()
        for delimiter in _DELIMITERS:
            header = _stripped(next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True)))
            if is_header(header):
                start = source.line
                if quotes == "auto":
                    quotes = "spreadsheet" if delimiter != "\t" else _quoting(source, start, len(header))
                rows = _quoted if quotes == "spreadsheet" else _unquoted
                return chain([(start, header)], rows(source, start, delimiter))
    source.line = 0
    if first:
        raise NoHeaderError(first)
    return iter(())


def _quoting(source: df.Source, start: int, width: int) -> Quotes:
    """Spreadsheets quote their cells. Tab-separated files from scripts do not, and their quotes are text."""
    lines = (cells for _, cells in _unquoted(source, start, "\t") if any(cells))
    whole_lines = all(len(cells) >= width and not any(cells[width:]) for cells in lines)
    try:
        for source.line, cells in _quoted(source, start, "\t"):  # noqa: B020
            if whole_lines and any("\t" in cell or "\n" in cell for cell in cells):
                return "text"
            if any("\t" in cell and "\n" in cell for cell in cells):
                raise df.DiscoFrameError("a quote opens here and closes rows later.")
    except df.DiscoFrameError as error:
        if whole_lines:
            return "text"
        raise df.DiscoFrameError(f"{error} Say what quotes are: table:quotes=text or quotes=spreadsheet.") from None
    return "spreadsheet"


def _unquoted(source: df.Source, start: int, delimiter: str) -> Iterator[Row]:
    return ((source.line, _stripped(line.split(delimiter))) for line in islice(source.lines(), start, None))


def _quoted(source: df.Source, start: int, delimiter: str) -> Iterator[Row]:
    lines = (line + "\n" for line in islice(source.lines(), start, None))
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    first = start + 1
    try:
        for cells in reader:
            yield first, _stripped(cells)
            first = start + reader.line_num + 1
    except csv.Error as error:
        source.line = first
        raise df.DiscoFrameError(
            f"{error}. A cell that starts with a quote must end with one, and quotes inside it must be doubled."
        ) from None


def _stripped(cells: Iterable[str]) -> list[str]:
    return list(map(str.strip, cells))
