"""Keys for kept work. A key changes with anything that could change the result: options, files, code and libraries."""

import copyreg
import dis
import glob
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from importlib.util import find_spec
from pathlib import Path
from types import CodeType, FunctionType, MappingProxyType, ModuleType
from typing import Any

from attrs import fields, has
from xxhash import xxh3_128, xxh3_128_digest

from discoframe.data.memo import Memo
from discoframe.plugin.component import Component
from discoframe.started import STARTED

ENGINE = Path(__file__).parents[1] / "__init__.py"
_IMPORT = re.compile(rb"^[ \t]*(?:from|import) +(\w+)", re.MULTILINE)

_UNSTABLE = frozenset({"__hash__", "__dict__", "__weakref__", "__attrs_props__", "__slotnames__", "_abc_impl"})
"""Attributes of a class that differ from one process to the next."""


class _UnknownError(Exception):
    """Nothing says for certain which code is running."""


def contents(paths: Iterable[Path]) -> bytes:
    """A digest of the files' bytes."""
    digest = xxh3_128()
    for path in filter(Path.is_file, paths):
        with path.open("rb") as file:
            while block := file.read(1 << 22):
                digest.update(block)
        digest.update(b"\0")
    return digest.digest()


def home_of(cls: type) -> Path | None:
    """The top module of the package that a class comes from, or else the local file that defines it."""
    if file := _top_file(cls.__module__):
        return Path(file)
    files = [Path(each.__code__.co_filename) for each in vars(cls).values() if hasattr(each, "__code__")]
    return next(filter(Path.is_file, files), None)


def files_of(module: Path) -> list[Path]:
    """The module's file; or, for an `__init__.py`, all of its package's, data included."""
    return list(_files_in(module.parent)) if module.stem == "__init__" else [module]


class Identities:
    """Keys for one job, which reads each component's code and files once."""

    def __init__(self) -> None:
        self._components: dict[Component[Any], bytes | None] = {}
        self._files = Memo()

    def key(self, components: Iterable[Component[Any]], *values: object) -> bytes | None:
        """None if a component holds something that cannot be described, such as an open connection.

        `values` must have a `repr` that tells all about them.
        """
        described = [self._engine, *map(self.of, components)]
        return None if None in described else _digest([described, values])

    @cached_property
    def _engine(self) -> bytes | None:
        """Python, the name and version of every installed distribution, and the engine's own code."""
        installed = sorted({name for folder in sys.path for name in glob.glob("*.*-info", root_dir=folder or None)})  # noqa: PTH207
        with suppress(_UnknownError, OSError):
            return _digest([sys.version, installed, self._code(ENGINE)[0]])
        return None

    def of(self, component: Component[Any]) -> bytes | None:
        """A digest of one component's code, options, files and version."""
        if component not in self._components:
            self._components[component] = None
            instance = component.instance
            # A plugin may hold any object at all. If it cannot be described, its work is done again.
            with suppress(Exception):
                names = [field.name for field in fields(type(instance))] if has(type(instance)) else None
                values = (
                    getattr(instance, "__dict__", {}) if names is None else {n: getattr(instance, n) for n in names}
                )
                files = [self._files.once(("named", path), partial(_named, path)) for path in _paths(values.values())]
                state = instance if names is None else values
                described = [type(instance), state, getattr(instance, "version", None), files]
                self._components[component] = _digest([component.name, self._described(described, {})])
        return self._components[component]

    def _described(self, value: Any, seen: dict[int, Any]) -> object:
        """Plain values that are the same in every process."""
        if value is None or type(value) in (bool, int, float, str, bytes):
            return value
        if isinstance(value, ModuleType | type | FunctionType) and (code := self._library_code(value)) is not None:
            return [getattr(value, "__module__", ""), getattr(value, "__qualname__", value.__name__), code]
        if type(value) in (set, frozenset):
            return sorted([repr(self._described(item, dict(seen))) for item in value])
        if id(value) in seen:
            return ["seen", seen[id(value)][0]]
        if type(value) is not tuple:
            seen[id(value)] = len(seen), value
        return [type(value).__name__, *[self._described(part, seen) for part in self._parts(value)]]

    def _parts(self, value: Any) -> Iterable[object]:
        """Code that belongs to no package, as in a local file or a notebook, is described as it is in memory."""
        match value:
            case list() | tuple():
                return value
            case _ if type(value) in (dict, MappingProxyType):
                return list(value.items())
            case ModuleType():
                return [item for item in vars(value).items() if not item[0].startswith("__")]
            case type():
                return [value.__bases__, *(item for item in vars(value).items() if item[0] not in _UNSTABLE)]
            case FunctionType():
                used = [(name, value.__globals__.get(name)) for name in _names(value.__code__, "LOAD_GLOBAL")]
                imported = [self._imported(name) for name in _names(value.__code__, "IMPORT_NAME")]
                closure = [cell.cell_contents for cell in value.__closure__ or ()]
                return value.__code__, value.__defaults__, value.__kwdefaults__, closure, used, imported
            case CodeType():
                return value.co_code, value.co_consts, value.co_names
            case property():
                return [value.fget]
            case cached_property():
                return [value.func]
            case _ if hasattr(value, "__wrapped__"):
                return [value.__wrapped__]
        reduced = _reduced(value)
        return [reduced] if isinstance(reduced, str) else [list(p) if isinstance(p, Iterator) else p for p in reduced]

    def _library_code(self, value: ModuleType | type | FunctionType) -> bytes | None:
        """What stands for the code of a package or an installed module. Other code gives None."""
        name = value.__name__ if isinstance(value, ModuleType) else value.__module__ or ""
        top = name.partition(".")[0]
        if top in sys.stdlib_module_names:
            return b""
        file = _top_file(name)
        # Lambdas share a name, and what a function makes may differ from call to call.
        if not file or top == "__main__" or "<" in getattr(value, "__qualname__", ""):
            return None
        return self._file_code(Path(file)) if _is_installed(file) or Path(file).stem == "__init__" else None

    def _imported(self, name: str) -> bytes | None:
        """The code behind an import statement in a function, which may not have run yet."""
        file = _uninstalled(name.partition(".")[0]) if name else None
        return self._file_code(file) if file else None

    def _file_code(self, file: Path) -> bytes:
        """A module or a package, with all that it imports and that no version number speaks for."""
        # A library is known by its version. A plugin is small, and may have been edited where it is installed.
        plugins = {type(component.instance).__module__.partition(".")[0] for component in self._components}
        if _is_installed(str(file)) and _top(file) not in plugins:
            return b""
        digests, waiting = {}, [file]
        while waiting:
            if (each := waiting.pop()) not in digests:
                digests[each], imported = self._code(each)
                waiting += imported
        return _digest(sorted(digests.values()))

    def _code(self, file: Path) -> tuple[bytes, list[Path]]:
        """A digest of a module or a package, and the files of the uninstalled ones that it imports."""

        def read() -> tuple[bytes, list[Path]]:
            files = files_of(file)
            if _top(file) in sys.modules and any(each.stat().st_ctime_ns > STARTED for each in files):
                # This process may be running the code as it was before.
                raise _UnknownError
            names = {name for each in files if each.suffix == ".py" for name in _IMPORT.findall(each.read_bytes())}
            return contents(files), [found for name in sorted(names) if (found := _uninstalled(name.decode()))]

        return self._files.once(file, read)


