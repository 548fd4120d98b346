"""Finding the files behind paths, folders and globs, and the reader for each."""

import glob
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Literal, TypeAlias

from attrs import frozen

from discoframe.data.funnel import Stage
from discoframe.errors import DiscoFrameError, located
from discoframe.files.source import Source, plain_name
from discoframe.plugin.component import Choice, Component
from discoframe.plugin.kinds import Reader
from discoframe.plugin.spec import Entry
from discoframe.stages.engine import Engine

PathLike: TypeAlias = str | os.PathLike[str]
Content: TypeAlias = Literal["documents", "pairs"]


@frozen(eq=False)
class Inputs:
    """Files, each with its reader, found and checked but not yet read."""

    files: tuple[tuple[Source, Component[Reader]], ...]
    skipped: Stage | None = None
    """Counts the files of a folder that no reader claims."""
    unnamed: frozenset[Path | None] = frozenset()
    """The files that were found in a folder."""

    @property
    def given_layers(self) -> frozenset[str]:
        """The layers that every file brings with it."""
        provided = [frozenset(reader.provides) for _, reader in self.files]
        return frozenset.intersection(*provided) if provided else frozenset()


def find_inputs(
    engine: Engine,
    paths: PathLike | Iterable[PathLike],
    content: Content,
    reader: Choice | None = None,
    everything: bool = False,
) -> Inputs:
    """A file that is named twice is read once. With `everything`, a folder's `secondary` files are read too."""
    chosen = engine.build(Reader, reader).checked() if reader is not None else None
    build = cache(lambda name: engine.build(Reader, name).checked())
    files: dict[Path | None, tuple[Source, Component[Reader]]] = {}
    unnamed: set[Path | None] = set()
    skipped: Counter[str] = Counter()
    for path in [paths] if isinstance(paths, str | os.PathLike) else paths:
        found = list(find_sources(os.fspath(path), engine.base))
        aside: dict[Path | None, str] = {}
        if chosen:
            readers = [chosen if mine else None for mine in _for_reader(engine, found, chosen.entry)]
        else:
            claims = _claims(engine, [source for source, _ in found])
            names = [
                claim or (_default(engine, source, content) if named else None)
                for (source, named), claim in zip(found, claims, strict=True)
            ]
            aside = _set_aside(engine, found, names, everything, content)
            names = [None if source.path in aside else name for (source, _), name in zip(found, names, strict=True)]
            readers = [build(name) if name else None for name in names]
        if not any(readers):
            raise DiscoFrameError(f"{path} holds no file that a reader claims. Name the files, or the reader.")
        ignored = _ignored([source for source, _ in found], readers)
        for (source, named), component in zip(found, readers, strict=True):
            if source.path and plain_name(source.path) in ignored:
                skipped[f"{source.path.name} is not needed"] += 1
            elif component:
                files.setdefault(source.path and source.path.resolve(), (source, component))
                unnamed.update(() if named else [source.path])
            else:
                skipped[aside.get(source.path) or f"no reader for {source.suffix or 'files without a suffix'}"] += 1
    if not files:
        raise DiscoFrameError("no input was named.")
    _tell_apart([source for source, _ in files.values()])
    ids = Counter(source.id for source, _ in files.values())
    for source, component in files.values():
        # A report is often kept in two formats.
        source.id += source.suffix if ids[source.id] > 1 and is_secondary(component) else ""
    stage = Stage("find files", len(files) + skipped.total(), len(files), skipped, "files") if skipped else None
    return Inputs(tuple(files.values()), stage, frozenset(unnamed))


def is_secondary(reader: Component[Reader]) -> bool:
    return reader.entry is not None and reader.entry.spec.secondary


def _set_aside(
    engine: Engine,
    found: Sequence[tuple[Source, bool]],
    names: Sequence[str | None],
    everything: bool,
    content: Content,
) -> dict[Path | None, str]:
    """The files of a folder that have a `secondary` reader and are not to be read, each with the reason."""
    entries = {engine.registry.name_of(entry): entry for entry in engine.registry.entries("reader")}
    missing = {name: entries[name].missing() for name in set(names) if name in entries and entries[name].spec.secondary}
    others = any(name and name not in missing for name in names)
    if not others and content == "documents" and all(missing.values()):
        return {}
    wanted = everything or (content == "documents" and not others)
    return {
        source.path: (wanted and missing[name]) or f"{source.suffix} files are read only where they are named"
        for (source, named), name in zip(found, names, strict=True)
        if name in missing and not named and (missing[name] or not wanted)
    }


