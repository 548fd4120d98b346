"""Finding the header of a table of documents, whose columns may have any names."""

import re
from collections import Counter
from statistics import median_low

import discoframe as df
from discoframe_plugins.readers.grid import TITLE_LINES, Grid, several_sheets

Rows = list[list[str]]

_ROWS = 100
_DATA = re.compile(r"[-+]?\d[\d.,:/ -]*|.*[.!]", re.DOTALL)
"""A number, a date or the end of a sentence, which a column's name seldom is."""


def find_header(grid: Grid, text: str | None) -> tuple[list[str], str]:
    """The header's cells, and its sheet or delimiter. `text` is the name of the text's column, if the user gave one."""
    parts = {name: rows for name, rows in grid.beginnings(_ROWS).items() if rows}
    if not parts:
        return [], ""
    if grid.is_workbook:
        name = _sheet(parts, text)
        return _header(parts[name], text), name
    delimiter = max(parts, key=lambda each: _regularity(parts[each]))
    header = _header(parts[delimiter], text, grid.source.opening())
    # With one column, the commas in its rows are text.
    return header, delimiter if len(header) > 1 else "\t"


def _sheet(sheets: dict[str, Rows], text: str | None) -> str:
    """The one with text. A cover sheet has a few lines of it too, but under no usual name."""
    headers = {name: _header(rows, text) for name, rows in sheets.items()}
    prose = {name: sum(any(map(df.TextColumns.is_prose, row)) for row in rows) for name, rows in sheets.items()}
    named = [name for name, header in headers.items() if _names(header, text) and (text or prose[name])]
    likely = [name for name in sheets if name in named or (not text and prose[name] and len(headers[name]) > 1)]
    most = max([prose[name] for name in named], default=0)
    likely = [name for name in likely if name in named or prose[name] >= most]
    if len(likely) > 1:
        raise several_sheets(likely, "text")
    return likely[0] if likely else max(sheets, key=lambda name: len(sheets[name]))


def _regularity(rows: Rows) -> float:
    """A table's own delimiter parts nearly every row, and into equally many cells."""
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return (widths.total() + max(widths.values(), default=0)) / len(rows)


def _header(rows: Rows, text: str | None, opening: str = "") -> list[str]:
    """The first row that is as wide as those below it. One with a known name comes before one that only looks right."""
    wide = [
        row
        for number, row in enumerate(rows[:TITLE_LINES])
        if sum(map(bool, row)) > 1 or (row[-1] and not row[0] and _names(row, text))
        if _extent(row) >= median_low(list(map(_extent, rows[number + 1 :])) or [0])
    ]
    for row in wide:
        if _names(row, text) and (text or not any(map(df.TextColumns.is_prose, row)) or row is wide[0]):
            return row
    above = rows[: rows.index(wide[0])] if wide else rows[:TITLE_LINES]
    lone = next((row for row in reversed(above) if _extent(row) == 1 and _names(row, text)), None)
    if not (wide and lone):
        return lone or next(iter(wide), rows[0])
    # The lone name heads one column whose texts hold commas, unless it is a title above a regular table.
    header, *below = rows[len(above) :]
    is_prose = any(map(_DATA.fullmatch, header)) or ", ".join(header) in opening
    return header if below and not is_prose and {len(row) for row in below} == {len(header)} else lone


def _names(row: list[str], text: str | None) -> bool:
    if text:
        return df.column_key(text) in map(df.column_key, row)
    return any(map(df.TextColumns.is_usual, row)) and not any(
        cell[:1].isdigit() and _DATA.fullmatch(cell) for cell in row
    )


def _extent(row: list[str]) -> int:
    return max(number for number, cell in enumerate(row, 1) if cell)
