"""The cache: SQLite files of bytes by key, which several runs may share."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress

from attrs import frozen

from discoframe.errors import DiscoFrameError
from discoframe.files.scratch import cache_folder


@frozen
class Cache:
    """Bytes by key, in a file below `cache_folder()`."""

    file: str
    title: str
    """What messages call it, such as "the annotation cache"."""

    def lookup(self, keys: Iterable[bytes]) -> dict[bytes, bytes]:
        """The values of those keys that have one."""
        with self._database() as database:
            rows = (database.execute("SELECT key, value FROM entries WHERE key = ?", (key,)).fetchone() for key in keys)
            return dict(filter(None, rows))

    def store(self, values: Mapping[bytes, bytes]) -> None:
        """What cannot be kept, because the disk is full or the cache has just been cleared, is passed over."""
        with suppress(DiscoFrameError), self._database() as database, database:
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?)", values.items())

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        path = cache_folder() / self.file
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(path, timeout=120)) as database:
                database.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB PRIMARY KEY, value BLOB)")
                yield database
        except (sqlite3.Error, OSError) as error:
            raise DiscoFrameError(
                f"{self.title} {path} cannot be used: {error}. Delete it, or set DISCOFRAME_CACHE elsewhere."
            ) from error
