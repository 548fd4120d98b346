"""A batch of pairs, which can be read as `Pair` objects, as columns or as interned symbols."""

import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count, islice
from operator import add, attrgetter
from typing import Any, Protocol, Self, TypeVar, overload

import numpy as np
from attrs import evolve, field, frozen
from numpy.typing import NDArray
from xxhash import xxh3_128_digest

from discoframe.data.memo import Memo
from discoframe.data.pair import Pair
from discoframe.data.record import EMPTY, FIELDS, Ranges, Record
from discoframe.data.sentence import WORD_LAYERS, Sentence, missing_layer
from discoframe.data.shard import BLOCK_ROWS, DiskShard, MemoryShard
from discoframe.data.views import Rows, Symbols
from discoframe.errors import naming_document

T = TypeVar("T")

CHUNK = 2048
"""How many `Pair` objects exist at a time."""

_PLACES = ("unit1_toks", "unit2_toks")
"""The extra fields that are not hidden: the spans' token numbers, which DISRPT gives to every system."""
_ANSWERS = frozenset({"label", "other_labels", "roles", "connective", "meta", "type", "doc", "right_doc"})


class LayerSource(Protocol):
    """Supplies the layers that a batch's sentences lack."""

    def annotate(self, sentences: Sequence[Sentence]) -> tuple[list[Sentence], dict[int, str]]:
        """The annotated sentences, and by its position, the reason for each failure."""

    @property
    def token_layers(self) -> Sequence[str]:
        """The layers that it gives which have a value for each token."""

    @property
    def tokenise(self) -> Callable[[Sequence[str]], Symbols] | None:
        """The tokeniser, if it can work on spans without their sentences."""


