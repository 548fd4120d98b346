"""Columns of records: Python lists in memory, or typed Arrow columns in Parquet files."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cached_property
from io import BytesIO
from itertools import chain, islice
from typing import Any, NamedTuple, Self, TypeVar

import msgspec
import numpy as np
from msgspec.structs import astuple
from xxhash import xxh3_128, xxh3_128_digest, xxh3_128_hexdigest

from discoframe.data.memo import Memo
from discoframe.data.record import FIELDS, Record, check_spans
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
        for values in self._columns.values():
            digest.update(msgspec.json.encode(values, enc_hook=repr))
        return digest.digest()

    @property
    def has_tokens(self) -> bool:
        """Whether any pair's context brings a token layer of its own."""
        return any(s.layers and "token" in s.layers for s in chain.from_iterable(self._columns["context"]))

    def __len__(self) -> int:
        return len(self._columns["left"])

    def columns(self, names: Sequence[str], rows: Rows | None = None) -> Columns:
        if rows is None:
            return [self._columns[name] for name in names]
        places = rows.tolist()
        return [list(map(self._columns[name].__getitem__, places)) for name in names]

    def kept(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Something that follows from the records, computed once."""
        return self._kept.once(key, compute)

    def hold(self, value: T) -> Callable[[], T]:
        """A function that gives the value back. Meanwhile it is kept where the records are."""
        return in_memory(value)

    def blocks(self) -> Iterator["Block"]:
        from discoframe.data import arrow

        for start in range(0, len(self), BLOCK_ROWS):
            columns = [values[start : start + BLOCK_ROWS] for values in self._columns.values()]
            arrow.write_parquet([columns], file := BytesIO())
            yield Block(len(columns[0]), MemoryShard(columns).has_tokens, file.getvalue())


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
