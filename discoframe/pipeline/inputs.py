"""Finding the files behind paths, folders and globs, and the reader for each."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal, TypeAlias

from attrs import frozen

from discoframe.data.errors import DiscoFrameError, located
from discoframe.data.funnel import Stage
from discoframe.data.source import Source, plain_name
from discoframe.pipeline.engine import Engine
from discoframe.plugin.component import Choice, Component
from discoframe.plugin.spec import Entry

PathLike: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = Literal["documents", "pairs"]


@frozen
class Inputs:
    """Files, each with its reader, found and checked but not yet read."""

    files: tuple[tuple[Source, Component[Any]], ...]
    skipped: Stage | None = None
    """Counts the files of a folder that no reader claims."""

    @property
    def given_layers(self) -> frozenset[str]:
        """The layers that every file brings with it."""
        provided = [reader.layers("provides") for _, reader in self.files]
        return frozenset.intersection(*provided) if provided else frozenset()


def find_inputs(
    engine: Engine, paths: PathLike | Iterable[PathLike], content: Content, reader: Choice | None = None
) -> Inputs:
    """A file that is named twice is read once."""
    chosen = engine.build("reader", reader).checked() if reader is not None else None
    built: dict[str, Component[Any]] = {}
    files: dict[Path | None, tuple[Source, Component[Any]]] = {}
    skipped: Counter[str] = Counter()

    def reader_for(source: Source, named: bool) -> Component[Any] | None:
        entry = _claimant(engine, source)
        name = engine.registry.name_of(entry) if entry else None
        if name is None and named and (content == "documents" or source.path is None):
            name = engine.registry.defaults.readers.get(content)
        if name is None and named:
            suffixes = sorted({suffix for entry in engine.registry.entries("reader") for suffix in entry.spec.suffixes})
            raise DiscoFrameError(
                f"{source.name}: no reader claims this file. Use one of {', '.join(suffixes)}, or name the reader."
            )
        if name and name not in built:
            built[name] = engine.build("reader", name).checked()
        return built[name] if name else None

    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        found = list(_sources(os.fspath(path), engine.base))
        if chosen:
            own = chosen.entry.spec.suffixes if chosen.entry else ()
            strict = any(source.suffix in own for source, named in found if not named)
            readers = [chosen if named or not strict or source.suffix in own else None for source, named in found]
        else:
            readers = [reader_for(source, named) for source, named in found]
        if not any(readers):
            raise DiscoFrameError(f"{path} holds no file that a reader claims. Name the files, or the reader.")
        for (source, _), component in zip(found, readers, strict=True):
            if component:
                files.setdefault(source.path and source.path.resolve(), (source, component))
            else:
                skipped[f"no reader for {source.suffix or 'files without a suffix'}"] += 1
    if not files:
        raise DiscoFrameError("no input was named.")
    stage = Stage("find files", len(files) + skipped.total(), len(files), skipped, "files") if skipped else None
    return Inputs(tuple(files.values()), stage)


def _claimant(engine: Engine, source: Source) -> Entry | None:
    """The reader that claims the suffix. Where several or none do, the start of the file decides."""
    readers = engine.registry.entries("reader")
    claimants = [entry for entry in readers if source.suffix in entry.spec.suffixes]
    if len(claimants) == 1:
        return claimants[0]
    with located(source.name), source.open() as file:
        start = file.read(4096).decode("utf-8-sig", "replace").lstrip()
    fitting = [entry for entry in claimants or readers if entry.spec.opening and re.match(entry.spec.opening, start)]
    return max(fitting, key=lambda entry: len(entry.spec.opening), default=next(iter(claimants), None))


def _sources(text: str, base: Path) -> Iterator[tuple[Source, bool]]:
    """Each file, and whether the user named it, as against a folder that holds it."""
    if text == "-":
        yield Source(None), True
        return
    path = base / Path(text).expanduser()
    root, matches = path.parent, [path]
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on text too long to be a name)
        pattern = Path(text).expanduser()
        root = base.joinpath(*takewhile(lambda part: not glob.has_magic(part), pattern.parts))
        matches = sorted(base / name for name in glob.iglob(str(pattern), root_dir=base, recursive=True))  # noqa: PTH207
        if not matches:
            shown = str(path) if len(str(path)) < 300 else f"{str(path)[:80]}..."
            raise DiscoFrameError(f"there is no file {'that matches ' if glob.has_magic(text) else ''}{shown}.")
    for match in matches:
        if match.is_dir():
            top = match if match == path else root
            yield from ((_source(file, top), False) for file in _walk(match))
        else:
            yield _source(match, root), True


def _walk(folder: Path) -> Iterator[Path]:
    for entry in sorted(folder.iterdir()):
        if entry.name.startswith((".", "~$", "__MACOSX")):
            continue
        if not entry.is_dir():
            yield entry
        elif not (entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())):
            yield from _walk(entry)


def _source(path: Path, root: Path) -> Source:
    return Source(path, plain_name(path.relative_to(root)).with_suffix("").as_posix())
