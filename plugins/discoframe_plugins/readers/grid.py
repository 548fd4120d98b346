"""Rows of cells under a header, from delimited text or a workbook, as people really save them."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from decimal import Decimal
from functools import cached_property, partial
from itertools import chain, count, islice, starmap
from typing import Any, Literal
from unicodedata import normalize

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.workbook import Row, sheets

_DELIMITERS = ("\t", ",", ";", "|")
TITLE_LINES = 30
WORTH_ARROW = 2_000_000
_FIRST_LINES = 500
_LONGEST_LINE = 100_000
_RESPELT_NUMBER = re.compile(r"\d{1,18}\.0|\d(\.\d{1,18})?E\+\d\d?")

Quotes = Literal["auto", "spreadsheet", "text"]
NamedRow = dict[str, str] | df.Drop
IsHeader = Callable[[list[str]], object]


class NoHeaderError(df.DiscoFrameError):
    """No row near the top is the header. The message is the table's first row."""


class Header:
    """Gives the cells of each row their names."""

    def __init__(self, cells: list[str], source: df.Source, in_workbook: bool) -> None:
        self.cells, self.keys = cells, _distinct(cells)
        self.names = list(filter(None, self.keys))
        self.width = 0
        """That of the first row, once it has been read."""
        self._source, self._in_workbook, self._blanks = source, in_workbook, [""] * len(cells)

    def named(self, line: int, cells: list[str]) -> NamedRow | None:
        """None for an empty row."""
        self._source.line, size = line, len(self.cells)
        if not any(cells):
            return None
        # Rows may all end in empty cells. One that alone is too long has had a cell split in two.
        self.width = self.width or max(size, len(cells))
        if any(cells[size:]) or (len(cells) > self.width and not self._in_workbook):
            advice = (
                "Give its column a name." if self._in_workbook else "Put quotes around text that holds the delimiter."
            )
            raise df.DiscoFrameError(f"the row has {len(cells)} cells and the header {size}. {advice}")
        if cells[:size] == self.cells:
            return df.Drop("repeats the header")
        row = dict(zip(self.keys, cells + self._blanks, strict=False))
        row.pop("", None)
        return row


@frozen(slots=False)
class Grid:
    """A table's file. `sheet` is the one that the user chose, if it is a workbook."""

    source: df.Source
    quotes: Quotes = "auto"
    sheet: str | None = None

    @cached_property
    def is_workbook(self) -> bool:
        return self.source.suffix == ".xlsx" or self.source.opening().startswith("PK\x03\x04")

    @cached_property
    def _sheets(self) -> dict[str, Callable[[], Iterator[Row]]]:
        every = sheets(self.source)
        if self.sheet is not None and self.sheet not in every:
            raise df.DiscoFrameError(f'there is no sheet "{self.sheet}". {df.suggest(self.sheet, every)}')
        return {name: rows for name, rows in every.items() if self.sheet in (None, name)}

    @cached_property
    def _first_lines(self) -> list[str]:
        return [line[:_LONGEST_LINE] + "\n" for line in islice(self.source.lines(), _FIRST_LINES)]

    def beginnings(self, most: int) -> dict[str, list[list[str]]]:
        """The first rows that are not empty: by sheet, or by each delimiter that the text might have."""
        found: dict[str, Iterator[list[str]]]
        if self.is_workbook:
            found = {name: (cells for _, cells in rows()) for name, rows in self._sheets.items()}
        else:
            found = {delimiter: _leniently(self._first_lines, delimiter) for delimiter in _DELIMITERS}
        beginnings = {name: list(islice(filter(any, rows), most)) for name, rows in found.items()}
        self.source.line = 0
        return beginnings

    def rows(self, is_header: IsHeader, part: str | None = None) -> tuple[list[str], Iterator[NamedRow]]:
        """The columns' names, and each row below the header. Rows above it are a title, and empty rows are no rows.

        `part` is a key of `beginnings`, if the sheet or the delimiter is already known.
        """
        header, rows = self.body(is_header, part)
        return header.names, (row for row in starmap(header.named, rows) if row is not None)

    def body(self, is_header: IsHeader, part: str | None = None, *, bulk: bool = False) -> tuple[Header, Iterator[Any]]:
        """The header, and each `Row` below it. With `bulk`, a large file's come as `Cells` while they are regular."""
        rows = self._sheet(is_header, part) if self.is_workbook else self._delimited(is_header, part, bulk)
        return Header(next(rows, (0, []))[1], self.source, self.is_workbook), rows

    def _sheet(self, is_header: IsHeader, chosen: str | None) -> Iterator[Row]:
        """The header and the rows below it, from the one sheet that has a header."""
        found, first, source = {}, None, self.source
        for name in [chosen] if chosen else self._sheets:
            rows = self._sheets[name]()
            for source.line, cells in islice((row for row in rows if any(row[1])), TITLE_LINES):
                first = first or ", ".join(filter(None, cells))
                if is_header(cells):
                    found[name] = chain([(source.line, cells)], rows)
                    break
        source.line = 0
        if len(found) > 1:
            raise several_sheets(list(found), "pairs")
        if first and not found:
            raise NoHeaderError(first)
        return chain(*found.values())

    def _delimited(self, is_header: IsHeader, chosen: str | None, bulk: bool) -> Iterator[Any]:
        """The header and the rows below it. The delimiter is the one that makes a line the header."""
        first, source, quotes, lines = "", self.source, self.quotes, self._first_lines
        for at in islice((at for at, line in enumerate(lines) if line.strip()), TITLE_LINES):
            first = first or lines[at].strip()
            for delimiter in chosen or _DELIMITERS:
                source.line, header = at + 1, next(_leniently(lines[at:], delimiter), [])
                if is_header(header):
                    # A survey's questions may hold line breaks.
                    start = at + next(n for n in count(1) if next(_leniently(lines[at : at + n], delimiter)) == header)
                    if quotes == "auto":
                        plain = delimiter == "\t" and len(header) > 1
                        quotes = _quoting(source, start, len(header)) if plain else "spreadsheet"
                    return chain([(start, header)], _below(source, start, delimiter, len(header), quotes, bulk))
        source.line = 0
        if first:
            raise NoHeaderError(first)
        return iter(())


