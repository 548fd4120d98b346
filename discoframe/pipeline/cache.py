"""The annotation cache: one SQLite file, which several runs may share."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import msgspec
from platformdirs import user_cache_path

from discoframe.data.errors import DiscoFrameError


def cache_folder() -> Path:
    """Where DiscoFrame and its plugins keep what can be computed again: `DISCOFRAME_CACHE`, if set."""
    return Path(os.environ.get("DISCOFRAME_CACHE") or user_cache_path("discoframe"))


def lookup(keys: Sequence[bytes]) -> dict[bytes, Any]:
    with _database() as database:
        rows = (database.execute("SELECT key, value FROM layers WHERE key = ?", (key,)).fetchone() for key in keys)
        return {row[0]: msgspec.msgpack.decode(row[1]) for row in rows if row}


def store(values: Mapping[bytes, Any]) -> None:
    with _database() as database, database:
        rows = [(key, msgspec.msgpack.encode(value)) for key, value in values.items()]
        database.executemany("INSERT OR REPLACE INTO layers VALUES (?, ?)", rows)


@contextmanager
def _database() -> Iterator[sqlite3.Connection]:
    path = cache_folder() / "annotations.sqlite"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=120)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS layers (key BLOB PRIMARY KEY, value BLOB)")
            yield database
    except (sqlite3.Error, OSError) as error:
        raise DiscoFrameError(
            f"the annotation cache {path} cannot be used: {error}. Delete it, or set DISCOFRAME_CACHE elsewhere."
        ) from error
