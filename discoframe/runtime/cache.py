"""The cache: bytes by key, under one size limit, which several runs may share.

One SQLite file lists every entry. Small values that are stored many at a time lie in that file, and any other has a
file of its own. Each value starts with its checksum.
"""

import os
import re
import sqlite3
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Self

from attrs import evolve, frozen
from xxhash import xxh3_128_digest

from discoframe.errors import DiscoFrameError, suggest
from discoframe.files.drafts import draft_path, remove, remove_abandoned
from discoframe.files.scratch import SCRATCH, cache_folder

_INDEX = "index.sqlite"
_PARTS = ("annotations", "mined", "filtered", "folds", "models", SCRATCH)
_SMALL = 64_000
_CHECKSUM = 16
_SCHEMA = """
    PRAGMA page_size = 1024;
    PRAGMA auto_vacuum = FULL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, part TEXT, size INTEGER, used INTEGER, value BLOB);
    CREATE INDEX IF NOT EXISTS by_use ON entries (used);
    CREATE TABLE IF NOT EXISTS total AS SELECT 0 AS size;
    CREATE TRIGGER IF NOT EXISTS added AFTER INSERT ON entries BEGIN UPDATE total SET size = size + new.size; END;
    CREATE TRIGGER IF NOT EXISTS removed AFTER DELETE ON entries BEGIN UPDATE total SET size = size - old.size; END;
    PRAGMA user_version = 1;
    COMMIT;
"""


@frozen
class Cache:
    """Bytes by key. When the cache is full, the entries that have gone unused longest make room."""

    file: str
    """Caches with different names share no key. `discoframe cache` lists it by its first word."""
    title: str = "the cache"
    """What messages call it, such as "the cache of embeddings"."""
    _settings: tuple[Path, float] | None = None

    def lookup(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """The values of those keys that have one."""
        folder, found = self._folder_and_limit()[0], {}
        own = {self._own(key): key for key in keys}
        if not own or not (folder / _INDEX).exists():
            return {}
        with _index(folder, self.title) as index:
            rows = [row for key in own for row in index.execute("SELECT key, value FROM entries WHERE key = ?", [key])]
            with suppress(sqlite3.OperationalError), index:
                index.executemany("UPDATE entries SET used = ? WHERE key = ?", [(time.time_ns(), k) for k, _ in rows])
        for key, value in rows:
            with suppress(OSError):
                data = (folder / self._part / key.hex()).read_bytes() if value is None else value
                if xxh3_128_digest(value := data[_CHECKSUM:]) == data[:_CHECKSUM]:
                    found[own[key]] = value
        return found

    def store(self, values: Mapping[bytes, bytes]) -> None:
        """What cannot be kept, because the disk is full or the cache has just been cleared, is passed over."""
        (folder, limit), part = self._folder_and_limit(), self._part
        entries = {self._own(key): xxh3_128_digest(value) + value for key, value in values.items()}
        entries = {key: data for key, data in entries.items() if len(data) <= limit}
        files = {key: data for key, data in entries.items() if len(entries) == 1 or len(data) > _SMALL}
        rows = [(key, part, len(data), time.time_ns(), None if key in files else data) for key, data in entries.items()]
        if not rows:
            return
        with suppress(DiscoFrameError, OSError):
            with _index(folder, self.title) as index, index:
                index.executemany("REPLACE INTO entries VALUES (?, ?, ?, ?, ?)", rows)
                evicted = _evict(index, folder, limit)
            for key in files.keys() - evicted:
                _write(folder, Path(part, key.hex()), files[key])

    def pinned(self) -> Self:
        """Internal: this cache with the settings of this process's environment, which a worker may not have."""
        return evolve(self, settings=self._folder_and_limit())

    def _folder_and_limit(self) -> tuple[Path, float]:
        return self._settings or (cache_folder(), size_limit())

    def _own(self, key: bytes) -> bytes:
        return xxh3_128_digest(f"{self.file}\0".encode() + key)

    @property
    def _part(self) -> str:
        return re.split(r"[^\w-]", self.file)[0] or "other"


def size_limit() -> float:
    """The most bytes that the cache's entries may take."""
    given = os.environ.get("DISCOFRAME_CACHE_GB") or "10"
    try:
        return float(given) * 1e9
    except ValueError:
        raise DiscoFrameError(f'DISCOFRAME_CACHE_GB must be a number of gigabytes, not "{given}".') from None


def cache_sizes() -> dict[str, int]:
    """The bytes in each part of `cache_folder()` that holds any."""
    folder, sizes = cache_folder(), Counter[str]()
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):
            sizes[path.relative_to(folder).parts[0]] += path.stat().st_size if path.is_file() else 0
    if sizes.pop(_INDEX, None):
        with suppress(DiscoFrameError), _index(folder) as index:
            sizes.update(dict(index.execute("SELECT part, sum(size) FROM entries WHERE value NOTNULL GROUP BY part")))
    return {part: size for part, size in sorted(sizes.items()) if size}


