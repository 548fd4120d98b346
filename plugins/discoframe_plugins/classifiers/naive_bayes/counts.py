"""Word-pair tables of views."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.naive_bayes.kernels import (
    AT_ONCE,
    PairTable,
    by_left_symbol,
    count_pairs,
    sum_pairs,
)


def add_pairs(table: PairTable, view: df.Symbols, weights: NDArray[np.float64]) -> PairTable:
    """The table with the view's word pairs added, each as much as its pair weighs."""
    rows = np.flatnonzero(weights > 0)
    if not len(rows):
        return table
    ids, size = view.ids.view(np.uint32), len(view.vocabulary)
    room = min(size * size, len(table.columns) + int(view.lengths[rows].prod(axis=1).sum())) + 1
    new = PairTable(np.empty(size + 1, np.int64), np.empty(room, np.uint32), np.empty(room, np.float32))
    count_pairs(ids, view.offsets, weights, *by_left_symbol(ids, view.offsets, rows, size), (*table,), (*new,))
    # Room that was never written to takes no memory.
    return PairTable(new.starts, new.columns[: new.starts[-1]], new.values[: new.starts[-1]])


def sum_tables(tables: Sequence[PairTable], view: df.Symbols) -> NDArray[np.float64]:
    """For each pair of spans and each table, the sum of the table's values over the word pairs."""
    ids = view.ids.view(np.uint32)
    index = by_left_symbol(ids, view.offsets, np.arange(len(view)), len(view.vocabulary))
    plain = [(table.starts, table.columns, table.values) for table in tables]
    plain += plain[:1] * (-len(plain) % AT_ONCE)
    some = (tuple(plain[start : start + AT_ONCE]) for start in range(0, len(plain), AT_ONCE))
    return np.hstack([sum_pairs(ids, view.offsets, *index, each) for each in some])[:, : len(tables)]
