"""Columns of records: Python lists or the Arrow arrays of a reader in memory, or Parquet files."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from io import BytesIO
from itertools import chain, groupby, islice
from typing import Any, NamedTuple, Self, TypeVar

import msgspec
import numpy as np
from msgspec.structs import astuple
from xxhash import xxh3_128, xxh3_128_digest, xxh3_128_hexdigest

from discoframe.data.collector import collector_paused
from discoframe.data.memo import Memo
from discoframe.data.record import FIELDS, Record, check_spans
from discoframe.data.table import RecordTable
from discoframe.data.views import Rows
from discoframe.files.scratch import Scratch, in_memory

T = TypeVar("T")

Columns = Sequence[Sequence[Any]]

BLOCK_ROWS = 4096


class MemoryShard:
    def __init__(self, columns: Columns) -> None:
        self._columns = dict(zip(FIELDS, columns, strict=True))
        self._kept = Memo()

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
        columns: list[list[Any]] = [[] for _ in FIELDS]
        remaining = iter(records)
        # A few records at a time stay in the processor's cache while their fields are dealt out.
        while rows := list(islice(remaining, 256)):
            check_spans(rows)
            for column, values in zip(columns, zip(*map(astuple, rows), strict=True), strict=True):
                column += values
        return cls(columns)

    @cached_property
    def digest(self) -> bytes:
        """Shards with the same digest hold the same records."""
        digest = xxh3_128()
        for values in self.columns(FIELDS):
            digest.update(msgspec.json.encode(values, enc_hook=repr))
        return digest.digest()

    @property
    def has_tokens(self) -> bool:
        """Whether any pair's context brings a token layer of its own."""
        return any(s.layers and "token" in s.layers for s in chain.from_iterable(self.layered_contexts()))

    def layered_contexts(self) -> Iterable[Any]:
        """The contexts whose sentences may have layers."""
        return self._columns["context"]

    def __len__(self) -> int:
        return len(self._columns["left"])

    def column(self, name: str) -> Sequence[Any]:
        return self._columns[name]

    def columns(self, names: Sequence[str], rows: Rows | None = None) -> Columns:
        if rows is None:
            return list(map(self.column, names))
        places = rows.tolist()
        return [list(map(self.column(name).__getitem__, places)) for name in names]

    def kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something that follows from the records, computed once."""
        return self._kept.once(key, compute)

    def hold(self, value: T) -> Callable[[], T]:
        """A function that gives the value back. Meanwhile it is kept where the records are."""
        return in_memory(value)

    def blocks(self) -> Iterator["Block"]:
        from discoframe.data import arrow

        for start in range(0, len(self), BLOCK_ROWS):
            columns = [values[start : start + BLOCK_ROWS] for values in self.columns(FIELDS)]
            arrow.write_parquet([columns], file := BytesIO())
            yield Block(len(columns[0]), MemoryShard(columns).has_tokens, file.getvalue())


class JoinedShard(MemoryShard):
    """Tables and other shards, end to end. A column becomes a list when it is first asked for."""

    def __init__(self, parts: Sequence[RecordTable | MemoryShard]) -> None:
        self._parts, self._size = parts, sum(map(len, parts))
        self._columns, self._kept = {}, Memo()

    def __len__(self) -> int:
        return self._size

    def __reduce__(self) -> tuple[Any, ...]:
        return MemoryShard, (self.columns(FIELDS),), {"_kept": self._kept}

    def layered_contexts(self) -> Iterable[Any]:
        if not (parts := self._parts):
            return self._columns["context"]
        return chain.from_iterable(part.layered_contexts() for part in parts)

    def column(self, name: str) -> Sequence[Any]:
        # The parts are taken first, since another thread may let go of them.
        parts = self._parts
        if name not in self._columns:
            with collector_paused():
                self._columns[name] = list(chain.from_iterable(part.column(name) for part in parts))
            if len(self._columns) == len(FIELDS):
                self._parts = ()
        return self._columns[name]


def memory_shards(items: Iterable[Record | RecordTable], size: int) -> Iterator[MemoryShard]:
    """Shards of so many rows, and a last one of the rest."""
    parts: list[RecordTable | MemoryShard] = []
    room = size

    def pieces() -> Iterator[RecordTable | MemoryShard]:
        run: Any
        for kind, run in groupby(items, type):
            for table in run if kind is RecordTable else ():
                while len(table) > (fitting := room):
                    yield table.take(np.arange(fitting))
                    table = table.take(np.arange(fitting, len(table)))
                yield table
            while kind is not RecordTable and len(records := MemoryShard.of(islice(run, room))):
                yield records

    for piece in filter(len, pieces()):
        parts.append(piece)
        if not (room := room - len(piece)):
            yield _joined(parts)
            parts, room = [], size
    if parts:
        yield _joined(parts)


def _joined(parts: Sequence[RecordTable | MemoryShard]) -> MemoryShard:
    return parts[0] if len(parts) == 1 and isinstance(parts[0], MemoryShard) else JoinedShard(parts)


class Block(NamedTuple):
    """A few thousand records as a Parquet file."""

    rows: int
    has_tokens: bool
    data: bytes

    def records(self) -> Iterator[Record]:
        from discoframe.data import arrow

        return map(Record, *arrow.read_columns(self.data, FIELDS, None))


class DiskShard:
    """Parquet files that last as long as this object. It goes to a worker as their path; a pickle holds them."""

    def __init__(self, blocks: Iterable[Block]) -> None:
        self._scratch = Scratch()
        self.has_tokens = False
        starts, digest = [0], xxh3_128()
        for number, block in enumerate(blocks):
            self._scratch.write(f"{number}.parquet", block.data)
            starts.append(starts[-1] + block.rows)
            digest.update(xxh3_128_digest(block.data))
            self.has_tokens |= block.has_tokens
        self._starts = np.array(starts)
        self.digest = digest.digest()

    def __len__(self) -> int:
        return int(self._starts[-1])

    def __reduce__(self) -> tuple[Any, ...]:
        sizes = enumerate(np.diff(self._starts).tolist())
        return DiskShard, ([Block(rows, self.has_tokens, self._scratch.read(f"{n}.parquet")) for n, rows in sizes],)

    def reduce_for_workers(self) -> tuple[Any, ...]:
        return object.__new__, (DiskShard,), vars(self)

    def columns(self, names: Sequence[str], rows: Rows | None = None) -> Columns:
        from discoframe.data import arrow

        columns: list[list[Any]] = [[] for _ in names]
        for number, own in self._runs(rows):
            found = arrow.read_columns(self._scratch.read(f"{number}.parquet"), names, own)
            for column, values in zip(columns, found, strict=True):
                column += values
        return columns

    def kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        from discoframe.pickling import dumps

        return self._scratch.kept(xxh3_128_hexdigest(dumps(key)), compute)

    def hold(self, value: T) -> Callable[[], T]:
        return self._scratch.hold(value)

    def _runs(self, rows: Rows | None) -> Iterator[tuple[int, Rows | None]]:
        """Each run of rows that lies in one block, as that block's number and positions."""
        if rows is None:
            yield from ((number, None) for number in range(len(self._starts) - 1))
            return
        numbers = np.searchsorted(self._starts, rows, "right") - 1
        for run in np.split(np.arange(len(rows)), np.flatnonzero(np.diff(numbers)) + 1) if len(rows) else ():
            yield int(numbers[run[0]]), rows[run] - self._starts[numbers[run[0]]]
