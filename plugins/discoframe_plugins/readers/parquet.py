"""Parquet files of pairs or of documents."""

from collections.abc import Iterator
from typing import Any, ClassVar

import msgspec
from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.columns import NESTED, Layouts, Rows

_AT_ONCE = 1024


@frozen(kw_only=True)
class ParquetReader(Rows):
    """Reads the pairs that DiscoFrame saves, and any other table whose columns `jsonl` would know as keys."""

    self_contained: ClassVar = True

    def read(self, source: df.Source) -> Iterator[df.Document | df.Record | df.Drop]:
        import pyarrow as pa
        import pyarrow.parquet as pq

        layouts: Layouts = {}
        try:
            with source.open() as stream:
                # Arrow's read-ahead thread would hold the stream, and abort the process if Python ended first.
                file = pq.ParquetFile(stream, pre_buffer=False)
                renamed, number = self.left or self.right or self.label or self.doc, 0
                for batch in file.iter_batches(_AT_ONCE, use_threads=False):
                    if not renamed and (records := df.arrow_records(batch)):
                        yield from map(self.checked, records)
                        continue
                    for number, row in enumerate(batch.to_pylist(), number + 1):  # noqa: B020
                        with df.located(f"row {number}"):
                            yield self.item(_decoded(row), layouts, f"{source.id}:{number}")
        except (pa.ArrowException, msgspec.MsgspecError) as error:
            raise df.DiscoFrameError(f"not a whole Parquet file of pairs or documents: {error}") from None


def _decoded(row: dict[str, Any]) -> dict[str, Any]:
    """A row as JSON values. Our own files may have gained or lost columns in another program."""
    row.pop("__index_level_0__", None)  # pandas adds it to a frame whose rows have been chosen or sorted.
    for name in row.keys() & {*NESTED, "meta"}:
        if isinstance(row[name], str) and row[name].startswith(("[", "{")):
            row[name] = msgspec.json.decode(row[name])
    for sentence in row["context"] if isinstance(row.get("context"), list) else ():
        if isinstance(sentence, dict) and isinstance(sentence.get("layers"), str):
            sentence["layers"] = msgspec.json.decode(sentence["layers"])
    meta = row.pop("meta") or {} if isinstance(row.get("meta", ""), dict | None) else {}
    values: dict[str, Any] = msgspec.to_builtins(meta | row, enc_hook=str)
    return values
