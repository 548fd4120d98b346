"""Statistics of the training pairs, gathered a few pairs at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from discoframe_plugins.classifiers.linear.rows import Floats
from discoframe_plugins.classifiers.ngrams import Int64s

_KEYS_AT_ONCE = 1 << 23

Counts = tuple[Int64s, NDArray[np.int32]]
"""Sorted keys, and how often each occurs."""


def common_keys(parts: Iterable[Int64s], min_count: int, most: int) -> Int64s:
    """In order, the keys that occur `min_count` times; of those the `most` commonest, and of equals the least."""
    found = [(keys[counts >= min_count], counts[counts >= min_count]) for keys, counts in _merged(list(_runs(parts)))]
    keys, counts = map(np.concatenate, zip(*found, strict=True))
    return np.asarray(keys if len(keys) <= most else np.sort(keys[np.argsort(-counts, kind="stable")[:most]]))


def moments(parts: Callable[[], Iterable[Floats]]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The mean and the standard deviation of each column's finite numbers, or 0 where it has none."""
    totals = [(np.isfinite(each).sum(axis=0), each.sum(0, np.float64, where=np.isfinite(each))) for each in parts()]
    counts, sums = np.sum(totals, axis=0)
    means = sums / counts.clip(1)
    squares = [np.square(each - means).sum(axis=0, where=np.isfinite(each)) for each in parts()]
    return means, np.sqrt(np.sum(squares, axis=0) / counts.clip(1))


def _runs(parts: Iterable[Int64s]) -> Iterator[Counts]:
    """The counts of a few million keys at a time."""
    waiting: list[Int64s] = []
    for keys in parts:
        if sum(map(len, waiting)) > _KEYS_AT_ONCE:
            yield _counted(waiting)
            waiting = []
        waiting.append(keys)
    yield _counted(waiting)


def _counted(parts: list[Int64s]) -> Counts:
    keys, counts = np.unique(np.concatenate(parts), return_counts=True)
    return keys, counts.astype(np.int32)


def _merged(runs: list[Counts]) -> Iterator[Counts]:
    """The sums of the runs, a range of keys at a time."""
    if len(runs) == 1:
        yield runs[0]
        return
    bounds = runs[0][0][:: len(runs[0][0]) // (8 * len(runs)) + 1]
    cuts = np.array([[0, *keys.searchsorted(bounds), len(keys)] for keys, _ in runs]).T
    for starts, ends in pairwise(cuts):
        pieces = [(keys[i:j], counts[i:j]) for (keys, counts), i, j in zip(runs, starts, ends, strict=True)]
        keys, counts = map(np.concatenate, zip(*pieces, strict=True))
        distinct, places = np.unique(keys, return_inverse=True)
        yield distinct, np.bincount(places, counts).astype(np.int32)