def clear_cache(parts: str | Iterable[str] = ()) -> int:
    """Delete these parts of the cache, or all of it, and return the bytes freed.

    Pairs that are in use on this machine stay. Those of other machines go only if `scratch` is named.
    """
    folder, before = cache_folder(), cache_sizes()
    names = [parts] if isinstance(parts, str) else list(parts)
    for name in set(names) - {*before, *_PARTS}:
        raise DiscoFrameError(f'the cache has no part "{name}". {suggest(name, {*before, *_PARTS})}')
    if names and (folder / _INDEX).exists():
        with _index(folder) as index, index:
            index.executemany("DELETE FROM entries WHERE part = ?", [[name] for name in names])
    for name in {*(names or [_INDEX, *before])} - {SCRATCH}:
        remove(folder / name)
    remove_abandoned(folder / SCRATCH, **{"age": 0} if SCRATCH in names else {})
    return max(0, sum(before.values()) - sum(cache_sizes().values()))


@contextmanager
def _index(folder: Path, title: str = "the cache") -> Iterator[sqlite3.Connection]:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(folder / _INDEX, timeout=120, isolation_level="IMMEDIATE")) as index:
            # The checksums guard against a power cut, so no write need wait for the disk.
            index.executescript("PRAGMA synchronous = OFF; PRAGMA recursive_triggers = ON")
            if not index.execute("PRAGMA user_version").fetchone()[0]:
                index.executescript(_SCHEMA)
            yield index
    except (sqlite3.Error, OSError) as error:
        if type(error) is sqlite3.DatabaseError:
            # The index is damaged. The next use starts another, which would know nothing of the files.
            for path in [folder / _INDEX, *folder.glob("*/" + "[0-9a-f]" * 32)]:
                remove(path)
        raise DiscoFrameError(
            f"{title} in {folder} cannot be used: {error}. Run `discoframe cache clear`, or set DISCOFRAME_CACHE."
        ) from error


def _evict(index: sqlite3.Connection, folder: Path, limit: float) -> set[bytes]:
    """Remove the entries that have gone unused longest, until the rest are within the limit."""
    excess, evicted = index.execute("SELECT size FROM total").fetchone()[0] - limit, set()
    with closing(index.execute("SELECT key, part, size FROM entries ORDER BY used")) as oldest:
        while excess > 0:
            key, part, size = next(oldest)
            remove(folder / part / key.hex())
            evicted.add(key)
            excess -= size
    index.executemany("DELETE FROM entries WHERE key = ?", [[key] for key in evicted])
    return evicted


def _write(folder: Path, name: Path, data: bytes) -> None:
    remove_abandoned(folder)
    (folder / name).parent.mkdir(exist_ok=True)
    draft = draft_path(folder, name.name)
    try:
        draft.write_bytes(data)
        draft.replace(folder / name)
    finally:
        remove(draft)
