"""Finding the n-grams of the training pairs, and which pairs hold each.

A field is one side of one view. Terms of any fields that occur in exactly the same pairs make the same
stump, so they share a column, which is named after the term that is met first.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.ngrams import Text
from discoframe_plugins.compiling import compiled

Int32s = NDArray[np.int32]
Int64s = NDArray[np.int64]
Pattern = tuple[int, ...]
"""How far each symbol of a term lies from its first: `(0, 1, 3)` for `dow jones * sank`."""

_NEVER = np.iinfo(np.int64).max


class Lists(NamedTuple):
    """List `i` is `items[starts[i]:starts[i + 1]]`."""

    starts: Int64s
    items: Int32s


class Columns(NamedTuple):
    """In the order in which their terms are met: by field, then pair, then position, then length."""

    holders: Lists
    """The pairs of each column, in ascending order."""
    ranks: Int64s
    patterns: Sequence[Pattern]
    ids: Int32s
    field_ends: Int64s

    def term(self, column: int) -> tuple[int, list[int | None]]:
        """A column's field and symbols, with None for a wildcard."""
        position, number = divmod(int(self.ranks[column]), len(self.patterns))
        pattern = self.patterns[number]
        symbols = self.ids[position : position + pattern[-1] + 1].tolist()
        field = int(self.field_ends.searchsorted(position, "right"))
        return field, [symbol if place in pattern else None for place, symbol in enumerate(symbols)]


def patterns_up_to(length: int, sparse: bool) -> list[Pattern]:
    """Shortest first; and of one length, those with the fewest wildcards first."""
    return [(0,)] + [
        (0, *inner, last)
        for last in range(1, length)
        for kept in (reversed(range(last)) if sparse else [last - 1])
        for inner in combinations(range(1, last), kept)
    ]


def find_columns(views: Sequence[df.Symbols], pairs: int, patterns: Sequence[Pattern]) -> Columns:
    """The occurrences of a term are found by splitting those of the term without its last symbol."""
    ids, lengths = _by_field(views, pairs)
    offsets = np.append(0, np.cumsum(lengths))
    text, field_ends = Text.of(ids, offsets), offsets[pairs::pairs]
    owner = np.tile(np.arange(pairs, dtype=np.int32), len(lengths)).take(text.spans)
    # A set of pairs is known by the sum of their random numbers; two sets in 2**64 agree by chance.
    marks = np.random.default_rng(0).integers(-_NEVER, _NEVER, pairs)
    alone = np.full(pairs, _NEVER)
    size = max((len(view.vocabulary) for view in views), default=0)
    occurrences: dict[Pattern, Lists] = {(): Lists(np.append(0, field_ends), np.arange(len(ids), dtype=np.int32))}
    ranks, signatures, found = [], [], []
    for number, pattern in enumerate(patterns):
        last = np.where(text.room > pattern[-1], np.roll(ids, -pattern[-1]), np.int32(-1))
        lone = np.full(pairs, -1)
        places, holders, signature = _split(*occurrences[pattern[:-1]], last, size, owner, marks, lone)
        occurrences[pattern] = Lists(*places)
        alone = np.where(lone < 0, alone, np.minimum(alone, lone * len(patterns) + number))
        ranks.append(places[1][places[0][:-1]].astype(np.int64) * len(patterns) + number)
        signatures.append(signature)
        found.append(Lists(*holders))
    singles = np.flatnonzero(alone < _NEVER)
    found.append(Lists(np.arange(len(singles) + 1), singles.astype(np.int32)))
    rank, signature = np.concatenate([*ranks, alone[singles]]), np.concatenate([*signatures, marks[singles]])
    kept = _first_of_each(signature, rank)
    return Columns(_chosen(found, kept), rank[kept], patterns, ids, field_ends)


