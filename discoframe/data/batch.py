"""A batch of pairs, which can be read as `Pair` objects, as columns or as interned symbols."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Protocol, Self, overload

import numpy as np
from attrs import evolve, field, frozen

from discoframe.data.document import Sentence
from discoframe.data.pair import Pair
from discoframe.data.record import Ranges, Record
from discoframe.data.shard import FIELDS, MemoryShard, Shard
from discoframe.data.views import Rows, Symbols

CHUNK = 2048
"""How many `Pair` objects exist at a time."""

_ANSWERS = frozenset({"label", "other_labels", "roles", "connective", "meta", "type", "doc", "right_doc"})
_EMPTY = Record(left="", right="")


class LayerSource(Protocol):
    """Supplies the layers that a batch's sentences lack."""

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]: ...

    @property
    def word_splitter(self) -> Callable[[str], Iterable[str]] | None:
        """The tokeniser, if it needs to see no more than one run of non-space characters."""


@frozen(eq=False, repr=False)
class PairBatch(Sequence[Pair]):
    """Some rows of a shard. Iterate for `Pair` objects; `column` and `symbols` build none."""

    _shard: Shard
    _rows: Rows | None = None
    _hidden: frozenset[str] = frozenset()
    _layers: LayerSource | None = None
    _parent: "tuple[PairBatch, Rows] | None" = None
    _symbols: dict[str, Symbols] = field(factory=dict)

    @classmethod
    def of(cls, records: Sequence[Record]) -> Self:
        return cls(MemoryShard(records))

    def __len__(self) -> int:
        return len(self._shard if self._rows is None else self._rows)

    def __repr__(self) -> str:
        return f"<PairBatch of {len(self):,} pairs>"

    @overload
    def __getitem__(self, index: int) -> Pair: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> Pair | Self:
        if isinstance(index, slice):
            return self.take(np.arange(*index.indices(len(self))))
        return next(iter(self.take(np.array([range(len(self))[index]]))))

    def __iter__(self) -> Iterator[Pair]:
        for _, pairs in self.chunks():
            yield from pairs

    def column(self, name: str) -> Sequence[Any]:
        """One field of `Record` for every pair, such as `left` or `direction`."""
        if name in self._hidden:
            return [getattr(_EMPTY, name)] * len(self)
        values = self._shard.column(name)
        return values if self._rows is None else [values[row] for row in self._rows.tolist()]

    def records(self) -> Iterator[Record]:
        for values in zip(*map(self.column, FIELDS), strict=True):
            yield Record(*values)

    def chunks(self) -> Iterator[tuple[list[Record], list[Pair]]]:
        """The records and their annotated pairs, a few thousand at a time."""
        remaining = self.records()
        while records := list(islice(remaining, CHUNK)):
            places = [record.placed() for record in records]
            sentences = [sentence for _, context in places for sentence in context]
            annotated = iter(self._layers.annotate(sentences) if self._layers else sentences)
            if "cue" in self._hidden:
                places = [(Ranges(ranges.left, ranges.right), context) for ranges, context in places]
            pairs = [
                record.to_pair(ranges, list(islice(annotated, len(context))))
                for record, (ranges, context) in zip(records, places, strict=True)
            ]
            yield records, pairs

    def symbols(self, layer: str = "token") -> Symbols:
        """Each span's tokens, or their `pos`, `lemma` or `sense`. A token without one gives ""."""
        if layer not in self._symbols:
            if self._parent:
                parent, rows = self._parent
                self._symbols[layer] = parent.symbols(layer).take(rows).compacted()
            else:
                self._symbols[layer] = self._intern(layer)
        return self._symbols[layer]

    def take(self, rows: Rows) -> Self:
        """The pairs at these positions. Symbols are interned once for a batch and all its parts."""
        parent = None
        if self._layers:
            parent = (self._parent[0], self._parent[1][rows]) if self._parent else (self, rows)
        return evolve(self, rows=rows if self._rows is None else self._rows[rows], parent=parent, symbols={})

    def annotated_by(self, layers: LayerSource) -> Self:
        return evolve(self, layers=layers, parent=None, symbols={})

    def blind(self, *, show_cue: bool = False) -> Self:
        """This batch as anything that predicts may see it."""
        return evolve(self, hidden=_ANSWERS if show_cue else _ANSWERS | {"cue"})

    def _intern(self, layer: str) -> Symbols:
        split = self._layers.word_splitter if self._layers and layer == "token" else None
        if split and not any(s.layers and "token" in s.layers for s in chain.from_iterable(self.column("context"))):
            texts = chain.from_iterable(zip(self.column("left"), self.column("right"), strict=True))
            return Symbols.from_spans(map(str.split, texts)).expand(split)
        return Symbols.from_spans(self._values(layer))

    def _values(self, layer: str) -> Iterator[list[str]]:
        name = "text" if layer == "token" else layer
        for pair in self:
            for span in (pair.left, pair.right):
                for sentence in span.sentences:
                    sentence.layer(layer)
                yield [getattr(token, name) or "" for token in span.tokens]
