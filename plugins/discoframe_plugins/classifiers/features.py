"""From views to a sparse matrix: each side's n-grams, weighted by TF-IDF, and the columns of `Dense` views."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray
from scipy import sparse

import discoframe as df
from discoframe_plugins.classifiers.ngrams import Int64s, KeyIndex, Occurrences, Text
from discoframe_plugins.classifiers.vectors import holds_vectors

Matrix: TypeAlias = Any
"""A `scipy.sparse.csr_matrix` with a row for each pair."""


@frozen(eq=False, slots=False)
class NGrams:
    """The n-grams of one `Symbols` view. The same words on the left and on the right are two columns.

    An n-gram's key is the position of its first n - 1 symbols among the shorter keys, times the size of the
    vocabulary, plus its last id. The side stands before the first symbol. So keys never overflow or collide.
    """

    keys: Sequence[Int64s]
    """Sorted, for each length. Their positions, laid end to end, are the columns."""
    idf: NDArray[np.float64] | None = None

    @classmethod
    def fit(cls, view: df.Symbols, longest: int, min_count: int, tfidf: bool) -> tuple[Self, Matrix]:
        indexes: list[KeyIndex] = []
        counts = _count(view, indexes, longest, min_count)
        keys = [index.known for index in indexes]
        holders = np.bincount(counts.indices, minlength=counts.shape[1])
        fitted = cls(keys, np.log((1 + len(view)) / (1 + holders)) + 1 if tfidf else None)
        return fitted, fitted._weighted(counts)

    def matrix(self, view: df.Symbols) -> Matrix:
        return self._weighted(_count(view, self._indexes, len(self.keys), 0))

    @cached_property
    def _indexes(self) -> list[KeyIndex]:
        return list(map(KeyIndex, self.keys))

    def export(self) -> dict[str, Any]:
        return {"keys": np.concatenate(self.keys), "sizes": list(map(len, self.keys)), "idf": self.idf}

    @classmethod
    def restore(cls, state: df.State) -> Self:
        return cls(np.split(state["keys"], np.cumsum(state["sizes"])[:-1]), state["idf"])

    def _weighted(self, counts: Matrix) -> Matrix:
        if self.idf is not None:
            counts.data *= self.idf[counts.indices]
            rows = np.repeat(np.arange(counts.shape[0]), np.diff(counts.indptr))
            counts.data /= np.sqrt(np.bincount(rows, counts.data**2))[rows]
        return counts


@frozen(eq=False)
class Numbers:
    """The columns of one `Dense` view, each divided by its greatest size in training, which keeps signs and zeros.

    A view of vectors is standardised instead, and its rows get the length 1 on average,
    as rows of TF-IDF have. So an estimator's usual regularisation suits both.
    """

    scale: NDArray[np.float64]
    centre: NDArray[np.float64] | None = None

    @classmethod
    def fit(cls, view: df.Dense) -> tuple[Self, Matrix]:
        values, finite, centre = view.values, np.isfinite(view.values), None
        sizes = np.abs(values, dtype=np.float64).max(axis=0, initial=0, where=finite)
        if holds_vectors(view) and finite.all():
            centre = values.mean(axis=0, dtype=np.float64)
            sizes = values.std(axis=0, dtype=np.float64) * values.shape[1] ** 0.5
        fitted = cls(np.where(sizes > 0, sizes, 1.0), centre)
        return fitted, fitted.matrix(view)

    def matrix(self, view: df.Dense) -> Matrix:
        return sparse.csr_matrix((view.values if self.centre is None else view.values - self.centre) / self.scale)

    def export(self) -> dict[str, Any]:
        return {"scale": self.scale} | ({} if self.centre is None else {"centre": self.centre})


@frozen(eq=False)
class Features:
    """A block of columns for each view."""

    blocks: Sequence[Any]

    @classmethod
    def fit(
        cls, batches: Sequence[Sequence[df.View]], *, ngram: int = 1, min_count: int = 1, tfidf: bool = True
    ) -> tuple[Self, Matrix]:
        """The features, and the matrix of these batches. N-grams that occur under `min_count` times are left out.

        With `tfidf`, counts are multiplied by the smoothed inverse document frequency, and each view's part of a
        row has the length 1.
        """
        fitted: list[tuple[NGrams | Numbers, Matrix]] = []
        views: Any
        for views in zip(*batches, strict=True):
            if isinstance(views[0], df.Dense):
                fitted.append(Numbers.fit(evolve(views[0], values=np.concatenate([view.values for view in views]))))
            else:
                fitted.append(NGrams.fit(df.Symbols.concatenate(views), ngram, min_count, tfidf))
        return cls([block for block, _ in fitted]), _side_by_side([matrix for _, matrix in fitted])

    def matrix(self, views: Sequence[df.View]) -> Matrix:
        return _side_by_side([block.matrix(view) for block, view in zip(self.blocks, views, strict=True)])

    def export(self) -> df.State:
        """Every key starts with `features`."""
        states = [block.export() for block in self.blocks]
        values = {f"features.{i}.{name}": value for i, state in enumerate(states) for name, value in state.items()}
        return {"features": list(map(list, states)), **values}

    @classmethod
    def restore(cls, state: df.State) -> Self:
        states = [{name: state[f"features.{i}.{name}"] for name in names} for i, names in enumerate(state["features"])]
        return cls([Numbers(**each) if "scale" in each else NGrams.restore(each) for each in states])


def _count(view: df.Symbols, indexes: list[KeyIndex], longest: int, min_count: int) -> Matrix:
    """How often each pair has each n-gram. The keys of any length that `indexes` lacks are learnt, and added to it."""
    text, base = Text.of(view.ids, view.offsets), len(view.vocabulary)
    grams = Occurrences(np.arange(len(text.ids)), text.spans % 2 * base + text.ids)
    rows, columns, width = [], [], 0
    for length in range(longest):
        starts, found = text.extended(grams, length, base) if length else grams
        if length == len(indexes):
            distinct, counts = np.unique(found, return_counts=True)
            indexes.append(KeyIndex(distinct[counts >= min_count]))
        positions = indexes[length].positions(found)
        grams = Occurrences(starts[positions >= 0], positions[positions >= 0])
        rows.append(text.spans[grams.starts] // 2)
        columns.append(width + grams.keys)
        width += len(indexes[length].known)
    places = np.concatenate(rows), np.concatenate(columns)
    return sparse.csr_matrix((np.ones(len(places[0])), places), shape=(len(view), width))


def _side_by_side(matrices: Sequence[Matrix]) -> Matrix:
    return matrices[0] if len(matrices) == 1 else sparse.hstack(matrices, format="csr")
