"""Parquet files of pairs or of documents."""

from collections.abc import Iterator
from typing import Any, ClassVar

import msgspec
from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import NESTED, Item, Layouts, Rows

_AT_ONCE = 4096
_INDEX = "__index_level_0__"
"""pandas adds this column to a frame whose rows have been chosen or sorted."""


@frozen(kw_only=True)
class ParquetReader(Rows):
    """Reads the pairs that DiscoFrame saves, and any other table whose columns `table` would know."""

    self_contained: ClassVar = True

    def read(self, source: df.Source) -> Iterator[df.Document | df.Record | df.Drop]:
        for item in self.read_in_bulk(source):
            yield from item if isinstance(item, df.RecordTable) else [item]

    def read_in_bulk(self, source: df.Source) -> Iterator[Item]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        try:
            with source.open() as stream:
                # Arrow's read-ahead thread would hold the stream, and abort the process if Python ended first.
                file = pq.ParquetFile(stream, pre_buffer=False)
                batches = file.iter_batches(_AT_ONCE, use_threads=False)
                names = [name for name in file.schema_arrow.names if name != _INDEX]
                lists = {each.name.lower() for each in file.schema_arrow if pa.types.is_nested(each.type)}
                if (self.find(names) and not self.text) or lists & {"sentences", "relations", "units", "connectives"}:
                    yield from self._items(batches, source)
                else:
                    rows = (_plain(row, names) for batch in batches for row in batch.to_pylist())
                    yield from self.documents(names, rows, source, "parquet")
        except (pa.ArrowException, msgspec.MsgspecError) as error:
            raise df.DiscoFrameError(f"not a whole Parquet file of pairs or documents: {error}") from None

    def _items(self, batches: Iterator[Any], source: df.Source) -> Iterator[Item]:
        from discoframe_plugins.readers.screening import screened

        layouts: Layouts = {}
        renamed, number = self.left or self.right or self.label or self.doc or self.text, 0
        for batch in batches:
            if not renamed and (table := df.RecordTable.of(batch)):
                table, dropped = screened(table, self.checked)
                records: dict[int, Any] = table.items_at(dropped.nonzero()[0])
                yield table.replacing({row: self.checked(record) for row, record in records.items()})
                continue
            for number, row in enumerate(batch.to_pylist(), number + 1):  # noqa: B020
                with df.located(f"row {number}"):
                    yield self.item(_decoded(row), layouts, f"{source.id}:{number}")


def _plain(row: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """Only NaN differs from itself, and it stands for an empty cell."""
    values: dict[str, Any] = msgspec.to_builtins({name: row[name] for name in names}, enc_hook=str)
    return {name: value if value == value else None for name, value in values.items()}


def _decoded(row: dict[str, Any]) -> dict[str, Any]:
    """A row as JSON values. Our own files may have gained or lost columns in another program."""
    row.pop(_INDEX, None)
    for name in row.keys() & {*NESTED, "meta"}:
        if isinstance(row[name], str) and row[name].startswith(("[", "{")):
            row[name] = msgspec.json.decode(row[name])
    for sentence in row["context"] if isinstance(row.get("context"), list) else ():
        if isinstance(sentence, dict) and isinstance(sentence.get("layers"), str):
            sentence["layers"] = msgspec.json.decode(sentence["layers"])
    meta = row.pop("meta") or {} if isinstance(row.get("meta", ""), dict | None) else {}
    values: dict[str, Any] = msgspec.to_builtins(meta | row, enc_hook=str)
    return values
