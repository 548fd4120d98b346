"""From a window's probabilities to its likeliest relations, by the positions of their words."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from discoframe_plugins.parsers.neural.inventory import CUE, HOST_FIRST, OTHER_LAST, UNCUED, Inventory
from discoframe_plugins.parsers.neural.targets import Reading

Run = tuple[int, int]
"""Positions of words, end excluded."""


class Candidate(NamedTuple):
    group: int
    cue: list[int]
    host: list[Run]
    other: list[Run]
    sense: int
    phrasal: bool
    chances: list[float]
    """The network's own: that a relation opens here, that its class is right, and that its spans are."""
    score: float


class Decoder:
    def __init__(self, inventory: Inventory, calibration: NDArray[np.float64]) -> None:
        labels = [sense.label for sense in inventory.senses] or [""]
        classes = [label.partition(".")[0] for label in labels]
        self._same_class, self._same_label = (np.equal.outer(names, names) * 1.0 for names in (classes, labels))
        self._calibration = calibration

    def least_opening(self, score: float) -> NDArray[np.float64]:
        """For each group, the chance of an opening under which no relation can reach the score."""
        slopes, intercepts = self._calibration[:, 0].T
        return np.asarray(1 / (1 + np.exp((intercepts - log_odds(np.array(score - 0.001))) / slopes)))

    def candidates(self, reading: Reading, offset: int, least: float) -> Iterator[Candidate]:
        """Those whose score reaches `least`. `offset` is where the window starts in its document."""
        if not len(reading.openings):
            return
        at, groups = reading.openings.T
        senses, class_chances = self._senses(reading)
        firsts, lasts, agreement = _spans(reading)
        chances = np.stack([reading.opens[at, groups], class_chances, agreement], 1)
        scores = calibrated(chances, self._calibration[groups]).prod(1).round(3)
        rows = np.flatnonzero(scores >= least)
        in_cue = reading.pointers[:, CUE] > 0.5
        in_cue[np.arange(len(at)), at] = True
        columns = (groups, firsts + offset, lasts + offset + 1, senses, reading.phrasal > 0.5, chances, scores)
        for row, group, first, end, *rest in zip(rows, *(each[rows].tolist() for each in columns), strict=True):
            cue = [] if group == UNCUED else (in_cue[row].nonzero()[0] + offset).tolist()
            if cue and cue[-1] - cue[0] >= len(cue):
                cue = _within_reach(cue, at[row] + offset, min(first), max(end))
            host, other = [(first[0], end[0])], [(first[1], end[1])]
            if first[0] < first[1] and end[1] < end[0]:
                host = _without(host, other[0])
            elif first[0] < end[1] and first[1] < end[0]:
                other = _without(other, host[0])
            for word in cue:
                if any(start <= word < stop for start, stop in host + other):
                    host, other = _without(host, (word, word + 1)), _without(other, (word, word + 1))
            if host and other:
                yield Candidate(group, cue, host, other, *rest)

    def _senses(self, reading: Reading) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The likeliest class is chosen, then the likeliest label in it, and then its roles."""
        # Rounding makes the sums of one class equal, whatever order they were added in.
        by_class, by_label = ((reading.senses @ same).round(9) for same in (self._same_class, self._same_label))
        best = by_class.max(1, keepdims=True)
        by_label[by_class < best] = -1
        return np.where(by_label < by_label.max(1, keepdims=True), -1, reading.senses).argmax(1), best[:, 0]


def _spans(reading: Reading) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.float64]]:
    """The first and last words of the likeliest host and other span, and their expected overlap with the true ones."""
    positions = np.arange(len(reading.words))
    edges = reading.pointers[:, :CUE].copy()
    uncued = reading.openings[:, 1] == UNCUED
    opening = reading.openings[uncued, :1]
    edges[uncued, HOST_FIRST] = positions == opening
    edges[uncued, OTHER_LAST] *= positions < opening
    starting, ending = edges[:, 0::2], edges[:, 1::2]
    lasts = (np.maximum.accumulate(starting, 2) * ending).argmax(2)
    up_to_last = positions <= lasts[..., None]
    firsts = (starting * up_to_last).argmax(2)
    inside = starting.cumsum(2) * (1 - ending.cumsum(2) + ending)
    shared = (inside * (up_to_last & (positions >= firsts[..., None]))).sum(2)
    return firsts, lasts, (2 * shared / (lasts - firsts + 1 + inside.sum(2))).prod(1)


def _within_reach(cue: list[int], opening: int, first: int, end: int) -> list[int]:
    """A cue without its pieces that lie clear of both spans, which belong to a neighbouring relation."""
    pieces = [[word for _, word in run] for _, run in groupby(enumerate(cue), lambda each: each[1] - each[0])]
    return [word for own in pieces if opening in own or (own[0] <= end and own[-1] >= first - 1) for word in own]


def _without(runs: list[Run], hole: Run) -> list[Run]:
    pieces = [piece for first, end in runs for piece in ((first, min(end, hole[0])), (max(first, hole[1]), end))]
    return [(first, end) for first, end in pieces if first < end]


def log_odds(chances: NDArray[np.float64]) -> NDArray[np.float64]:
    chances = chances.clip(1e-4, 1 - 1e-4)
    return np.asarray(np.log(chances / (1 - chances)))


def calibrated(chances: NDArray[np.float64], lines: NDArray[np.float64]) -> NDArray[np.float64]:
    """Platt's scaling. The last axis of `lines` holds a slope and an intercept."""
    return np.asarray(1 / (1 + np.exp(-(log_odds(chances) * lines[..., 0] + lines[..., 1]))))
