"""The ways in: entry points and local files."""

import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from types import ModuleType

import attrs

from discoframe.plugin.manifest import load_manifest
from discoframe.plugin.spec import package_file

GROUP = "discoframe.plugins"


def installed_plugins() -> Iterator[tuple[str, Callable[[], object]]]:
    """The distribution behind each entry point, and a function that loads its plugin."""
    places = []
    for each in map(Path, sys.path):
        with suppress(OSError):
            places.append((each.absolute(), each.stat().st_mtime_ns))
    for provider, point in _entry_points(tuple(places)):
        yield provider, partial(_load_entry_point, point)


@lru_cache(1)
def _entry_points(places: tuple[tuple[Path, int], ...]) -> list[tuple[str, EntryPoint]]:
    """They are read again only when a folder of the import path has changed, as it does when something is installed."""
    found = [(point.dist.name if point.dist else point.name, point) for point in entry_points(group=GROUP)]
    return sorted(found, key=lambda item: (item[0], item[1].name))


def load_file(path: Path) -> object:
    """Run a Python file, or read a manifest."""
    if path.suffix == ".toml":
        return load_manifest(path)
    module = ModuleType(f"discoframe_local_{path.stem}")
    module.__file__ = str(path.resolve())
    # Annotations written as strings are resolved through sys.modules. The module is then taken out again, so that
    # its classes travel to workers by value and two files may share a name.
    sys.modules[module.__name__] = module
    try:
        exec(compile(path.read_bytes(), path, "exec"), vars(module))
        for value in vars(module).values():
            if isinstance(value, type) and value.__module__ == module.__name__ and attrs.has(value):
                with suppress(NameError):
                    attrs.resolve_types(value)
    finally:
        sys.modules.pop(module.__name__, None)
    return module


def _load_entry_point(point: EntryPoint) -> object:
    return load_manifest(package_file(point.value)) if point.value.endswith(".toml") else point.load()
