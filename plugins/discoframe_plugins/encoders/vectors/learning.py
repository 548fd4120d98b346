"""Words that have like neighbours get like vectors: a truncated SVD of how much more often than chance they meet."""

import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

import discoframe as df
from discoframe_plugins.annotators.basic.tokens import split_word
from discoframe_plugins.encoders.lexical import folded

_NEIGHBOURS = {-2: 0.7, -1: 1.0, 1: 1.0, 2: 0.7}
"""The weight of each place. Counted apart, they tell a word's grammar as well as its meaning."""
_CONTEXTS = 3000
"""Only the commonest words count as neighbours."""
_SMOOTHING = 0.75
_FEWEST = 3
_BLOCK = 1 << 21
_TEXTS_AT_ONCE = 1024


def tokenised(texts: Iterable[str]) -> Iterator[df.Symbols]:
    remaining = iter(texts)
    while some := list(islice(remaining, _TEXTS_AT_ONCE)):
        yield df.Symbols.from_spans(map(str.split, some)).expand(split_word).map(folded)


def learn(parts: Iterable[df.Symbols], vocabulary: int, size: int) -> tuple[list[str], NDArray[np.float32]]:
    """The commonest words, in that order, and a unit vector for each. No neighbours are counted across spans."""
    words, ranks = _ranked(parts, vocabulary)
    vectors = np.zeros((len(words), size), np.float32)
    if len(words) > 1:
        blocks = [weight * _association(ranks, place, len(words)) for place, weight in _NEIGHBOURS.items()]
        found, strengths, _ = randomized_svd(normalize(sparse.hstack(blocks, "csr")), size, n_iter=3, random_state=0)
        vectors[:, : len(strengths)] = normalize(found * np.sqrt(strengths))
    return words, vectors


def clustered(vectors: NDArray[np.float32], classes: int) -> NDArray[np.int32]:
    if len(vectors) <= classes:
        return np.arange(len(vectors), dtype=np.int32)
    with warnings.catch_warnings():
        # Equal vectors can leave a class empty, which does no harm.
        warnings.simplefilter("ignore", ConvergenceWarning)
        return np.asarray(KMeans(classes, init="random", n_init=1, max_iter=15, random_state=0).fit(vectors).labels_)


def _ranked(parts: Iterable[df.Symbols], vocabulary: int) -> tuple[list[str], NDArray[np.int32]]:
    """The words that are kept, and the text as their ranks. Other words and the gaps between spans rank last."""
    index: defaultdict[str, int] = defaultdict(count(1).__next__)
    pieces = [np.zeros(0, np.int32)]
    for part in parts:
        table = np.array([index[word] for word in part.vocabulary], np.int32)
        pieces.append(np.insert(table[part.ids], part.offsets[1:].repeat(max(_NEIGHBOURS)), 0))
    ids = np.concatenate(pieces)
    counts: Sequence[int] = np.bincount(ids, minlength=len(index) + 1).tolist()
    common = sorted(word for word, id in index.items() if counts[id] >= _FEWEST)
    words = sorted(common, key=lambda word: -counts[index[word]])[:vocabulary]
    ranks = np.full(len(counts), len(words), np.int32)
    ranks[[index[word] for word in words]] = np.arange(len(words))
    return words, ranks[ids]


def _association(ranks: NDArray[np.int32], place: int, size: int) -> sparse.coo_matrix:
    """For each word and each neighbour at this place: log(1 + how many times as often as by chance they meet)."""
    shape = size, min(size, _CONTEXTS)
    words, neighbours = (ranks[:-place], ranks[place:]) if place > 0 else (ranks[-place:], ranks[:place])
    counts = sparse.csr_matrix(shape, dtype=np.float32)
    for start in range(0, len(words), _BLOCK):
        rows, columns = words[start : start + _BLOCK], neighbours[start : start + _BLOCK]
        known = (rows < shape[0]) & (columns < shape[1])
        cells, times = np.unique(rows[known].astype(np.int64) * shape[1] + columns[known], return_counts=True)
        counts += sparse.csr_matrix((times, np.divmod(cells, shape[1])), shape, np.float32)
    table = counts.tocoo()
    totals, chances = counts.sum(axis=1).A1, counts.sum(axis=0).A1 ** _SMOOTHING
    table.data = np.log1p(table.data * chances.sum() / (totals[table.row] * chances[table.col]))
    return table
