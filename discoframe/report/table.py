"""A plain table, which the terminal and each file format set in their own way."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from attrs import frozen

from discoframe.data.funnel import Stage
from discoframe.report.cells import Number, count

if TYPE_CHECKING:
    from rich.console import Console


@frozen
class Table:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: Sequence[int] = (0,)
    """The other columns hold numbers."""
    marked: int | None = None
    """A row to emphasise."""
    note: str = ""

    def print(self, console: "Console") -> None:
        from rich import box
        from rich.table import Table as RichTable
        from rich.text import Text

        drawn = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for i, name in enumerate(self.header):
            drawn.add_column(Text(name), justify="left" if i in self.text_columns else "right", overflow="fold")
        for i, row in enumerate(self.rows):
            drawn.add_row(*map(Text, row), style="bold green" if i == self.marked else None)
        for part in (Text(self.title, "bold"), drawn if self.rows else None, self.note and Text(self.note, "dim")):
            if part:
                console.print(part)
        console.print()


def funnel_table(stages: Sequence[Stage]) -> Table:
    named = any(stage.data for stage in stages)
    rows = []
    for i, stage in enumerate(stages):
        reasons = "\n".join(f"{size:,} {reason}" for reason, size in stage.dropped.most_common())
        taken = Number.of(f"{stage.taken:,} {stage.unit}", str(stage.taken), unit=stage.unit)
        data = [stage.data if i == 0 or stages[i - 1].data != stage.data else ""] if named else []
        rows.append([*data, stage.name, taken, count(stage.kept), reasons])
    header = ["data"] * named + ["stage", "in", "kept", "dropped"]
    return Table("Funnel", header, rows, (0, 1, 4) if named else (0, 3))
