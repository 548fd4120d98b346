"""Pairs as typed Arrow columns. The schema follows from `Record`, and has the shape of its JSON form.

`meta` and a sentence's `layers` may hold anything, so they alone are JSON text. Arrays are built from buffers, since
`pyarrow.array` imports pandas, which takes longer than a small job.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from operator import attrgetter
from typing import Any, BinaryIO

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec import inspect

from discoframe.data.record import FIELDS, Record
from discoframe.data.views import Rows

_TYPES = {field.name: field.type for field in inspect.type_info(Record).fields}  # type: ignore[attr-defined]
_ANNOTATIONS = {field.name: field.type for field in msgspec.structs.fields(Record)}
_FEW_VALUES = ["doc", "label", "type", "cue", "connective", "direction", "right_doc"]


def table(columns: Sequence[Sequence[Any]]) -> pa.Table:
    """The table of a list of values for each field of `Record`."""
    return pa.Table.from_arrays(list(map(_array, _TYPES.values(), columns)), list(FIELDS))


def arrow_records(batch: pa.RecordBatch) -> Iterator[Record] | None:
    """The rows of an Arrow batch, if it has the columns that DiscoFrame writes. They are decoded column by column."""
    names = batch.schema.names
    texts = {batch[name].type for name in ("left", "right", *_FEW_VALUES) if name in names}
    # Format 1 had no `neighbours`.
    if {*names, "neighbours"} != set(FIELDS) or not texts <= {pa.string(), pa.large_string(), pa.null()}:
        return None
    left, right, *rest = (_column(name, batch[name] if name in names else pa.nulls(len(batch))) for name in FIELDS)
    return map(Record, *([text or "" for text in side] for side in (left, right)), *rest)


def write_parquet(groups: Iterable[Sequence[Sequence[Any]]], file: BinaryIO) -> None:
    """Write a row group for each list of columns."""
    schema = table([[]] * len(FIELDS)).schema
    with pq.ParquetWriter(file, schema, compression="zstd", use_dictionary=_FEW_VALUES, write_statistics=False) as out:
        for columns in groups:
            out.write_table(table(columns))


def read_columns(data: bytes, names: Sequence[str], rows: Rows | None) -> Iterator[list[Any]]:
    """Some columns of a file that `write_parquet` wrote."""
    found = pq.ParquetFile(pa.BufferReader(data), pre_buffer=False).read(list(names), use_threads=False)
    if rows is not None:
        found = found.take(_numbers(rows))
    for name, column in zip(names, found.columns, strict=True):
        yield list(chain.from_iterable(_column(name, chunk) for chunk in column.chunks))


def _column(name: str, array: pa.Array) -> list[Any]:
    kind = _present(_TYPES[name])
    if array.type in (pa.string(), pa.large_string()) and not isinstance(kind, inspect.StrType | inspect.DictType):
        # In format 1, every nested field was JSON text.
        decode, absent = msgspec.json.Decoder(_ANNOTATIONS[name]).decode, () if kind is _TYPES[name] else None
        return [decode(text) if text else absent for text in array.to_pylist()]
    return _values(_TYPES[name], array)


def _array(declared: inspect.Type, values: Sequence[Any]) -> pa.Array:
    kind, size = _present(declared), len(values)
    if kind is not declared and (absent := values.count(None)):
        if absent == size:
            return pa.nulls(size, _array(kind, []).type)
        present = np.array([value is not None for value in values])
        # The values that are there make an array, and `take` puts the gaps between them.
        places = _numbers(np.cumsum(present) - 1, pa.py_buffer(np.packbits(present, bitorder="little")))
        return _array(kind, [value for value in values if value is not None]).take(places)
    if isinstance(kind, inspect.IntType):
        return _numbers(np.fromiter(values, np.int64, size))
    if isinstance(kind, inspect.StructType):
        children = [_array(field.type, list(map(attrgetter(field.name), values))) for field in kind.fields]
        return pa.StructArray.from_arrays(children, [field.name for field in kind.fields])
    if isinstance(kind, inspect.StrType | inspect.DictType):
        texts = list(map(str.encode if isinstance(kind, inspect.StrType) else msgspec.json.encode, values))
        return pa.Array.from_buffers(pa.string(), size, [None, _offsets(texts), pa.py_buffer(b"".join(texts))])
    items = _array(_item_type(kind), list(chain.from_iterable(values)))
    return pa.Array.from_buffers(pa.list_(items.type), size, [None, _offsets(values)], children=[items])


def _values(declared: inspect.Type, array: pa.Array) -> list[Any]:
    kind = _present(declared)
    values: list[Any]
    if array.null_count == len(array):
        return [() if isinstance(declared, inspect.VarTupleType) else None] * len(array)
    if isinstance(kind, inspect.StrType | inspect.IntType):
        return list(array.to_pylist())
    if isinstance(kind, inspect.DictType):
        return [text and msgspec.json.decode(text) for text in array.to_pylist()]
    if isinstance(kind, inspect.StructType):
        children = dict(zip((field.name for field in array.type), array.flatten(), strict=True))
        values = list(map(kind.cls, *(_values(field.type, children[field.name]) for field in kind.fields)))
    else:
        items, lengths = iter(_values(_item_type(kind), array.flatten())), array.value_lengths().to_pylist()
        values = list(map(tuple, map(islice, repeat(items), [length or 0 for length in lengths])))
    if kind is not declared and array.null_count:
        return [value if valid else None for value, valid in zip(values, array.is_valid().to_pylist(), strict=True)]
    return values


def _present(kind: inspect.Type) -> inspect.Type:
    """The type of an optional value that is there."""
    return kind.types[0] if isinstance(kind, inspect.UnionType) else kind


def _item_type(kind: Any) -> Any:
    return kind.item_type if isinstance(kind, inspect.VarTupleType) else kind.item_types[0]


def _numbers(values: Rows, validity: pa.Buffer | None = None) -> pa.Array:
    return pa.Array.from_buffers(pa.int64(), len(values), [validity, pa.py_buffer(values.astype(np.int64))])


def _offsets(items: Sequence[Any]) -> pa.Buffer:
    return pa.py_buffer(np.fromiter(chain([0], map(len, items)), np.int32, len(items) + 1).cumsum(dtype=np.int32))
