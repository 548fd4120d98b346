from pathlib import Path
from typing import Annotated, Literal

import typer

from discoframe.cli.arguments import Output
from discoframe.cli.console import console, write_lines


def compare(
    runs: Annotated[
        list[Path], typer.Argument(metavar="RUN...", help="Folders that `run` wrote. The first is the baseline.")
    ],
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
) -> None:
    """Set finished runs side by side, with a paired test where they share their test pairs."""
    from discoframe.report.comparing import comparison_table
    from discoframe.report.exports import FORMATS

    table = comparison_table(runs, metric)
    if form or output:
        by_suffix = {each.suffix: name for name, each in FORMATS.items()}
        name = form or by_suffix.get(output.suffix.lower() if output else "", "markdown")
        write_lines([FORMATS[name].write(table).removesuffix("\n").encode()], output)
    else:
        table.print(console())