def _by_field(views: Sequence[df.Symbols], pairs: int) -> tuple[Int32s, Int64s]:
    """All symbols, one field after another; and the length of each field in each pair."""
    ids, lengths = [np.empty(0, np.int32)], [np.empty((0, pairs), np.int64)]
    for view in views:
        left = np.repeat(np.tile([True, False], pairs), view.lengths.ravel())
        ids += [view.ids[left], view.ids[~left]]
        lengths.append(view.lengths.T)
    return np.concatenate(ids), np.concatenate(lengths)


def _first_of_each(signatures: Int64s, ranks: Int64s) -> Int64s:
    """The position of the least rank of each signature, in the order of those ranks."""
    distinct, group = np.unique(signatures, return_inverse=True)
    least = np.full(len(distinct), _NEVER)
    np.minimum.at(least, group, ranks)
    kept = np.flatnonzero(ranks == least[group])
    return kept[np.argsort(ranks[kept])]


def _chosen(parts: Sequence[Lists], rows: Int64s) -> Lists:
    """Some lists of the parts, which are numbered straight through."""
    sizes = np.concatenate([np.diff(part.starts) for part in parts])
    starts = np.append(0, np.cumsum(sizes[rows]))
    shifts = np.repeat((np.cumsum(sizes) - sizes)[rows] - starts[:-1], sizes[rows])
    return Lists(starts, np.concatenate([part.items for part in parts]).take(shifts + np.arange(starts[-1])))


@compiled
def _split(
    starts: Int64s, positions: Int32s, symbols: Int32s, size: int, owner: Int32s, marks: Int64s, lone: Int64s
) -> tuple[tuple[Int64s, Int32s], tuple[Int64s, Int32s], Int64s]:
    """Split each list of ascending positions by the symbol at them, where that is not negative.

    Returns the positions, the pairs and the signature of each part that lies in several pairs. A part that
    lies in one goes no further, since longer terms would add nothing: `lone` gets each pair's first.

    With this kernel, finding the columns is twice as fast as with `Text.extended` and NumPy's sort.
    """
    most = len(positions) // 2 + 1
    new_starts, new_positions = np.zeros(most, np.int64), np.empty(len(positions), np.int32)
    holder_starts, holders = np.zeros(most, np.int64), np.empty(len(positions), np.int32)
    signatures = np.zeros(most, np.int64)
    count, first, last = np.zeros(size, np.int64), np.empty(size, np.int32), np.empty(size, np.int32)
    cursor, met = np.empty(size, np.int64), np.empty(size, np.int32)
    parts = 0
    for group in range(len(starts) - 1):
        members = positions[starts[group] : starts[group + 1]]
        distinct = 0
        for position in members:
            symbol = symbols[position]
            if symbol >= 0:
                if count[symbol] == 0:
                    met[distinct], first[symbol] = symbol, position
                    distinct += 1
                count[symbol] += 1
                last[symbol] = position
        before = parts
        for symbol in met[:distinct]:
            pair = owner[first[symbol]]
            if pair == owner[last[symbol]]:
                cursor[symbol] = -1
                if lone[pair] < 0 or first[symbol] < lone[pair]:
                    lone[pair] = first[symbol]
            else:
                cursor[symbol] = new_starts[parts]
                new_starts[parts + 1] = new_starts[parts] + count[symbol]
                parts += 1
            count[symbol] = 0
        for position in members:
            symbol = symbols[position]
            if symbol >= 0 and cursor[symbol] >= 0:
                new_positions[cursor[symbol]] = position
                cursor[symbol] += 1
        for part in range(before, parts):
            end, previous = holder_starts[part], -1
            for place in range(new_starts[part], new_starts[part + 1]):
                pair = owner[new_positions[place]]
                if pair != previous:
                    holders[end] = previous = pair
                    signatures[part] += marks[pair]
                    end += 1
            holder_starts[part + 1] = end
    return (
        (new_starts[: parts + 1], new_positions[: new_starts[parts]]),
        (holder_starts[: parts + 1], holders[: holder_starts[parts]]),
        signatures[:parts],
    )
