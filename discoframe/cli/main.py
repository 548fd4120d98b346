"""The `discoframe` program."""

import atexit
import gc
import os
import sys
from typing import Annotated

import typer

from discoframe.cli import (
    analyze,
    annotate,
    cache,
    compare,
    doctor,
    encode,
    evaluate,
    fetch,
    filter,
    mine,
    plugins,
    predict,
    run,
    train,
)
from discoframe.cli.arguments import with_groups_expanded
from discoframe.cli.console import fit_any_console
from discoframe.errors import DiscoFrameError

app = typer.Typer(
    help="Find the discourse relation between two spans of text.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    analyze.analyze,
    run.run,
    mine.mine,
    filter.filter,
    annotate.annotate,
    encode.encode,
    train.train,
    predict.predict,
    evaluate.evaluate,
    compare.compare,
    fetch.fetch,
    doctor.doctor,
):
    app.command()(with_groups_expanded(command))
app.add_typer(plugins.app, name="plugins")
app.add_typer(cache.app, name="cache")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"discoframe {version('discoframe')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Show the version.")] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """A user's mistake exits with 2 and one message. Set `DISCOFRAME_TRACEBACK=1` for the traceback."""
    # The collector's last pass over all that was imported would take a tenth of a second, and free nothing of use.
    atexit.register(gc.freeze)
    fit_any_console()
    try:
        app(arguments, prog_name="discoframe")
    except (DiscoFrameError, OSError) as error:
        if os.environ.get("DISCOFRAME_TRACEBACK"):
            raise
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