def _top_file(module: str) -> str | None:
    return getattr(sys.modules.get(module.partition(".")[0]), "__file__", None)


def _top(file: Path) -> str:
    return file.parent.name if file.stem == "__init__" else file.stem


def _uninstalled(name: str) -> Path | None:
    spec = None if name in sys.stdlib_module_names or name == "__main__" else find_spec(name)
    return Path(spec.origin) if spec and spec.origin and not _is_installed(spec.origin) else None


def _digest(value: object) -> bytes:
    return xxh3_128_digest(repr(value).encode())


def _reduced(value: Any) -> Any:
    reducer = copyreg.dispatch_table.get(type(value))
    return reducer(value) if reducer else value.__reduce_ex__(4)


def _is_installed(file: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(Path(file).parts)


def _names(code: CodeType, operation: str) -> list[str]:
    """The names that a function's instructions of one kind use."""
    own = [each.argval for each in dis.get_instructions(code) if each.opname == operation]
    inner = [name for each in code.co_consts if isinstance(each, CodeType) for name in _names(each, operation)]
    return list(dict.fromkeys(own + inner))


def _files_in(folder: Path) -> Iterator[Path]:
    for root, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != "__pycache__" and not name.startswith("."))
        yield from (Path(root, name) for name in sorted(files))


def _paths(values: Iterable[object]) -> Iterator[Path]:
    """The files and folders that options name. A bare word, such as `text`, is not taken for a folder."""
    for value in values:
        for item in value if isinstance(value, tuple | list) else [value]:
            if isinstance(item, str | Path):
                # Path's own methods raise on an unknown user, and on text too long to be a name.
                path = os.path.expanduser(item)  # noqa: PTH111
                is_bare = isinstance(item, str) and not re.search(r"\w[/\\]|[/\\]\w", item)
                if (os.path.isfile if is_bare else os.path.exists)(path):
                    yield Path(path)


def _named(path: Path) -> object:
    """A folder may be huge, so it is known by its files' times."""
    return [(str(file), file.stat().st_ctime_ns) for file in _files_in(path)] if path.is_dir() else contents([path])
