"""Stable hashes of pairs and documents, which decide splits, samples and duplicates."""

import re
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from discoframe.data.pairset import PairSet

Hashes: TypeAlias = NDArray[np.uint64]

_NOT_ALPHANUMERIC = bytes(code for code in range(128) if not chr(code).isalnum())
_TYPOGRAPHY = re.compile(rb"\xe2[\x80\x81].|\xc2[\xa0\xab\xbb]", re.DOTALL)
NO_WORDS = xxh3_64_intdigest(b"")


def hashed(text: str, seed: int = 0) -> int:
    return xxh3_64_intdigest(text.encode(errors="replace"), seed)


def span_keys(pairs: PairSet) -> Hashes:
    """A hash of each side's letters and digits, so case, spacing and punctuation make no difference."""
    return np.stack([_of(pairs, side, _text_keys) for side in ("left", "right")], axis=1)


def pair_keys(spans: Hashes) -> Hashes:
    return mixed(spans[:, 0], 1) ^ spans[:, 1]


def document_keys(pairs: PairSet, column: str = "doc") -> Hashes:
    """A hash of each pair's document id, and 0 where there is none."""
    return _of(pairs, column, _id_keys)


def group_keys(pairs: PairSet) -> Hashes:
    """A key shared by pairs that must stay on one side of any split.

    It is that of the document. Pairs with no document are joined through the spans that they share.
    """
    groups = document_keys(pairs)
    loose = groups == 0
    if loose.any():
        groups[loose] = _joined(span_keys(pairs.take(loose)))
    return groups


def among(keys: Hashes, known: Hashes) -> NDArray[np.bool_]:
    """`np.isin`, in a fraction of its time and memory on millions of keys."""
    known = np.sort(known, axis=None)
    if not len(known):
        return np.zeros(keys.shape, bool)
    return np.asarray(known.take(np.searchsorted(known, keys), mode="clip") == keys)


def mixed(keys: Hashes, seed: int) -> Hashes:
    """Hashes mixed again under a seed, by the SplitMix64 finaliser."""
    keys = keys + np.uint64((seed + 1) * 0x9E3779B97F4A7C15 % 2**64)
    keys = (keys ^ (keys >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    keys = (keys ^ (keys >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return keys ^ (keys >> np.uint64(31))


def uniform(keys: Hashes, seed: int) -> NDArray[np.float64]:
    """A number in [0, 1) for each key, which depends on that key and the seed alone."""
    return (mixed(keys, seed) >> np.uint64(11)) / 2.0**53


def _of(pairs: PairSet, column: str, compute: Callable[[Sequence[Any]], Hashes]) -> Hashes:
    return np.concatenate([np.empty(0, np.uint64), *(batch.derived(column, compute) for batch in pairs.batches)])


def _id_keys(ids: Sequence[str | None]) -> Hashes:
    table = {id: 0 if id is None else hashed(id) for id in set(ids)}
    return np.fromiter(map(table.__getitem__, ids), np.uint64, len(ids))


def _text_keys(texts: Sequence[str]) -> Hashes:
    return np.fromiter(map(_span_key, texts), np.uint64, len(texts))


def _span_key(text: str) -> int:
    data = text.lower().encode(errors="replace").translate(None, _NOT_ALPHANUMERIC)
    return xxh3_64_intdigest(data if data.isascii() else _TYPOGRAPHY.sub(b"", data))


def _joined(spans: Hashes) -> Hashes:
    """For each pair, the least span key in its connected group."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # A span with no words, such as masked text, says nothing of where its pair came from.
    own = mixed(np.arange(len(spans), dtype=np.uint64), 2)[:, None]
    distinct, nodes = np.unique(np.where(spans == NO_WORDS, own, spans).ravel(), return_inverse=True)
    links = coo_array((np.ones(len(spans), bool), (nodes[::2], nodes[1::2])), shape=(len(distinct),) * 2)
    _, components = connected_components(links, directed=False)
    _, first = np.unique(components, return_index=True)
    keys: Hashes = distinct[first][components[nodes[::2]]]
    return keys
