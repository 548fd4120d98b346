"""Counting and scoring word pairs without ever building one.

A table has a row for each left symbol, stored sparsely: row `w` is `columns[starts[w]:starts[w + 1]]`,
with a value beside each column. Both kernels go through the left symbols one by one, and hold only
that symbol's row in dense form, so their work stays in the processor's nearest cache.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from discoframe_plugins.compiling import compiled

AT_ONCE = 4
Table = tuple[NDArray[np.int64], NDArray[np.uint32], NDArray[np.float32]]


class PairTable(NamedTuple):
    starts: NDArray[np.int64]
    columns: NDArray[np.uint32]
    values: NDArray[np.float32]

    @classmethod
    def empty(cls, size: int) -> "PairTable":
        return cls(np.zeros(size + 1, np.int64), np.empty(0, np.uint32), np.empty(0, np.float32))

    def keep(self, wanted: NDArray[np.bool_]) -> "PairTable":
        places = np.flatnonzero(wanted)
        return PairTable(np.searchsorted(places, self.starts), self.columns.take(places), self.values.take(places))


@compiled
def by_left_symbol(
    ids: NDArray[np.uint32], offsets: NDArray[np.int64], rows: NDArray[np.int64], size: int
) -> tuple[NDArray[np.int64], NDArray[np.uint32]]:
    """For each symbol, the pairs among `rows` whose left span holds it, once for each time that it does."""
    firsts = np.zeros(size + 2, np.int64)
    for row in rows:
        for symbol in ids[offsets[2 * row] : offsets[2 * row + 1]]:
            firsts[symbol + 2] += 1
    for symbol in range(size + 1):
        firsts[symbol + 1] += firsts[symbol]
    holders = np.empty(firsts[-1], np.uint32)
    for row in rows:
        for symbol in ids[offsets[2 * row] : offsets[2 * row + 1]]:
            holders[firsts[symbol + 1]] = row
            firsts[symbol + 1] += 1
    return firsts[:-1], holders


@compiled
def count_pairs(
    ids: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    weights: NDArray[np.float64],
    firsts: NDArray[np.int64],
    holders: NDArray[np.uint32],
    old: Table,
    new: Table,
) -> None:
    """Write to `new` the counts of `old` and those of the indexed pairs. Weights must be above zero."""
    old_starts, old_columns, old_values = old
    starts, columns, values = new
    size = len(starts) - 1
    row = np.zeros(size, np.float64)
    # A column is written every time and kept only when it is new, which spares the processor a branch.
    # Unsigned indices spare it a test for negative ones.
    end = np.uint64(0)
    for left in range(size):
        begin = end
        starts[left] = end
        for i in range(np.uint64(old_starts[left]), np.uint64(old_starts[left + 1])):
            row[old_columns[i]] = old_values[i]
            columns[end] = old_columns[i]
            end += np.uint64(1)
        crowded = 20 * (firsts[left + 1] - firsts[left]) > size
        for holder in range(np.uint64(firsts[left]), np.uint64(firsts[left + 1])):
            pair = holders[holder]
            weight, first, last = weights[pair], np.uint64(offsets[2 * pair + 1]), np.uint64(offsets[2 * pair + 2])
            if crowded:
                for i in range(first, last):
                    row[ids[i]] += weight
            else:
                for i in range(first, last):
                    columns[end] = ids[i]
                    end += np.uint64(row[ids[i]] == 0)
                    row[ids[i]] += weight
        if crowded:
            # One pass over a well-filled row costs less than noting each column as it comes.
            end = begin
            for right in range(np.uint64(size)):
                columns[end] = right
                end += np.uint64(row[right] != 0)
        for i in range(begin, end):
            values[i] = row[columns[i]]
            row[columns[i]] = 0
    starts[size] = end


@compiled
def sum_pairs(
    ids: NDArray[np.uint32],
    offsets: NDArray[np.int64],
    firsts: NDArray[np.int64],
    holders: NDArray[np.uint32],
    tables: tuple[Table, ...],
) -> NDArray[np.float64]:
    """For each pair of spans and each of `AT_ONCE` tables, the sum of the table's values over the word pairs.

    Four sums take no longer than one, since the processor need not wait for one addition to begin the next.
    """
    size = len(firsts) - 1
    row = np.zeros((size, AT_ONCE), np.float32)
    sums = np.zeros((len(offsets) // 2, AT_ONCE), np.float64)
    for left in range(size):
        if firsts[left] == firsts[left + 1]:
            continue
        for number in range(AT_ONCE):
            starts, columns, values = tables[number]
            for i in range(np.uint64(starts[left]), np.uint64(starts[left + 1])):
                row[columns[i], number] = values[i]
        for holder in range(np.uint64(firsts[left]), np.uint64(firsts[left + 1])):
            pair = holders[holder]
            a = b = c = d = 0.0
            for i in range(np.uint64(offsets[2 * pair + 1]), np.uint64(offsets[2 * pair + 2])):
                right = ids[i]
                a, b, c, d = a + row[right, 0], b + row[right, 1], c + row[right, 2], d + row[right, 3]
            sums[pair, 0] += a
            sums[pair, 1] += b
            sums[pair, 2] += c
            sums[pair, 3] += d
        for number in range(AT_ONCE):
            starts, columns, _ = tables[number]
            for i in range(np.uint64(starts[left]), np.uint64(starts[left + 1])):
                row[columns[i], number] = 0
    return sums
