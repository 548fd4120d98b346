"""Fitting the lines that turn the network's chances into scores, on documents that it did not learn from."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from discoframe_plugins.parsers.neural.candidates import Candidate, log_odds
from discoframe_plugins.parsers.neural.inventory import CONNECTIVE, UNCUED, UNIT, WORDING, Inventory
from discoframe_plugins.parsers.neural.targets import AnnotatedText, Link

_LEAST_OVERLAP = {CONNECTIVE: 0.0, WORDING: 0.5, UNCUED: 0.7}
"""The F1 of words from which a span is right. A connective's score leaves its spans out of account."""
_PRIOR = 3.0
"""How firmly a line keeps to the one that it started from, which matters where the examples are few."""


def uncalibrated() -> NDArray[np.float64]:
    """For each group and each of a candidate's chances, a slope and an intercept."""
    lines = np.tile([1.0, 0.0], (UNIT, 3, 1))
    lines[CONNECTIVE, 2] = 0, 20
    return lines


def calibrate(
    found: Iterable[tuple[AnnotatedText, Sequence[Candidate]]], inventory: Inventory, start: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each chance is fitted on the candidates that the chances before it were right about."""
    trials: dict[tuple[int, int], list[tuple[float, bool]]] = defaultdict(list)
    for text, candidates in found:
        by_word = defaultdict(list)
        for (_, group), links in text.links.items():
            for link in links:
                for word in link.cue or link.host:
                    by_word[word, group].append(link)
        for candidate in candidates:
            if candidate.group in text.marked_groups:
                near = by_word[(candidate.cue or [sum(candidate.host[0]) // 2])[0], candidate.group]
                for step, right in enumerate(_outcomes(candidate, near, inventory)):
                    trials[candidate.group, step].append((candidate.chances[step], right))
    lines = start.copy()
    for key, rows in trials.items():
        chances, outcomes = np.array(rows).T
        lines[key] = _line(chances, outcomes, start[key])
    return lines


def _outcomes(candidate: Candidate, near: Sequence[Link], inventory: Inventory) -> list[bool]:
    """Whether there is such a relation; if so, whether its class is right; and if so, whether its spans are."""
    host, other = ({word for run in span for word in range(*run)} for span in (candidate.host, candidate.other))
    if candidate.group == CONNECTIVE:
        near = [link for link in near if link.cue == candidate.cue]
    elif candidate.group == UNCUED:
        near = [link for link in near if abs(link.host[0] - min(host)) <= 2]
    if not near:
        return [False]
    classes = [sense.label.partition(".")[0] for sense in inventory.senses]
    if not (near := [link for link in near if classes[link.sense] == classes[candidate.sense]]):
        return [True, False]
    if not (least := _LEAST_OVERLAP[candidate.group]):
        return [True, True]
    return [True, True, any(min(_overlap(host, link.host), _overlap(other, link.other)) >= least for link in near)]


def _overlap(ours: set[int], theirs: list[int]) -> float:
    return 2 * len(ours.intersection(theirs)) / (len(ours) + len(theirs))


def _line(
    chances: NDArray[np.float64], outcomes: NDArray[np.float64], prior: NDArray[np.float64]
) -> NDArray[np.float64]:
    from scipy.optimize import minimize

    odds = log_odds(chances)

    def cost(line: NDArray[np.float64]) -> float:
        logits = odds * line[0] + line[1]
        return float((np.logaddexp(0, logits) - outcomes * logits).sum() + _PRIOR / 2 * ((line - prior) ** 2).sum())

    return np.asarray(minimize(cost, prior, bounds=[(0.05, None), (None, None)]).x)
