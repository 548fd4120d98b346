"""Boosting a training set into a sequence of stumps."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.boosting.kernels import Numbers, boost
from discoframe_plugins.classifiers.boosting.rules import Stumps, Term, Threshold, comparable, wording
from discoframe_plugins.classifiers.boosting.terms import find_columns, patterns_up_to

_STRETCH = 500
"""The most rounds that go by before every running sum is taken afresh."""


def learn(
    views: Sequence[df.View],
    labels: NDArray[np.int64],
    weights: NDArray[np.float64],
    *,
    size: int,
    rounds: int,
    ngram: int,
    sparse: bool,
    smoothing: float,
) -> Stumps:
    """Boost for `size` labels. A pair counts as many times as its weight, which must be positive."""
    texts = [(number, view) for number, view in enumerate(views) if isinstance(view, df.Symbols)]
    fields = [
        (number, view, column)
        for number, view in enumerate(views)
        if isinstance(view, df.Dense)
        for column in range(view.values.shape[1])
    ]
    columns = find_columns([view for _, view in texts], len(labels), patterns_up_to(ngram, sparse))
    values = comparable(np.array([view.values[:, column] for _, view, column in fields])).reshape(-1, len(labels))
    order = np.argsort(-values, axis=1, kind="stable")
    values = np.take_along_axis(values, order, axis=1)
    numbers = Numbers(order.astype(np.int32), np.diff(values, append=values[:, -1:]) < 0)

    def test(stump: int) -> Term | Threshold | None:
        if stump < 0:
            return None
        if stump < len(columns.ranks):
            field, ids = columns.term(stump)
            number, text = texts[field // 2]
            return Term(number, field % 2, tuple(ids), wording(ids, text.vocabulary))
        field, place = divmod(stump - len(columns.ranks), len(labels))
        number, dense, column = fields[field]
        name = dense.names[column] if dense.names else f"value {column}"
        return Threshold(number, column, float(values[field, place : place + 2].mean()), name)

    total = weights.sum() * size
    spread = np.repeat(weights[:, None] / total, size, axis=1)
    chosen: list[int] = []
    votes = []
    while len(chosen) < rounds:
        more, their_votes = boost(
            spread, labels, columns.holders, numbers, smoothing / total, min(rounds - len(chosen), _STRETCH)
        )
        chosen += more.tolist()
        votes.append(their_votes)
    tests = {stump: test(stump) for stump in chosen}
    return Stumps([tests[stump] for stump in chosen], np.concatenate(votes))