@frozen(eq=False, repr=False)
class PairBatch(Sequence[Pair]):
    """Some pairs of a set. Iterate for `Pair` objects; `column` and `symbols` build none."""

    _shard: MemoryShard | DiskShard
    _rows: Rows | None = None
    _hidden: frozenset[str] = frozenset()
    _layers: LayerSource | None = None
    _parent: "tuple[PairBatch, Rows] | None" = None
    weight: float = 1.0
    """How much each of these pairs counts in training."""
    _symbols: Memo = field(factory=Memo)
    _name: bytes = b""
    """Tells the symbols of this batch from those of others on the same disk shard."""
    _failures: dict[int, str] = field(factory=dict)
    """By their rows in the shard, the pairs on which an annotator has failed. A batch shares it with its parts."""

    @classmethod
    def of(cls, records: Iterable[Record]) -> Self:
        return cls(MemoryShard.of(records))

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

    @property
    def on_disk(self) -> bool:
        """Internal: whether the pairs are kept in files."""
        return isinstance(self._shard, DiskShard)

    @property
    def digest(self) -> bytes:
        """Internal: batches with the same digest hold the same records."""
        return xxh3_128_digest(self._shard.digest + (b"" if self._rows is None else b":" + self._rows.tobytes()))

    def column(self, name: str) -> Sequence[Any]:
        """One field of `Record` for every pair, such as `left` or `direction`."""
        return self._columns([name], self._rows)[0]

    def columns(self, names: Sequence[str]) -> Sequence[Sequence[Any]]:
        """Several fields, which are read from disk in one pass."""
        return self._columns(names, self._rows)

    def derived(self, name: str, compute: Callable[[Sequence[Any]], NDArray[Any]]) -> NDArray[Any]:
        """Internal: an array with an item for each value of a column, which is computed once for the whole shard."""
        values = self._of_shard(name, compute)
        return values if self._rows is None else values[self._rows]

    def codes(self, name: str) -> tuple[list[Any], NDArray[np.int32]]:
        """Internal: a column as the distinct values of its shard, and each pair's position among them."""
        values, codes = self._of_shard(name, _coded)
        return values, codes if self._rows is None else codes[self._rows]

    def records(self) -> Iterator[Record]:
        pieces = self._piece_rows() if self.on_disk else [self._rows]
        return chain.from_iterable(map(Record, *self._columns(FIELDS, rows)) for rows in pieces)

    def pieces(self) -> Iterator[Self]:
        """Internal: the batch in runs of a few thousand pairs, each of which can go to a worker without the rest."""
        for rows in self._piece_rows():
            if self.on_disk:
                yield type(self)(self._shard, rows, self._hidden)
            else:
                yield type(self)(MemoryShard(self._shard.columns(FIELDS, rows)), None, self._hidden)

    def hold(self, value: T) -> Callable[[], T]:
        """Internal: a function that gives the value back. Meanwhile it is kept where the pairs are."""
        return self._shard.hold(value)

    def chunks(self) -> Iterator[list[Pair]]:
        """Internal: the annotated pairs, a few thousand at a time."""
        remaining, rows = self.records(), self._shard_rows()
        for first in range(0, len(self), CHUNK):
            records = list(islice(remaining, CHUNK))
            places = [record.placed() for record in records]
            sentences = [sentence for _, context in places for sentence in context]
            with naming_document(self._sentences_by_document()):
                sentences, failures = self._layers.annotate(sentences) if self._layers else (sentences, {})
            if failures:
                owners = np.repeat(rows[first : first + CHUNK], [len(context) for _, context in places]).tolist()
                self._failures.update({owners[i]: reason for i, reason in failures.items()})
            annotated = iter(sentences)
            yield [
                record.to_pair(ranges, list(islice(annotated, len(context))))
                for record, (ranges, context) in zip(records, places, strict=True)
            ]

    def failures(self) -> dict[int, str]:
        """Internal: of the pairs that have been read so far, those on which an annotator failed, by shard row."""
        rows = self._shard_rows().tolist() if self._failures else []
        return {row: self._failures[row] for row in rows if row in self._failures}

    def symbols(self, layer: str = "token", rewrite: Callable[[str], str | None] | None = None) -> Symbols:
        """Each span's tokens, or their values of a layer such as `pos`. A token without one gives "".

        The result of `rewrite` is that of `Symbols.map`, and is kept for all folds and sweep cells that
        pass an equal function. So it must be hashable, and must have learnt nothing from the data.
        """
        return self._once((layer, rewrite), partial(self._find, layer, rewrite))

    def take(self, rows: Rows) -> Self:
        """The pairs at these positions. Symbols are interned once for a batch and all its parts."""
        parent = None
        if self._layers:
            parent = (self._parent[0], self._parent[1][rows]) if self._parent else (self, rows)
        return evolve(self, rows=rows if self._rows is None else self._rows[rows], parent=parent, **self._fresh())

    def annotated_by(self, layers: LayerSource) -> Self:
        """Internal: the same pairs, which gain layers as they are read."""
        return evolve(self, layers=layers, parent=None, failures={}, **self._fresh())

    def blind(self, *, show_cue: bool = False) -> Self:
        """This batch as anything that predicts may see it."""
        return evolve(self, hidden=_ANSWERS if show_cue else _ANSWERS | {"cue"})

    def _fresh(self) -> dict[str, Any]:
        return {"symbols": Memo(), "name": os.urandom(16) if self.on_disk else b""}

    def _shard_rows(self) -> Rows:
        return np.arange(len(self)) if self._rows is None else self._rows

    def _piece_rows(self) -> list[Rows]:
        rows = self._shard_rows()
        return [rows[start : start + BLOCK_ROWS] for start in range(0, len(rows), BLOCK_ROWS)]

    def _columns(self, names: Sequence[str], rows: Rows | None) -> list[Sequence[Any]]:
        columns = list(self._shard.columns(names, rows))
        for i, name in enumerate(names):
            if name == "meta" and name in self._hidden:
                columns[i] = [own and ({key: own[key] for key in _PLACES if key in own} or None) for own in columns[i]]
            elif name in self._hidden:
                columns[i] = [getattr(EMPTY, name)] * len(columns[i])
            elif name == "ranges" and "cue" in self._hidden:
                columns[i] = [ranges and Ranges(ranges.left, ranges.right) for ranges in columns[i]]
        return columns

    def _of_shard(self, name: str, compute: Callable[[Sequence[Any]], T]) -> T:
        key = name, compute, name in self._hidden or (name == "ranges" and "cue" in self._hidden)
        return self._shard.kept(key, lambda: compute(self._columns([name], None)[0]))

    def _once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if not self.on_disk:
            return self._symbols.once(key, compute)
        if self._parent:
            return compute()
        # Another process may be the one that annotates, so its failures are kept with its result.
        value, failures = self._shard.kept((self._name, key), lambda: (compute(), self._failures))
        self._failures.update(failures)
        return value

    def _find(self, layer: str, rewrite: Callable[[str], str | None] | None) -> Symbols:
        if self._parent:
            parent, rows = self._parent
            return parent.symbols(layer, rewrite).take(rows).compacted()
        return self.symbols(layer).map(rewrite) if rewrite else self._intern(layer)

    def _sentences_by_document(self) -> Iterator[tuple[str | None, list[str]]]:
        for record in evolve(self, hidden=frozenset()).records():
            yield record.doc, [sentence.text for sentence in record.placed()[1]]

    def _intern(self, layer: str) -> Symbols:
        tokenise = self._layers.tokenise if self._layers and layer == "token" else None
        if tokenise and not self._shard.has_tokens:
            return tokenise(list(chain.from_iterable(zip(*self.columns(("left", "right")), strict=True))))
        names = tuple(
            dict.fromkeys(["token", *WORD_LAYERS, *(self._layers.token_layers if self._layers else ()), layer])
        )
        words, present = self._once(names, partial(self._words, names))
        if layer not in present:
            raise missing_layer(layer)
        place = names.index(layer)
        return words.map(lambda word: word[place] or "")

    def _words(self, names: Sequence[str]) -> tuple[Symbols, set[str]]:
        """Each token as a tuple of these layers, so that one annotation serves them all; and those that all have."""
        present, built_in = set(names), attrgetter("text", *WORD_LAYERS)
        others = names[len(WORD_LAYERS) + 1 :]

        def spans() -> Iterator[Iterable[Any]]:
            for pair in self:
                for span in (pair.left, pair.right):
                    for sentence in span.sentences:
                        present.intersection_update(sentence.layers or ())
                    words = map(built_in, span.tokens)
                    yield map(add, words, zip(*map(span.values, others), strict=True)) if others else words

        return Symbols.from_spans(spans()), present


def _coded(values: Sequence[Hashable]) -> tuple[list[Any], NDArray[np.int32]]:
    index: defaultdict[Hashable, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(index.__getitem__, values), np.int32, len(values))
    return list(index), codes
