"""Splits by document, samples, and the removal of duplicates and leaks."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from discoframe.data.funnel import Stage
from discoframe.data.hashing import NO_WORDS, Keys, among, document_keys, group_keys, pair_keys, span_keys, uniform
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError

Side = Literal["train", "dev", "test"]
Mask = NDArray[np.bool_]

_SAMPLE_SALT = 1 << 32


def sides(pairs: PairSet, seed: int, test: float, dev: float) -> dict[Side, Mask]:
    """Which pairs lie on each side. A document's side follows from its id and the seed alone.

    Test documents are taken from the bottom of the hash's range and dev documents from the top,
    so neither part changes with the size of the other. A pair whose two documents lie on
    different sides is on none.
    """
    own = group_keys(pairs)
    other = document_keys(pairs, "right_doc")
    places = np.stack([uniform(own, seed), uniform(np.where(other == 0, own, other), seed)])
    in_test, in_dev = places < test, places >= 1 - dev
    in_train = ~in_test & ~in_dev
    return {"train": in_train[0] & in_train[1], "dev": in_dev[0] & in_dev[1], "test": in_test[0] & in_test[1]}


def fold_numbers(groups: Keys, folds: int, seed: int, repeat: int) -> NDArray[np.int64]:
    """A fold for each pair: groups stay whole, in seeded order, and each goes to the fold that is smallest so far."""
    distinct, inverse, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    if len(distinct) < folds:
        raise DiscoFrameError(
            f"{folds} folds need at least {folds} documents, and there are {len(distinct)}. Use fewer folds."
        )
    numbers, totals = np.empty(len(distinct), np.int64), [0] * folds
    for group in np.argsort(uniform(distinct, seed + (repeat + 2) * _SAMPLE_SALT)).tolist():
        numbers[group] = smallest = totals.index(min(totals))
        totals[smallest] += int(sizes[group])
    return numbers[inverse]


def without_duplicates(pairs: PairSet) -> PairSet:
    """The first of each run of pairs whose spans have the same words."""
    _, first = np.unique(pair_keys(span_keys(pairs)), return_index=True)
    stage = Stage.dropping("remove duplicates", len(pairs), {"repeats an earlier pair": len(pairs) - len(first)})
    return pairs.take(np.sort(first)).after(stage)


def leaks(
    train: PairSet, held_out: Sequence[PairSet], *, documents: bool = True, spans: bool = False
) -> tuple[Mask, Stage]:
    """Which training pairs are clean.

    They equal no held-out pair; with `documents`, they share no document with one; and with `spans`,
    those that have no document share no span with one.
    """
    others = sum(held_out, PairSet())
    own, theirs = span_keys(train), span_keys(others)
    equal = among(pair_keys(own), pair_keys(theirs))
    shared = from_documents(train, others) if documents else np.zeros(len(train), bool)
    if spans:
        shared |= (document_keys(train) == 0) & (among(own, theirs) & (own != NO_WORDS)).any(axis=1)
    reasons = {"equals a held-out pair": equal.sum(), "comes from a held-out document": (shared & ~equal).sum()}
    return ~equal & ~shared, Stage.dropping("remove leaks", len(train), reasons)


def from_documents(pairs: PairSet, others: PairSet) -> Mask:
    """Which pairs come from a document that any of `others` comes from."""
    known = np.setdiff1d([document_keys(others), document_keys(others, "right_doc")], np.zeros(1, np.uint64))
    return among(document_keys(pairs), known) | among(document_keys(pairs, "right_doc"), known)


def sample_order(pairs: PairSet, seed: int) -> dict[str, NDArray[np.int64]]:
    """Each label's rows in the seeded order in which samples take them."""
    order = np.argsort(uniform(pair_keys(span_keys(pairs)), seed + _SAMPLE_SALT), kind="stable")
    labels, codes = pairs.codes("label")
    codes = codes[order]
    return {label: order[codes == labels.index(label)] for label in sorted(labels)}


def first_rows(order: Mapping[str, NDArray[np.int64]], sizes: Mapping[str, int]) -> NDArray[np.int64]:
    """The sample with so many rows of each label, in ascending order."""
    return np.sort(
        np.concatenate(
            [np.empty(0, np.int64), *(order[label][:size] for label, size in sizes.items() if label in order)]
        )
    )
