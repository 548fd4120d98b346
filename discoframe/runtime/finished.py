"""Finished shards, folds and models, kept in the cache so that a job which runs again need not repeat them."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec
from attrs import field, frozen
from xxhash import xxh3_128_digest

from discoframe.errors import DiscoFrameError
from discoframe.files.drafts import draft_path, remove, remove_abandoned
from discoframe.files.scratch import cache_folder
from discoframe.plugin.component import Component
from discoframe.runtime.keys import Identities

T = TypeVar("T")

KINDS = ("mined", "filtered", "folds", "models")
_GIGABYTES = "10"
_CHECKSUM = 16


@frozen
class Entry:
    """The place of one result. With no `path`, nothing is found and nothing is kept."""

    path: Path | None = None

    def exists(self) -> bool:
        """Whether it is there. Asking counts as a use."""
        with suppress(OSError):
            if self.path:
                os.utime(self.path)
                return True
        return False

    def read(self, kind: type[T]) -> T | None:
        """None if it is absent or damaged."""
        with suppress(OSError, msgspec.MsgspecError):
            if self.path and self.exists():
                data = memoryview(self.path.read_bytes())
                if xxh3_128_digest(data[_CHECKSUM:]) == data[:_CHECKSUM]:
                    return msgspec.msgpack.decode(data[_CHECKSUM:], type=kind)
        return None

    def write(self, value: object) -> None:
        """What cannot be kept, on a full disk for one, is only computed again next time."""
        with suppress(OSError, TypeError, ValueError, OverflowError):
            if self.path:
                data = msgspec.msgpack.encode(value)
                draft = draft_path(self.path.parent, self.path.name)
                try:
                    with draft.open("wb") as file:
                        file.writelines([xxh3_128_digest(data), data])
                    draft.replace(self.path)
                finally:
                    remove(draft)


@frozen
class Shelf:
    """The entries of one stage with one set-up. It is small, and travels to workers."""

    folder: Path | None = None
    key: bytes = b""

    def entry(self, *inputs: object) -> Entry:
        """`inputs` must have a `repr` that tells all about them."""
        return Entry(self.folder and self.folder / xxh3_128_digest(self.key + repr(inputs).encode()).hex())


@frozen
class Finished:
    """One job's use of the cache. With no `folder`, it uses none."""

    folder: Path | None = None
    limit: float = 0
    _identities: Identities = field(factory=Identities)

    @classmethod
    def in_cache(cls) -> Self:
        return cls(cache_folder(), size_limit())

    def shelf(self, kind: str, components: Iterable[Component[Any]], *settings: object) -> Shelf:
        key = self._identities.key(components, *settings) if self.folder else None
        return Shelf(self.folder / kind, key) if self.folder and key else Shelf()

    def trim(self) -> None:
        """Remove the entries that have gone unused longest, until the rest are within the limit."""
        if not self.folder:
            return
        # Another run may be removing the same files.
        with suppress(OSError):
            for kind in KINDS:
                remove_abandoned(self.folder / kind)
            entries = [path for kind in KINDS for path in (self.folder / kind).glob("[!.]*")]
            total = 0
            for path in sorted(entries, key=lambda path: -path.stat().st_mtime_ns):
                if (total := total + size_of(path)) > self.limit:
                    remove(path)


def size_limit() -> float:
    """The most bytes of finished work that stay in the cache."""
    given = os.environ.get("DISCOFRAME_CACHE_GB") or _GIGABYTES
    try:
        return float(given) * 1e9
    except ValueError:
        raise DiscoFrameError(f'DISCOFRAME_CACHE_GB must be a number of gigabytes, not "{given}".') from None


def size_of(path: Path) -> int:
    """The bytes in a file, or in all the files below a folder."""
    total = 0
    for file in path.rglob("*") if path.is_dir() else [path]:
        with suppress(FileNotFoundError):
            total += file.stat().st_size if file.is_file() else 0
    return total
