"""The features of `Symbols` views, each as one integer: its template's number, then up to three symbol ids."""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np
from attrs import frozen

import discoframe as df
from discoframe_plugins.classifiers.ngrams import Int64s, Occurrences, Text

ID_BITS = 17
"""Ids go by frequency, so the symbols that do not fit are the rarest. They count as unknown."""
TEMPLATE_SHIFT = 3 * ID_BITS
MOST_VIEWS = 16
"""More would have more templates than a key has room for."""

_NOTHING = (1 << ID_BITS) - 1
"""The id beyond the end of a short span."""
_SIDES = ("left", "right")
_PAIRED_PER_SPAN = 12


class Template(NamedTuple):
    wording: str
    """With a `{}` for each symbol."""
    views: tuple[int, ...]
    """The view of each symbol."""
    group: str
    """Features of one group and view share a length, however many of them a pair has."""


@frozen(eq=False)
class Templates:
    """Templates are numbered in this order: those of edges, then each view's n-grams and word pairs."""

    ngram: int
    edges: int
    paired: int
    empty: tuple[int, ...]
    """The views in which training met no symbol."""
    table: Sequence[Template]
    _slots: Int64s
    """For each of a key's three ids and each edge template, a column of `_edge_ids`."""
    _bases: Int64s

    @classmethod
    def of(cls, views: int, ngram: int, edges: int, paired: int, empty: Collection[int] = ()) -> Self:
        """The edges of an `empty` view would only repeat those of the others."""
        at_edges = list(_edge_templates([view for view in range(views) if view not in empty], edges))
        table = [template for template, _ in at_edges]
        for view in range(views):
            for length in range(1, ngram + 1):
                table += [Template(f"{side}:{' {}' * length}", (view,) * length, side) for side in _SIDES]
            table.append(Template("left: {}, right: {}", (view, view), "pairs"))
        slots = np.array([[-1] * (3 - len(each)) + each for _, each in at_edges], np.int64).reshape(-1, 3).T
        return cls(ngram, edges, paired, tuple(empty), table, slots, np.arange(len(at_edges)) << TEMPLATE_SHIFT)

    def keys(self, views: Sequence[df.Symbols], pairs: int) -> tuple[Int64s, Int64s]:
        """The pair and the key of every occurrence of a feature."""
        found = [(np.empty(0, np.int64), np.empty(0, np.int64))]
        number, edge_ids = len(self._bases), []
        for view in views:
            # One more id, so that an edge of an empty last span has something to point at.
            ids = np.concatenate((view.ids, (0,)))
            ids[ids >= _NOTHING] = 0
            text = Text.of(ids[:-1], view.offsets)
            found += _ngrams(text, self.ngram, number)
            number += 2 * self.ngram + 1
            if self.paired:
                found.append(_word_pairs(ids[:-1], text.spans, pairs, self.paired, number - 1))
            edge_ids.append(_edge_ids(ids, view.offsets, self.edges))
        if len(self._bases):
            ids = np.concatenate([*edge_ids, np.zeros((pairs, 1), np.int64)], axis=1).take(self._slots, axis=1)
            keys = self._bases | ids[:, 0] << 2 * ID_BITS | ids[:, 1] << ID_BITS | ids[:, 2]
            found.append((np.arange(pairs).repeat(len(self._bases)), keys.ravel()))
        rows, all_keys = zip(*found, strict=True)
        return np.concatenate(rows), np.concatenate(all_keys)

    def describe(self, key: int, vocabularies: Sequence[Sequence[str]]) -> tuple[str, int]:
        """A feature in words, and its view."""
        wording, views, _ = self.table[key >> TEMPLATE_SHIFT]
        ids = [key >> place * ID_BITS & _NOTHING for place in reversed(range(len(views)))]
        words = ["∅" if id == _NOTHING else vocabularies[view][id] for view, id in zip(views, ids, strict=True)]
        return wording.format(*words), views[0]


def _edge_templates(views: Sequence[int], edges: int) -> Iterator[tuple[Template, list[int]]]:
    """How each span starts and ends, and every two outermost symbols together, whatever their views."""
    outermost = []
    for view in views if edges else ():
        for edge, name in enumerate(f"{side} {end}" for side in _SIDES for end in ("starts", "ends")):
            first = (4 * view + edge) * edges
            outermost.append((f"{name}: {{}}", view, first))
            for length in range(1, edges + 1):
                slots = list(range(first, first + length))
                yield Template(f"{name}:{' {}' * length}", (view,) * length, "edges"), slots[:: -1 if edge % 2 else 1]
    for (one, view, slot), (other, other_view, other_slot) in combinations(outermost, 2):
        yield Template(f"{one}, {other}", (view, other_view), "edge pairs"), [slot, other_slot]


def _edge_ids(ids: Int64s, offsets: Int64s, edges: int) -> Int64s:
    """For each pair: by side, by end, the `edges` ids from that end inwards."""
    starts, ends, steps = offsets[:-1, None], offsets[1:, None], np.arange(edges)
    places = np.concatenate((starts + steps, ends - 1 - steps), axis=1)
    found = np.where((places >= starts) & (places < ends), ids.take(places, mode="clip"), _NOTHING)
    return found.reshape(len(offsets) // 2, 4 * edges)


def _ngrams(text: Text, longest: int, number: int) -> Iterator[tuple[Int64s, Int64s]]:
    grams, spans = Occurrences(np.arange(len(text.ids)), text.ids), text.spans
    for extra in range(longest):
        if extra:
            grams = text.extended(grams, extra, 1 << ID_BITS)
            spans = text.spans.take(grams.starts)
        yield spans >> 1, (spans & 1) + (number + 2 * extra) << TEMPLATE_SHIFT | grams.keys


def _word_pairs(ids: Int64s, spans: Int64s, pairs: int, commonest: int, number: int) -> tuple[Int64s, Int64s]:
    """Each left symbol with each right one, of the first few in a span that are among the commonest."""
    common = (ids > 0) & (ids <= commonest)
    ids, spans = ids[common], spans[common]
    starts = spans.searchsorted(np.arange(2 * pairs + 1))
    counts = np.minimum(starts[1:] - starts[:-1], _PAIRED_PER_SPAN)
    sizes = counts[::2] * counts[1::2]
    rows = np.arange(pairs).repeat(sizes)
    left, right = np.divmod(np.arange(len(rows)) - (sizes.cumsum() - sizes).take(rows), counts[1::2].take(rows))
    left, right = ids.take(starts[::2].take(rows) + left), ids.take(starts[1::2].take(rows) + right)
    return rows, number << TEMPLATE_SHIFT | left << ID_BITS | right
