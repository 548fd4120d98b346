"""Pairs as typed Arrow columns. The schema follows from `Record`, and has the shape of its JSON form.

`meta` and a sentence's `layers` may hold anything, so they alone are JSON text. Arrays are built from buffers, since
`pyarrow.array` imports pandas, which takes longer than a small job.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain, islice, repeat
from operator import attrgetter
from typing import Any, BinaryIO, TypeAlias

import msgspec
import numpy as np
import pyarrow as pa
from msgspec import inspect

from discoframe.data.record import FIELDS, Record
from discoframe.data.views import Rows

Column: TypeAlias = Any
"""An Arrow array, or a list."""

_SPANS = ("left", "right")
_TYPES = {field.name: field.type for field in inspect.type_info(Record).fields}  # type: ignore[attr-defined]
_ANNOTATIONS = {field.name: field.type for field in msgspec.structs.fields(Record)}
_FEW_VALUES = ["doc", "label", "type", "cue", "connective", "direction", "right_doc"]


def table(columns: Sequence[Sequence[Any]]) -> pa.Table:
    """The table of a list of values for each field of `Record`."""
    return pa.Table.from_arrays(list(map(_array, _TYPES.values(), columns)), list(FIELDS))


@cache
def _schema() -> pa.Schema:
    return table([[]] * len(FIELDS)).schema


def record_columns(batch: pa.RecordBatch) -> dict[str, Column] | None:
    """The columns of a batch that has those that DiscoFrame writes, without any that are empty.

    A column that could fail to decode is decoded at once: one that holds JSON, or has another type than we give it.
    """
    names = batch.schema.names
    texts = {batch[name].type for name in (*_SPANS, *_FEW_VALUES) if name in names}
    # Format 1 had no `neighbours`.
    if {*names, "neighbours"} != set(FIELDS) or not texts <= {pa.string(), pa.large_string(), pa.null()}:
        return None
    batch.validate(full=True)
    columns: dict[str, Column] = {}
    for name, array in zip(names, batch.columns, strict=True):
        if name in _SPANS and (array.null_count or array.type == pa.null()):
            columns[name] = _array(_TYPES[name], [text or "" for text in array.to_pylist()])
        elif name in _SPANS or array.null_count < len(array):
            array = array.cast(pa.string()) if array.type == pa.large_string() else array
            usual = array.type == _schema().field(name).type
            is_json = name == "meta" or (usual and name == "context" and may_have_layers(array))
            columns[name] = array if usual and not is_json else decoded(name, array)
    return columns


def may_have_layers(context: Column) -> bool:
    return isinstance(context, list) or (layers := context.values.field("layers")).null_count < len(layers)


def taken(column: Column, rows: Rows) -> Column:
    """The values at ascending positions."""
    if len(rows) and rows[-1] - rows[0] == len(rows) - 1:
        return column[int(rows[0]) : int(rows[-1]) + 1]
    return list(map(column.__getitem__, rows.tolist())) if isinstance(column, list) else column.take(_numbers(rows))


def coded(texts: Column) -> tuple[list[str | None], Rows]:
    """The distinct texts, and the position of each text among them."""
    array = _array(_TYPES["label"], texts) if isinstance(texts, list) else texts
    encoded = array.dictionary_encode(null_encoding="encode")
    return encoded.dictionary.to_pylist(), _integers(encoded.indices, len(array))


def sizes(column: Column) -> Rows:
    """The size of each value in an array of texts or of lists."""
    if isinstance(column, list):
        return np.fromiter(map(len, column), np.int64, len(column))
    return np.diff(_integers(column, len(column) + 1))


def write_parquet(groups: Iterable[Sequence[Sequence[Any]]], file: BinaryIO) -> None:
    """Write a row group for each list of columns."""
    import pyarrow.parquet as pq

    schema = _schema()
    with pq.ParquetWriter(file, schema, compression="zstd", use_dictionary=_FEW_VALUES, write_statistics=False) as out:
        for columns in groups:
            out.write_table(table(columns))


def read_columns(data: bytes, names: Sequence[str], rows: Rows | None) -> Iterator[list[Any]]:
    """Some columns of a file that `write_parquet` wrote."""
    import pyarrow.parquet as pq

    found = pq.ParquetFile(pa.BufferReader(data), pre_buffer=False).read(list(names), use_threads=False)
    if rows is not None:
        found = found.take(_numbers(rows))
    for name, column in zip(names, found.columns, strict=True):
        yield list(chain.from_iterable(decoded(name, chunk) for chunk in column.chunks))


def decoded(name: str, array: Column) -> list[Any]:
    """A new list of the values of one field."""
    if isinstance(array, list):
        return list(array)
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
    if isinstance(kind, inspect.DictType) and pa.types.is_struct(array.type):
        names, columns = [field.name for field in array.type], [child.to_pylist() for child in array.flatten()]
        return list(map(dict, map(zip, repeat(names), zip(*columns, strict=True))))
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


def _integers(array: pa.Array, count: int) -> Rows:
    """The numbers of an array of int32, or the offsets of one of texts or lists."""
    return np.frombuffer(array.buffers()[1], np.int32, count, 4 * array.offset).astype(np.int64)


def _offsets(items: Sequence[Any]) -> pa.Buffer:
    return pa.py_buffer(np.fromiter(chain([0], map(len, items)), np.int32, len(items) + 1).cumsum(dtype=np.int32))
