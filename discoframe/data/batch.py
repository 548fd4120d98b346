"""A batch of pairs, which can be read as `Pair` objects, as columns or as interned symbols."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, Protocol, Self, overload

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray

from discoframe.data.document import Sentence
from discoframe.data.errors import naming_document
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
    def tokenise(self) -> Callable[[Sequence[str]], Symbols] | None:
        """The tokeniser, if it can work on spans without their sentences."""


@frozen(eq=False, repr=False)
class PairBatch(Sequence[Pair]):
    """Some rows of a shard. Iterate for `Pair` objects; `column` and `symbols` build none."""

    _shard: Shard
    _rows: Rows | None = None
    _hidden: frozenset[str] = frozenset()
    _layers: LayerSource | None = None
    _parent: "tuple[PairBatch, Rows] | None" = None
    weight: float = 1.0
    """How much each of these pairs counts in training."""
    _symbols: dict[tuple[str, object], Symbols] = field(factory=dict)

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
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
        return chain.from_iterable(self.chunks())

    def column(self, name: str) -> Sequence[Any]:
        """One field of `Record` for every pair, such as `left` or `direction`."""
        if name in self._hidden:
            return [getattr(_EMPTY, name)] * len(self)
        values = self._shard.column(name)
        values = values if self._rows is None else [values[row] for row in self._rows.tolist()]
        if name == "ranges" and "cue" in self._hidden:
            return [ranges and Ranges(ranges.left, ranges.right) for ranges in values]
        return values

    def derived(self, name: str, compute: Callable[[Sequence[Any]], NDArray[Any]]) -> NDArray[Any]:
        """An array with an item for each value of a column. It is computed once for the whole shard."""
        if (key := f"{name}:{compute.__name__}") not in self._shard.derived:
            self._shard.derived[key] = compute(self._shard.column(name))
        values: NDArray[Any] = self._shard.derived[key]
        return values if self._rows is None else values[self._rows]

    def records(self) -> Iterator[Record]:
        for values in zip(*map(self.column, FIELDS), strict=True):
            yield Record(*values)

    def chunks(self) -> Iterator[list[Pair]]:
        """The annotated pairs, a few thousand at a time."""
        remaining = self.records()
        while records := list(islice(remaining, CHUNK)):
            places = [record.placed() for record in records]
            sentences = [sentence for _, context in places for sentence in context]
            with naming_document(self._sentences_by_document()):
                annotated = iter(self._layers.annotate(sentences) if self._layers else sentences)
            yield [
                record.to_pair(ranges, list(islice(annotated, len(context))))
                for record, (ranges, context) in zip(records, places, strict=True)
            ]

    def symbols(self, layer: str = "token", rewrite: Callable[[str], str | None] | None = None) -> Symbols:
        """Each span's tokens, or their `pos`, `lemma` or `sense`. A token without one gives "".

        The result of `rewrite` is that of `Symbols.map`, and is kept for all folds and sweep cells that
        pass an equal function. So it must be hashable, and must have learnt nothing from the data.
        """
        if (key := (layer, rewrite)) not in self._symbols:
            if self._parent:
                parent, rows = self._parent
                self._symbols[key] = parent.symbols(layer, rewrite).take(rows).compacted()
            else:
                self._symbols[key] = self.symbols(layer).map(rewrite) if rewrite else self._intern(layer)
        return self._symbols[key]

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

    def _sentences_by_document(self) -> Iterator[tuple[str | None, list[str]]]:
        for record in evolve(self, hidden=frozenset()).records():
            yield record.doc, [sentence.text for sentence in record.placed()[1]]

    def _intern(self, layer: str) -> Symbols:
        tokenise = self._layers.tokenise if self._layers and layer == "token" else None
        if tokenise and not any(s.layers and "token" in s.layers for s in chain.from_iterable(self.column("context"))):
            return tokenise(list(chain.from_iterable(zip(self.column("left"), self.column("right"), strict=True))))
        return Symbols.from_spans(self._values(layer))

    def _values(self, layer: str) -> Iterator[list[str]]:
        name = "text" if layer == "token" else layer
        for pair in self:
            for span in (pair.left, pair.right):
                for sentence in span.sentences:
                    sentence.layer(layer)
                yield [getattr(token, name) or "" for token in span.tokens]
