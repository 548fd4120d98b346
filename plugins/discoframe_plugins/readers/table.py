"""Tables of pairs as people keep them."""

import csv
from collections.abc import Iterator, Sequence
from io import StringIO

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import Columns

_DELIMITERS = ("\t", ",", ";", "|")
_TITLE_LINES = 30

Rows = list[tuple[int, list[str]]]
"""Each row's first line, and its cells."""


@frozen(kw_only=True)
class TableReader(Columns):
    """The header is the first row that names both spans. Other columns are carried along."""

    def read(self, source: df.Source) -> Iterator[df.Record | df.Drop]:
        lines = StringIO(source.text(), newline="").readlines()
        if not any(map(str.strip, lines)):
            return
        start, delimiter, header, fields = self._header(source, lines)
        for source.line, cells in _rows(source, lines, start + 1, delimiter, len(header)):  # noqa: B020
            if not any(cells):
                continue
            if any(cells[len(header) :]):
                raise df.DiscoFrameError(
                    f"the row has {len(cells)} cells and the header {len(header)}. "
                    f"Put quotes around text that holds {delimiter!r}."
                )
            if cells[: len(header)] == header:
                yield df.Drop("repeats the header")
            else:
                yield self.record({name: cell for name, cell in zip(header, cells, strict=False) if name}, fields)

    def _header(self, source: df.Source, lines: Sequence[str]) -> tuple[int, str, list[str], dict[str, str]]:
        for start, line in enumerate(lines[:_TITLE_LINES]):
            source.line = start + 1
            for delimiter in _DELIMITERS:
                header = [
                    cell.strip()
                    for cell in next(csv.reader([line[:100_000]], delimiter=delimiter, skipinitialspace=True), [])
                ]
                if fields := self.find(header):
                    return start, delimiter, header, fields
        source.line = 0
        first = next(line for line in lines if line.strip()).strip()[:120]
        raise df.DiscoFrameError(
            f'no row names the columns {self.wanted()}. The file starts "{first}". '
            "Add a header, or name yours in the reader's options, as in table:left=first,right=second."
        )


def _rows(source: df.Source, lines: Sequence[str], start: int, delimiter: str, width: int) -> Rows:
    """Spreadsheets quote their cells. Tab-separated files from scripts do not, and their quotes are text."""
    plain = None
    if delimiter == "\t":
        plain = [(n, [cell.strip() for cell in line.split("\t")]) for n, line in enumerate(lines[start:], start + 1)]
        plain = plain if all(len(cells) == width or not any(cells) for _, cells in plain) else None
    reader = csv.reader(lines[start:], delimiter=delimiter, strict=True, skipinitialspace=True)
    rows: Rows = []
    source.line = start + 1
    try:
        for cells in reader:
            rows.append((source.line, [cell.strip() for cell in cells]))
            source.line = start + reader.line_num + 1
    except csv.Error as error:
        if plain is None:
            raise df.DiscoFrameError(
                f"{error}. A cell that starts with a quote must end with one, and quotes inside it must be doubled."
            ) from None
        return plain
    return plain if plain is not None and len(rows) < len(plain) else rows
