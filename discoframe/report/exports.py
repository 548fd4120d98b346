"""Tables as Markdown, LaTeX and CSV. Whatever a cell holds stays text."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from discoframe.report.cells import Number
from discoframe.report.sheets import csv_lines
from discoframe.report.table import Table

_LATEX = str.maketrans(
    {
        **{character: f"\\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # Straight after a row's end, these would be read as arguments of \\.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "–": "--",
        "±": r"$\pm$",
        "→": r"$\rightarrow$",
    }
)


def markdown(table: Table) -> str:
    def line(cells: Sequence[str], mark: str = "") -> str:
        escaped = (re.sub(r"[\\`*_\[\]<>|&$~]", r"\\\g<0>", _one_line(cell)) for cell in cells)
        return "| " + " | ".join(f"{mark}{cell}{mark}" if cell else "" for cell in escaped) + " |\n"

    rule = "|" + "|".join(":--" if i in table.text_columns else "--:" for i in range(len(table.header))) + "|\n"
    body = "".join(line(row, "**" * (i == table.marked)) for i, row in enumerate(table.rows))
    return line(table.header) + rule + body + (f"\n{table.note}\n" if table.note else "")


def latex(table: Table) -> str:
    """A `tabular` for the booktabs package."""

    def line(cells: Sequence[str], bold: bool = False) -> str:
        escaped = (_one_line(cell).translate(_LATEX) for cell in cells)
        return " & ".join(rf"\textbf{{{cell}}}" if bold and cell else cell for cell in escaped) + " \\\\\n"

    columns = "".join("l" if i in table.text_columns else "r" for i in range(len(table.header)))
    body = "".join(line(row, i == table.marked) for i, row in enumerate(table.rows))
    note = "".join(f"% {_one_line(text)}\n" for text in (table.title, table.note) if text)
    return (
        f"{note}\\begin{{tabular}}{{{columns}}}\n\\toprule\n{line(table.header)}\\midrule\n"
        f"{body}\\bottomrule\n\\end{{tabular}}\n"
    )


def comma_separated(table: Table) -> str:
    """Each number has a column of its own."""
    cells = [[cell.parts if isinstance(cell, Number) else {"": cell} for cell in row] for row in table.rows]
    columns = [
        (i, part)
        for i in range(len(table.header))
        for part in dict.fromkeys(["", *(part for row in cells for part in row[i])])
    ]
    header = [table.header[i] + part for i, part in columns]
    return csv_lines([header, *([row[i].get(part, "") for i, part in columns] for row in cells)])


def _one_line(text: str) -> str:
    return " ".join(text.split())


class Format(NamedTuple):
    suffix: str
    write: Callable[[Table], str]


FORMATS = {"markdown": Format(".md", markdown), "latex": Format(".tex", latex), "csv": Format(".csv", comma_separated)}


def format_of(path: Path | None) -> str | None:
    """The format that a file's suffix stands for."""
    return next((name for name, each in FORMATS.items() if path and path.suffix.lower() == each.suffix), None)
