"""What commands show: progress and the funnel on standard error, records on standard output."""

import codecs
import gc
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from io import TextIOWrapper
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from discoframe.errors import DiscoFrameError
from discoframe.files.atomic import check_file, replacing_file

if TYPE_CHECKING:
    from rich.console import Console

    from discoframe.data.funnel import Stage
    from discoframe.data.pairset import PairSet
    from discoframe.plugin.registry import Registry

_WIDTH_OF_A_FILE = 200
_PLAINER = {"–": "-", "—": "-", "→": "->", "×": "x", "·": ".", "…": "...", "‘": "'", "’": "'", "“": '"', "”": '"'}
_TABLES = ("csv", "tsv", "xlsx", "parquet")


def fit_any_console() -> None:
    """Show a character that the console's encoding lacks as its plain likeness, or else as a question mark."""

    def plainer(error: UnicodeError) -> tuple[str, int]:
        assert isinstance(error, UnicodeEncodeError)
        return "".join(_PLAINER.get(each, "?") for each in error.object[error.start : error.end]), error.end

    codecs.register_error("discoframe", plainer)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="discoframe")


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    return Console(stderr=stderr, highlight=False, width=None if stream.isatty() else _WIDTH_OF_A_FILE)


@contextmanager
def working(
    plugins: Sequence[Path] | None,
    *outputs: Path | None,
    inputs: Sequence[str] = (),
    texts: Sequence[str] = (),
    tables: Sequence[str] = (),
) -> Iterator["Registry"]:
    """A registry with the user's local plugins and the progress display, once `outputs` are known to be writable.

    `inputs` are the files of pairs that will be read, and `texts` those of documents. The first output may be in
    any of the formats of `tables`.
    """
    from discoframe.plugin.registry import Registry
    from discoframe.report.progress import ProgressDisplay

    # Commands build millions of small objects that form no cycles, which the collector would keep walking.
    gc.set_threshold(200_000)
    registry = Registry(plugins or ())
    for output in filter(None, outputs):
        check_file(output)
        if output.is_file() and _is_input(output, inputs, texts, registry):
            raise DiscoFrameError(f"{output} is also the input, which would be lost. Write to another file.")
        if (form := output.suffix.lower()[1:]) in _TABLES and not (form in tables and output == outputs[0]):
            raise DiscoFrameError(f"{output} would hold JSON Lines, and not a table. Name a .jsonl file.")
    for plugin in plugins or ():
        if plugin.name in registry.broken:
            note(f"note: the plugin {plugin} is broken: {registry.broken[plugin.name]}")
    with ProgressDisplay(console(stderr=True)) as display:
        registry.add(display, "progress")
        yield registry


def _is_input(output: Path, inputs: Sequence[str], texts: Sequence[str], registry: "Registry") -> bool:
    """A folder of texts may hold the pairs that an earlier command found in it, and those are not read."""
    from discoframe.stages.engine import Engine
    from discoframe.stages.inputs import find_sources
    from discoframe.stages.read import holds_no_text

    for path in (*inputs, *texts):
        for source, named in find_sources(path, Path()):
            if source.path and not source.piped and source.path.samefile(output):
                return named or path in inputs or not holds_no_text(Engine(registry, jobs=1), output)
    return False


def is_parquet(output: Path | None) -> bool:
    return output is not None and output.suffix.lower() == ".parquet"


def write_pairs(pairs: "PairSet", output: Path | None) -> None:
    if output and is_parquet(output):
        pairs.save(output)
    else:
        write_lines((record.to_json() for record in pairs.records()), output)


def write_json_lines(values: Iterable[object], output: Path | None) -> None:
    import msgspec

    write_lines(map(msgspec.json.encode, values), output)


def write_lines(lines: Iterable[bytes], output: Path | None) -> None:
    remaining = iter(lines)
    write_blocks(iter(lambda: b"\n".join([*islice(remaining, 256), b""]), b""), output)


def write_blocks(blocks: Iterable[bytes], output: Path | None) -> None:
    if output is None or str(output) == "-":
        sys.stdout.buffer.writelines(blocks)
        sys.stdout.buffer.flush()
    else:
        with replacing_file(output) as file:
            file.writelines(blocks)


def finished_stages(registry: "Registry") -> "list[Stage]":
    """A list that gains each stage as it finishes, for a call that returns no funnel."""
    from discoframe.plugin.events import StageFinished
    from discoframe.plugin.hooks import hookimpl

    stages: list[Stage] = []

    class Counts:
        @hookimpl
        def discoframe_stage_finished(self, event: StageFinished) -> None:
            stages.append(event.stage)

    registry.add(Counts())
    return stages


def show_funnel(stages: "Sequence[Stage]") -> None:
    from discoframe.report.table import funnel_table

    funnel_table(stages).print(console(stderr=True))


def note(message: str) -> None:
    print(message, file=sys.stderr)
