"""Ranking a classifier's evidence for people to read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from discoframe.plugin.training import Evidence


class Reason(NamedTuple):
    feature: str
    encoder: str
    weight: float
    """How far it favours a label over its rival, on the classifier's own scale. Below 0, it speaks against."""


class Explanation(NamedTuple):
    label: str | None
    scores: dict[str, float]
    rival: str
    """The label with the next highest score."""
    reasons: list[Reason]
    """The weightiest features of the pair, for `label` and against it."""


def reasons_between(
    evidence: Iterable[Evidence], encoders: Sequence[str], best: int, rival: int, top: int
) -> list[Reason]:
    weights: dict[tuple[str, int], float] = defaultdict(float)
    for each in evidence:
        weights[each.feature, each.view] += float(each.weights[best] - each.weights[rival])
    ranked = sorted(weights.items(), key=lambda item: (-abs(item[1]), item[0]))[:top]
    return [Reason(feature, encoders[view], weight) for (feature, view), weight in ranked if weight]


def most_telling(
    evidence: Iterable[Evidence], encoders: Sequence[str], labels: Sequence[str], top: int
) -> dict[str, list[Reason]]:
    """For each label, the features that favour it most over the next label."""
    totals: dict[tuple[str, int], NDArray[Any]] = {}
    for each in evidence:
        key, own = (each.feature, each.view), np.asarray(each.weights)
        totals[key] = np.add(totals[key], own, dtype=np.float64) if key in totals else own
    found: dict[str, list[Reason]] = {label: [] for label in labels}
    for (feature, view), weights in totals.items():
        second, first = np.partition(weights, -2)[-2:].tolist()
        found[labels[int(weights.argmax())]].append(Reason(feature, encoders[view], float(first - second)))
    return {
        label: sorted(own, key=lambda each: (-each.weight, each.feature))[:top] for label, own in found.items() if own
    }
