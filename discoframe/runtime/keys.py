"""Keys for cached work. A key covers each component's name, options, named files and version, and then the input."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import attrs
import msgspec
from xxhash import xxh3_128, xxh3_128_digest

from discoframe.errors import DiscoFrameError
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import BaseComponent
from discoframe.plugin.registry import BUILT_IN
from discoframe.started import STARTED

ENGINE = Path(__file__).parents[1]
_ONLY_IN_A_WHEEL = (ENGINE / "registry.toml", ENGINE / "quickstart.toml")


class Keys:
    """Makes the keys of one job, and reads each component's files once."""

    def __init__(self) -> None:
        self._components: dict[Component[BaseComponent], bytes | None] = {}

    def of(self, components: Iterable[Component[BaseComponent]], *settings: object) -> bytes | None:
        """The key of a set-up, or None if its work must not be cached. `settings` must have a complete `repr`."""
        parts = [_released_code(ENGINE), _libraries()]
        for component in components:
            if component not in self._components:
                self._components[component] = _component_key(component)
            parts.append(self._components[component])
        return None if None in parts else with_input(b"-", parts, settings)


def with_input(setup: bytes | None, *inputs: object) -> bytes | None:
    """The key of one piece of work. `inputs` must have a complete `repr`."""
    return setup and xxh3_128_digest(setup + repr(inputs).encode(errors="backslashreplace"))


def contents(paths: Iterable[Path]) -> bytes:
    """A digest of the files' bytes."""
    digest = xxh3_128()
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            while block := file.read(1 << 16):
                digest.update(block)
        digest.update(b"\0")
    return digest.digest()


def source_of(component: Component[BaseComponent]) -> Path | None:
    """The package, module or local file that a component comes from. One that was made in a notebook has none."""
    top = sys.modules.get(type(component.instance).__module__.partition(".")[0])
    if file := getattr(top, "__file__", None):
        return Path(file).parent if Path(file).stem == "__init__" else Path(file)
    return component.entry.source if component.entry else None


def source_digest(source: Path) -> bytes:
    return contents(file for file in _files_in(source) if file not in _ONLY_IN_A_WHEEL)


@cache
def installed_version(distribution: str) -> str | None:
    with suppress(metadata.PackageNotFoundError, ValueError):
        return metadata.version(distribution)
    return None


def _component_key(component: Component[BaseComponent]) -> bytes | None:
    """A built-in is known by its code. Any other component must state a version, since it may depend on anything."""
    source, instance = source_of(component), component.instance
    try:
        with component.blamed():
            version = component.api.version
    except DiscoFrameError:
        return None  # It lacks a resource, which matters only if it is given work.
    if component.entry and component.entry.provider == BUILT_IN and source:
        code = _released_code(source)
    else:
        code = None if version is None else source_digest(source) if source else b"no source"
    state = attrs.asdict(instance, recurse=False) if attrs.has(type(instance)) else getattr(instance, "__dict__", {})
    try:
        files = [_file_digest(path) for path in _named_paths(state.values())]
        options = msgspec.json.encode(state, enc_hook=_as_text, order="deterministic")
    except (TypeError, OSError):
        return None
    return with_input(code, component.kind, component.name, type(instance).__qualname__, options, files, version)


@cache
def _released_code(package: Path) -> bytes | None:
    """None if the package has changed since this process started, which may then be running the earlier code."""
    with suppress(OSError):
        if all(file.stat().st_ctime_ns <= STARTED for file in _files_in(package)):
            return source_digest(package)
    return None


@cache
def _libraries() -> bytes:
    """A digest of the versions of Python and of the libraries that DiscoFrame uses."""
    names = sorted({re.split(r"[^\w.-]", each)[0] for each in metadata.requires("discoframe") or ()})
    return xxh3_128_digest(repr([sys.version, *map(_description, names)]).encode())


def _description(distribution: str) -> str | None:
    """The text that states its version. To parse them all would take as long as a small job."""
    with suppress(metadata.PackageNotFoundError, ValueError):
        found = metadata.distribution(distribution)
        return found.read_text("METADATA") or found.version
    return None


def _as_text(value: Any) -> str:
    if not isinstance(value, Path):
        raise TypeError(type(value).__name__)
    return str(value)


def _files_in(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    for root, folders, files in os.walk(path):
        folders[:] = sorted(name for name in folders if name != "__pycache__" and not name.startswith("."))
        yield from (Path(root, name) for name in sorted(files))


def _named_paths(values: Iterable[object]) -> Iterator[Path]:
    """The files and folders that options name. A bare word, such as `text`, is not taken for a folder."""
    for value in values:
        for item in value if isinstance(value, tuple | list) else [value]:
            if isinstance(item, str | Path):
                # Path's own methods raise on an unknown user, and on text too long to be a name.
                path = os.path.expanduser(item)  # noqa: PTH111
                is_bare = isinstance(item, str) and not re.search(r"\w[/\\]|[/\\]\w", item)
                if (os.path.isfile if is_bare else os.path.exists)(path):
                    yield Path(path)


def _file_digest(path: Path) -> object:
    """A folder may be huge, so it is known by its files' times."""
    return [(str(file), file.stat().st_ctime_ns) for file in _files_in(path)] if path.is_dir() else contents([path])
