"""A set of pairs: columnar, sharded, re-iterable, and on disk when large."""

import os
from collections import Counter, deque
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import copy
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from discoframe.data.batch import LayerSource, PairBatch
from discoframe.data.frames import frame, frame_rows, html_table
from discoframe.data.funnel import Stage
from discoframe.data.labels import normal, with_normal_labels
from discoframe.data.pair import Pair
from discoframe.data.record import FIELDS, Record
from discoframe.data.shard import Block, DiskShard, memory_shards
from discoframe.data.table import RecordTable
from discoframe.errors import DiscoFrameError
from discoframe.files.atomic import replacing_file

if TYPE_CHECKING:
    from pandas import DataFrame

PairLike: TypeAlias = Pair | Record | Mapping[str, Any] | tuple[str, str] | tuple[str, str, str]
"""A `Pair`, a record as a dict, `(left, right)` or `(left, right, label)`."""

SHARD_ROWS = 100_000
SHARDS_IN_MEMORY = 4


@frozen(eq=False, repr=False)
class PairSet:
    """Pairs in order. Iterate for `Pair` objects. `funnel` tells how the set came to be."""

    batches: tuple[PairBatch, ...] = ()
    funnel: tuple[Stage, ...] = ()

    @classmethod
    def of(cls, pairs: Iterable[PairLike]) -> Self:
        """A set of pairs from memory. Labels and types are spelt as they would be if read from a file."""
        if isinstance(pairs, cls):
            names = {*pairs.codes("label")[0], *pairs.codes("type")[0], *chain(*pairs.codes("other_labels")[0])}
            if all(name is None or name == normal(name) != "" for name in names):
                return pairs
            return cls.of(pairs.records()).after(*pairs.funnel)
        if isinstance(pairs, str | os.PathLike):
            raise DiscoFrameError("expected a list of pairs, not one string or path. For a file, use read_pairs(path).")
        if hasattr(pairs, "to_batches") and hasattr(pairs, "schema"):
            batches: Iterator[Any] = (RecordTable.of(each) or each.to_pylist() for each in pairs.to_batches())
            pairs = chain.from_iterable(batches)
        elif hasattr(pairs, "columns") and hasattr(pairs, "notna"):
            pairs = frame_rows(pairs)
        return cls.from_records(map(with_normal_labels, map(as_record, pairs)))

    @classmethod
    def from_records(cls, records: Iterable[Record | RecordTable]) -> Self:
        shards = memory_shards(records, SHARD_ROWS)
        first = deque(islice(shards, SHARDS_IN_MEMORY + 1))
        if len(first) <= SHARDS_IN_MEMORY:
            return cls(tuple(map(PairBatch, first)))
        everything = chain((first.popleft() for _ in range(len(first))), shards)
        return cls(tuple([PairBatch(DiskShard(shard.blocks())) for shard in everything]))

    @classmethod
    def from_blocks(cls, blocks: Iterable[Block]) -> Self:
        """Internal: the blocks are unpacked only if they come to less than one shard."""
        shards: list[DiskShard] = []
        waiting: list[Block] = []
        rows = 0
        for block in blocks:
            waiting.append(block)
            if (rows := rows + block.rows) >= SHARD_ROWS:
                shards.append(DiskShard(waiting))
                waiting, rows = [], 0
        if not shards:
            return cls.from_records(chain.from_iterable(map(Block.records, waiting)))
        return cls(tuple(map(PairBatch, [*shards, DiskShard(waiting)] if rows else shards)))

    @property
    def on_disk(self) -> bool:
        """Whether the pairs are kept in files, as those of a large set are."""
        return any(batch.on_disk for batch in self.batches)

    def __len__(self) -> int:
        return sum(map(len, self.batches))

    def __iter__(self) -> Iterator[Pair]:
        return chain.from_iterable(self.batches)

    def __getitem__(self, index: int) -> Pair:
        return next(iter(self.take(np.array([range(len(self))[index]]))))

    def __add__(self, other: Self) -> Self:
        return type(self)(self.batches + other.batches, self.funnel + other.funnel)

    def __repr__(self) -> str:
        labels = ", ".join(f"{label or 'unlabelled'} {n:,}" for label, n in self.label_counts().most_common(8))
        return f"<PairSet of {len(self):,} pairs{': ' if labels else ''}{labels}>"

    def _repr_html_(self) -> str:
        first = self.take(np.arange(min(len(self), 10))).records()
        names = ("doc", "left", "cue", "right", "label", "type")
        return html_table(repr(self)[1:-1], [{name: getattr(record, name) for name in names} for record in first])

    def to_frame(self) -> "DataFrame":
        """A pandas data frame with a line for each pair. `PairSet.of` takes such a frame back."""
        return frame([record.to_dict() for record in self.records()])

    def to_arrow(self) -> Any:
        """A `pyarrow.Table` with the columns of a Parquet file of pairs. `PairSet.of` takes such a table back."""
        from discoframe.data import arrow

        return arrow.table([self.column(name) for name in FIELDS])

    def column(self, name: str) -> list[Any]:
        """One field of every pair, such as `label` or `left`."""
        return list(chain.from_iterable(batch.column(name) for batch in self.batches))

    def codes(self, name: str) -> tuple[list[Any], NDArray[np.int32]]:
        """Internal: a column as its distinct values, in the order of first use, and each pair's position in them."""
        index: dict[Any, int] = {}
        parts = [np.empty(0, np.int32)]
        for batch in self.batches:
            values, codes = batch.codes(name)
            first = np.full(len(values), len(codes))
            np.minimum.at(first, codes, np.arange(len(codes)))
            table = np.zeros(len(values), np.int32)
            for code in np.argsort(first)[: np.count_nonzero(first < len(codes))].tolist():
                table[code] = index.setdefault(values[code], len(index))
            parts.append(table[codes])
        return list(index), np.concatenate(parts)

    def with_label(self, labels: Collection[str | None]) -> NDArray[np.bool_]:
        """Which pairs have one of these labels."""
        found, codes = self.codes("label")
        return np.array([label in labels for label in found], bool)[codes]

    def label_counts(self) -> Counter[str]:
        labels, codes = self.codes("label")
        return Counter(dict(zip(labels, np.bincount(codes).tolist(), strict=True)))

    def records(self) -> Iterator[Record]:
        return chain.from_iterable(batch.records() for batch in self.batches)

    def take(self, rows: NDArray[np.int64 | np.bool_] | Sequence[int]) -> Self:
        """The pairs at ascending positions, or under a mask. Nothing is copied."""
        chosen = np.asarray(rows)
        chosen = np.flatnonzero(chosen) if chosen.dtype == bool else chosen.astype(np.int64)
        if len(chosen) and (chosen[0] < 0 or chosen[-1] >= len(self) or (np.diff(chosen) < 0).any()):
            raise IndexError("rows must be ascending positions in the set")
        batches, start = [], 0
        for batch in self.batches:
            first, last = np.searchsorted(chosen, (start, start + len(batch)))
            if first < last:
                batches.append(batch.take(chosen[first:last] - start))
            start += len(batch)
        return evolve(self, batches=tuple(batches))

    def annotated_by(self, layers: LayerSource) -> Self:
        """Internal: the same pairs, which gain layers as they are read."""
        return evolve(self, batches=tuple([batch.annotated_by(layers) for batch in self.batches]))

    def weighted(self, weight: float) -> Self:
        """Internal: the same pairs, each of which counts so much in training."""
        return evolve(self, batches=tuple([evolve(batch, weight=weight) for batch in self.batches]))

    def after(self, *stages: Stage) -> Self:
        """Internal: this set, with further stages at the end of its funnel."""
        return evolve(self, funnel=self.funnel + stages)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON Lines, compressed if the suffix says so, or `.parquet`. It replaces a file only on success."""
        with replacing_file(Path(path)) as file:
            if Path(path).suffix.lower() == ".parquet":
                from discoframe.data import arrow

                pieces = chain.from_iterable(batch.pieces() for batch in self.batches)
                arrow.write_parquet((piece.columns(FIELDS) for piece in pieces), file)
            else:
                lines = map(Record.to_json, self.records())
                file.writelines(iter(lambda: b"\n".join([*islice(lines, 256), b""]), b""))


def as_record(pair: PairLike) -> Record:
    if type(pair) is tuple and len(pair) == 2 and type(pair[0]) is type(pair[1]) is str:
        return Record(*pair)
    if isinstance(pair, Pair):
        return Record.from_pair(pair)
    if isinstance(pair, Record):
        return copy(pair)
    if isinstance(pair, Mapping):
        return Record.from_dict(pair)
    if isinstance(pair, tuple | list) and len(pair) in (2, 3):
        return Record.from_dict(dict(zip(("left", "right", "label"), pair, strict=False)))
    raise DiscoFrameError(
        f"{str(pair)[:60]!r} is not a pair. Give a list of (left, right), (left, right, label), dicts or Pairs."
    )
