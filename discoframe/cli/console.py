"""What commands show: progress and the funnel on standard error, records on standard output."""

import gc
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from discoframe.data.atomic import check_file, replacing_file
from discoframe.data.errors import DiscoFrameError

if TYPE_CHECKING:
    from rich.console import Console

    from discoframe.data.funnel import Stage
    from discoframe.plugin.registry import Registry

_WIDTH_OF_A_FILE = 200


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    return Console(stderr=stderr, highlight=False, width=None if stream.isatty() else _WIDTH_OF_A_FILE)


@contextmanager
def working(plugins: Sequence[Path] | None, *outputs: Path | None, inputs: Sequence[str] = ()) -> Iterator["Registry"]:
    """A registry with the user's local plugins and the progress display, once `outputs` are known to be writable."""
    from discoframe.plugin.registry import Registry
    from discoframe.report.progress import ProgressDisplay

    # Commands build millions of small objects that form no cycles, which the collector would keep walking.
    gc.set_threshold(200_000)
    for output in filter(None, outputs):
        check_file(output)
        if output.is_file() and output.resolve() in {Path(path).resolve() for path in inputs}:
            raise DiscoFrameError(f"{output} is also the input, which would be lost. Write to another file.")
        if output.suffix.lower() in (".csv", ".tsv", ".xlsx"):
            raise DiscoFrameError(f"{output} would hold JSON Lines, and not a table. Name a .jsonl file.")
    registry = Registry(plugins or ())
    for plugin in plugins or ():
        if plugin.name in registry.broken:
            note(f"note: the plugin {plugin} is broken: {registry.broken[plugin.name]}")
    with ProgressDisplay(console(stderr=True)) as display:
        registry.add(display, "progress")
        yield registry


def write_lines(lines: Iterable[bytes], output: Path | None) -> None:
    remaining = iter(lines)
    blocks = iter(lambda: b"\n".join([*islice(remaining, 256), b""]), b"")
    if output is None or str(output) == "-":
        sys.stdout.buffer.writelines(blocks)
        sys.stdout.buffer.flush()
    else:
        with replacing_file(output) as file:
            file.writelines(blocks)


def show_funnel(stages: "Sequence[Stage]") -> None:
    from discoframe.report.table import funnel_table

    funnel_table(stages).print(console(stderr=True))


def note(message: str) -> None:
    print(message, file=sys.stderr)
