"""Manifests: `registry.toml` files, which become plugins like any other."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from tomllib import TOMLDecodeError, loads
from types import ModuleType
from typing import Any

from attrs import field, frozen

from discoframe.errors import PluginError, located, suggest
from discoframe.plugin.hooks import API_VERSION, KINDS, hookimpl
from discoframe.plugin.options import structure
from discoframe.plugin.spec import Spec


@frozen(kw_only=True)
class Defaults:
    """The built-in manifest's choices for whatever the user leaves open."""

    miners: tuple[Any, ...] = ()
    encoders: dict[str, list[Any]] = field(factory=dict)
    """By the classifier's name, and under `*` for any other."""
    classifier: Any = None
    executor: Any = None
    audit: dict[str, Any] = field(factory=dict)
    """The `encoders` and `classifier` with which the leak audit looks at the spans' shape."""
    layers: dict[str, str] = field(factory=dict)
    """The annotator for each layer."""
    readers: dict[str, str] = field(factory=dict)
    """The reader of `documents` and of `pairs` for a file that no reader claims."""
    parser: Any = None
    """The one that `train` uses."""
    models: dict[str, str] = field(factory=dict)
    """The packaged parsers by name, each as `package:folder`. `analyze` uses `default`."""
    senses: str = ""
    """A `package:file` of TOML, whose `roles` are those of each sense that the packaged parsers know."""
    combiner: Any = None
    """The parser that adds a user's models of pairs and miners to another."""


def load_built_in() -> tuple[ModuleType, Defaults]:
    """The manifest is inside the package in a wheel, and beside `pyproject.toml` in an editable install."""
    packaged = Path(__file__).parents[1] / "registry.toml"
    path = packaged if packaged.exists() else packaged.parents[1] / packaged.name
    with located(str(path)):
        plugin, defaults = _built_in(path, path.stat().st_mtime_ns)
    return plugin, deepcopy(defaults)


@lru_cache(1)
def _built_in(path: Path, changed: int) -> tuple[ModuleType, Defaults]:
    """Each call of the library makes a registry, and reading this anew would be much of the time of a small one."""
    tables = _read(path)
    defaults = structure(Defaults, tables.pop("defaults", {}), "[defaults]", "key")
    return _plugin(path, tables), defaults


def load_manifest(path: Path) -> ModuleType:
    """A plugin with a hook implementation for each table of the manifest."""
    with located(str(path)):
        if "defaults" in (tables := _read(path)):
            raise PluginError("a plugin cannot change [defaults]. Users choose its components by name.")
        return _plugin(path, tables)


def check_api(version: object) -> None:
    if version != API_VERSION:
        raise PluginError(f"it is written for plugin API {version!r}, and this DiscoFrame has API {API_VERSION}.")


def _read(path: Path) -> dict[str, Any]:
    try:
        tables = loads(path.read_text("utf-8-sig"))
    except (OSError, TOMLDecodeError, UnicodeError) as error:
        raise PluginError(str(error)) from None
    if "api" not in tables:
        raise PluginError("it must start with the plugin API version, such as `api = 1`.")
    check_api(tables.pop("api"))
    return tables


def _plugin(path: Path, tables: Mapping[str, Any]) -> ModuleType:
    plugin = ModuleType(path.stem)
    for table, entries in tables.items():
        if table not in (known := [f"{kind}s" for kind in KINDS]):
            raise PluginError(f'there is no table "{table}". {suggest(table, known)}')
        specs = {name: structure(Spec, entry, f"[{table}.{name}]", "key") for name, entry in entries.items()}
        setattr(plugin, f"discoframe_{table}", _offering(specs))
    return plugin


def _offering(specs: Mapping[str, Spec]) -> Callable[[], Mapping[str, Spec]]:
    return hookimpl(lambda: specs)
