"""Columns of records, in memory or in a Parquet file."""

import tempfile
import weakref
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, Protocol

import msgspec
from msgspec.structs import astuple

from discoframe.data.limits import check_spans
from discoframe.data.record import Record

FIELDS = Record.__struct_fields__
_NESTED = {field.name: field.type for field in msgspec.structs.fields(Record) if field.type not in (str, str | None)}


class Shard(Protocol):
    derived: dict[str, Any]
    """Arrays computed from the columns, by name."""

    def __len__(self) -> int: ...

    def column(self, name: str) -> Sequence[Any]: ...


class MemoryShard:
    def __init__(self, records: Iterable[Record]) -> None:
        self.derived: dict[str, Any] = {}
        self._columns: dict[str, list[Any]] = {name: [] for name in FIELDS}
        remaining = iter(records)
        # A few records at a time stay in the processor's cache while their fields are dealt out.
        while rows := list(islice(remaining, 256)):
            check_spans(rows)
            for column, values in zip(self._columns.values(), zip(*map(astuple, rows), strict=True), strict=True):
                column += values

    def __len__(self) -> int:
        return len(self._columns["left"])

    def column(self, name: str) -> Sequence[Any]:
        return self._columns[name]


class DiskShard:
    """A temporary Parquet file that lasts as long as this object. Nested fields are stored as JSON."""

    def __init__(self, shard: Shard) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        columns = {}
        for name in FIELDS:
            values = shard.column(name)
            columns[name] = pa.array(
                list(map(msgspec.json.encode, values) if name in _NESTED else values), pa.large_string()
            )
        with tempfile.NamedTemporaryFile(prefix="discoframe-", suffix=".parquet", delete=False) as file:
            self._path = Path(file.name)
            weakref.finalize(self, self._path.unlink, missing_ok=True)
            pq.write_table(pa.table(columns), file)
        self.derived: dict[str, Any] = {}
        self._length = len(shard)

    def __len__(self) -> int:
        return self._length

    def column(self, name: str) -> Sequence[Any]:
        import pyarrow.parquet as pq

        with pq.ParquetFile(self._path) as file:
            values: list[Any] = file.read([name], use_threads=False).column(0).to_pylist()
        if name in _NESTED:
            return list(map(msgspec.json.Decoder(_NESTED[name]).decode, values))
        return values
