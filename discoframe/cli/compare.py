from pathlib import Path
from typing import Annotated, Literal

import typer

from discoframe.cli.arguments import By, Column, Labels, Output, Plugins, Reader, Types
from discoframe.cli.console import console, working, write_lines
from discoframe.errors import DiscoFrameError


def compare(
    systems: Annotated[
        list[Path],
        typer.Argument(
            metavar="SYSTEM...", help="Folders that `run` wrote, or files of predictions. The first is the baseline."
        ),
    ],
    gold: Annotated[
        list[str] | None, typer.Option("--gold", metavar="GOLD", help="The labelled file that they are all scored on.")
    ] = None,
    metric: Annotated[
        Literal["accuracy", "macro_f1"],
        typer.Option("--metric", metavar="accuracy|macro_f1", help="The score to compare."),
    ] = "accuracy",
    form: Annotated[
        Literal["markdown", "latex", "csv"] | None,
        typer.Option(
            "--format",
            metavar="markdown|latex|csv",
            help="By default, what the output's suffix says, or a table for the terminal.",
        ),
    ] = None,
    output: Output = None,
    by: By = None,
    column: Column = None,
    reader: Reader = None,
    types: Types = None,
    labels: Labels = None,
    plugins: Plugins = None,
) -> None:
    """Set runs or files of predictions side by side, with a paired test where they share their test data."""
    from discoframe.report.comparing import comparison_table
    from discoframe.report.entrants import gold_contests, stored_contests
    from discoframe.report.exports import FORMATS, format_of
    from discoframe.stages.engine import Engine
    from discoframe.stages.gold import GoldFiles
    from discoframe.stages.labels import selection

    name = form or format_of(output) or "markdown"
    inputs = [*(gold or ()), *(str(each) for each in systems if each.is_file())]
    with working(plugins, output, inputs=inputs, tables=[name]) as registry:
        if gold:
            engine = Engine(registry, jobs=1)
            files = GoldFiles.find(engine, gold, reader, selection(engine, types or (), labels))
            contests = gold_contests(systems, files, column)
        elif column or reader or types or labels:
            raise DiscoFrameError("--column, --reader, --type and --labels say how to read --gold. Name that file too.")
        else:
            contests = stored_contests(systems)
        table = comparison_table(contests, metric, by or ())
    if form or output:
        write_lines([FORMATS[name].write(table).removesuffix("\n").encode()], output)
    else:
        table.print(console())
