from typing import Annotated

import typer

import discoframe as df
from discoframe.cli.console import console, note

app = typer.Typer(help="Show or clear what is kept between runs.", rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def _default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        show()


@app.command()
def show() -> None:
    """List the parts of the cache, with their sizes."""
    from discoframe.report.table import Table
    from discoframe.runtime.cache import size_limit

    sizes = df.cache_sizes()
    rows = [[name, _size(size)] for name, size in (*sizes.items(), ("total", sum(sizes.values())))]
    console().print(f"The cache is {df.cache_folder()}.", markup=False, soft_wrap=True)
    Table("", ["part", "size"], rows, note=f"Cached work is kept within {_size(size_limit())}.").print(console())


@app.command()
def clear(
    parts: Annotated[list[str] | None, typer.Argument(metavar="[PART]...", help="By default, every part.")] = None,
) -> None:
    """Delete what is kept. Jobs that are running go on unharmed."""
    note(f"Freed {_size(df.clear_cache(parts or ()))}.")
    if not parts and (left := df.cache_sizes().get("scratch")):
        note(f"{_size(left)} of pairs may be in use. If no other machine has a job running, clear the part scratch.")


def _size(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