def several_sheets(names: list[str], content: str) -> df.DiscoFrameError:
    return df.DiscoFrameError(
        f'the sheets {", ".join(names)} all hold {content}. Choose one, as in table:sheet="{names[0]}".'
    )


def plain_number(cell: str) -> str:
    """`12` for the `12.0` of pandas or the `1.2E+01` of Excel. Other text stays, and so do `007` and `1.10`."""
    if _RESPELT_NUMBER.fullmatch(cell) and (number := Decimal(cell)) == int(number):
        return str(int(number))
    return normalize("NFKC", cell) if cell.isdecimal() else cell


def _distinct(header: list[str]) -> list[str]:
    """A name that comes again is numbered, so that neither column is lost."""
    seen, names = Counter[str](), []
    for name in header:
        seen[name] += 1
        names.append(f"{name} ({seen[name]})" if name and seen[name] > 1 else str(name))
    return names


def _leniently(lines: Iterable[str], delimiter: str) -> Iterator[list[str]]:
    """For a guess. A fault is reported when the file is read in earnest."""
    with suppress(csv.Error):
        yield from map(_stripped, csv.reader(lines, delimiter=delimiter, skipinitialspace=True))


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


def _below(source: df.Source, start: int, delimiter: str, width: int, quotes: Quotes, bulk: bool) -> Iterator[Any]:
    rows = partial(_quoted if quotes == "spreadsheet" else _unquoted, source, delimiter=delimiter)
    if not (bulk and is_large(source)):
        return rows(start)
    from discoframe_plugins.readers.delimited import regular_cells

    return regular_cells(source, start, delimiter, width, quotes == "spreadsheet", rows)


def is_large(source: df.Source) -> bool:
    """Whether Arrow would save more time on it than it takes to import."""
    with source.open() as file:
        return len(file.read(WORTH_ARROW)) == WORTH_ARROW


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
        long = " Give longer texts as Parquet or JSON Lines." if "field limit" in str(error) else ""
        raise df.DiscoFrameError(
            f"{error}. A cell that starts with a quote must end with one, and quotes inside it must be doubled.{long}"
        ) from None


def _stripped(cells: Iterable[str]) -> list[str]:
    return list(map(str.strip, cells))
