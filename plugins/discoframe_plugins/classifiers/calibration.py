"""Turning a classifier's raw scores into probabilities that can be believed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import discoframe as df

_MOST_HELD_OUT = 2000
_LEAST_POWER = -60
"""Lower ones add nothing, and are slow to compute."""


def softmax(scores: NDArray[np.float64]) -> NDArray[np.float64]:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def inner_split(
    batches: Sequence[df.Examples[object]], seed: int, most: int = _MOST_HELD_OUT
) -> list[NDArray[np.bool_]]:
    """For each batch, which pairs to hold out: whole groups, up to a fifth of the pairs and at most `most`."""
    groups = np.concatenate([batch.groups for batch in batches])
    _, inverse, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    wanted = min(len(groups) // 5, most)
    order = np.random.default_rng(seed).permutation(np.flatnonzero(sizes <= wanted))
    held = np.isin(inverse, order[np.cumsum(sizes[order]) <= wanted])
    if held.sum() < wanted // 4:
        # A few long documents cannot be split by document.
        held = np.random.default_rng(seed).permutation(len(groups)) < wanted
    return np.split(held, np.cumsum([len(batch.groups) for batch in batches])[:-1])


def fit_scale(scores: NDArray[np.float64], labels: NDArray[np.int64]) -> float:
    """The factor on held-out scores that makes their softmax fit the labels best. It never changes which label wins.

    As in Platt scaling, the targets fall a little short of certainty, the more so the fewer the pairs.
    """
    pairs, size = scores.shape
    if not pairs:
        return 1.0
    # With a row for each label, NumPy's loops run along the pairs.
    gaps = np.subtract(scores.T, scores.max(axis=1), dtype=np.float64, order="C")
    wanted = (pairs * gaps[labels, np.arange(pairs)].sum() + gaps.sum()) / (pairs + size)
    low, high, gaps = np.log(1e-3), np.log(1e3), gaps.astype(np.float32)
    for _ in range(24):
        middle = (low + high) / 2
        powers = np.exp((np.float32(np.exp(middle)) * gaps).clip(_LEAST_POWER))
        slope = (np.einsum("ij,ij->j", powers, gaps) / powers.sum(axis=0)).sum(dtype=np.float64) - wanted
        low, high = (low, middle) if slope >= 0 else (middle, high)
    return float(np.exp(low))