def _ignored(sources: Sequence[Source], readers: Sequence[Component[Reader] | None]) -> set[Path]:
    """The files that readers ignore beside those that they read."""
    return {
        source.path.with_name(name)
        for source, reader in zip(sources, readers, strict=True)
        if source.path and reader and reader.entry and plain_name(source.path).name not in reader.entry.spec.ignores
        for name in reader.entry.spec.ignores
    }


def _tell_apart(sources: Sequence[Source]) -> None:
    """Give files of one name in different named folders ids that start from the folder above them all."""
    namesakes = defaultdict(list)
    for source in sources:
        if source.path:
            namesakes[source.id, source.suffix].append((source, source.path.resolve()))
    for group in namesakes.values():
        for source, path in group if len(group) > 1 else ():
            source.id = _source(path, Path(os.path.commonpath([other.parent for _, other in group]))).id


def _default(engine: Engine, source: Source, content: Content) -> str:
    """The reader of a file that the user named, and no reader claims."""
    if (content == "documents" or source.piped) and content in engine.registry.defaults.readers:
        return engine.registry.defaults.readers[content]
    with located(source.name):
        source.opening()
        suffixes = sorted({suffix for entry in engine.registry.entries("reader") for suffix in entry.spec.suffixes})
        raise DiscoFrameError(f"no reader claims this file. Use one of {', '.join(suffixes)}, or name the reader.")


def _for_reader(engine: Engine, found: Sequence[tuple[Source, bool]], entry: Entry | None) -> list[bool]:
    """Of a folder's files, a chosen reader gets those that look like its own, or all of them if none does."""
    own = [entry is not None and not named and source.suffix in entry.spec.suffixes for source, named in found]
    if entry and entry.spec.opening and not all(named for _, named in found):
        claims = _claims(engine, [source for source, _ in found])
        claimed = [claim == engine.registry.name_of(entry) for claim in claims]
        own = claimed if any(claimed) else own
    strict = any(own)
    return [named or mine or not strict for (_, named), mine in zip(found, own, strict=True)]


def _claims(engine: Engine, sources: Sequence[Source]) -> list[str | None]:
    """Each file's reader.

    A file whose start decides nothing goes with most of its like in the same folder, so that a
    damaged one is reported by the reader of its neighbours, and is not passed over.
    """
    readers = {engine.registry.name_of(entry): entry.spec for entry in engine.registry.entries("reader")}
    catch_all = engine.registry.defaults.readers.get("documents")
    groups: dict[tuple[Path | None, str], list[int]] = defaultdict(list)
    for i, source in enumerate(sources):
        groups[source.path and source.path.parent, source.suffix].append(i)
    claims: list[str | None] = [None] * len(sources)
    for (_, suffix), members in groups.items():
        claimants = [name for name, spec in readers.items() if suffix in spec.suffixes]
        # The suffixes of plain text say nothing of what a file holds.
        rivals = list(readers) if claimants in ([], [catch_all]) else claimants
        openings = {name: readers[name].opening for name in rivals if readers[name].opening and len(rivals) > 1}
        told = [_by_opening(sources[i], openings) for i in members]
        usual, count = Counter(filter(None, told)).most_common(1)[0] if any(told) else (None, 0)
        if 2 * count < len(members) or (claimants and 2 * count == len(members)):
            usual = next(iter(claimants), None)
        for i, name in zip(members, told, strict=True):
            claims[i] = name or usual
    return claims


def _by_opening(source: Source, openings: Mapping[str, str]) -> str | None:
    """Of the patterns that fit, the longest is taken to be the most particular."""
    try:
        start = source.opening() if openings else ""
    except DiscoFrameError:
        # Reading reports it, when the user's choice about bad files is known.
        return None
    fitting = [name for name, opening in openings.items() if re.match(opening, start)]
    return max(fitting, key=lambda name: len(openings[name]), default=None)


def find_sources(text: str, base: Path) -> Iterator[tuple[Source, bool]]:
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
        if entry.name.startswith((".", "~$", "__MACOSX")) or entry.is_fifo():
            continue
        if not entry.is_dir():
            yield entry
        elif not (entry.is_symlink() and folder.resolve().is_relative_to(entry.resolve())):
            yield from _walk(entry)


def _source(path: Path, root: Path) -> Source:
    return Source(path, plain_name(path.relative_to(root)).with_suffix("").as_posix())
