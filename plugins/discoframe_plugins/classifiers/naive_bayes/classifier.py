"""Word-pair naive Bayes (Marcu and Echihabi 2002; Blair-Goldensohn et al. 2007, sections 3 to 5)."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal, NamedTuple

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.classifiers.calibration import fit_scale, inner_split, softmax
from discoframe_plugins.classifiers.naive_bayes.counts import add_pairs, sum_tables
from discoframe_plugins.classifiers.naive_bayes.kernels import PairTable
from discoframe_plugins.classifiers.naive_bayes.smoothing import good_turing, laplace

Tables = list[list[PairTable]]
"""A table for each view and label."""

_COMMONEST = 10_000
_AT_ONCE = 8_000_000
"""Batches are joined up to this many symbols, since each round of counting copies the tables."""


class Batch(NamedTuple):
    inputs: Sequence[df.Symbols]
    labels: NDArray[np.int64]
    weights: NDArray[np.float64]


@frozen(eq=False)
class WordPairModel:
    log_prior: NDArray[np.float64]
    gains: Tables
    """How far each counted pair's log probability lies above an unseen pair's."""
    unseen: NDArray[np.float64]
    """The log probability of an unseen pair, for each view and label."""
    vocabularies: Sequence[Sequence[str]] = ()
    scale: float = 1.0

    def log_joint(self, views: Sequence[df.Symbols]) -> NDArray[np.float64]:
        """log P(label) + Σ log P(word pair | label), for each pair of spans and each label."""
        scores = np.tile(self.log_prior, (len(views[0]), 1))
        for view, tables, unseen in zip(views, self.gains, self.unseen, strict=True):
            scores += sum_tables(tables, view) + view.lengths.prod(axis=1)[:, None] * unseen
        return scores

    def evidence(self, views: Sequence[df.Symbols]) -> NDArray[np.float64]:
        """Word pairs are far from independent, so their sum is divided by the root of their number."""
        pairs = np.sum([view.lengths.prod(axis=1) for view in views], axis=0)
        return np.asarray(self.log_joint(views) / np.sqrt(np.maximum(pairs, 1))[:, None])

    def predict(self, views: Sequence[df.Symbols]) -> NDArray[np.float64]:
        return softmax(self.scale * self.evidence(views))

    def explain(self, views: Sequence[df.Symbols]) -> list[list[df.Evidence]]:
        """Each word pair of each pair of spans, as often as it occurs."""
        found: list[list[df.Evidence]] = [[] for _ in range(len(views[0]))]
        for number, view in enumerate(views):
            for pair, evidence in enumerate(found):
                start, middle, end = view.offsets[2 * pair : 2 * pair + 3]
                left, right = np.meshgrid(view.ids[start:middle], view.ids[middle:end], indexing="ij")
                evidence += self._evidence(number, left.ravel(), right.ravel())
        return found

    def features(self) -> Iterator[df.Evidence]:
        """The commonest word pairs. Rare ones have extreme ratios that tell nothing."""
        for number, tables in enumerate(self.gains):
            size, keys = len(self.vocabularies[number]), []
            for table in tables:
                least = (
                    np.partition(table.values, -_COMMONEST)[-_COMMONEST] if len(table.values) > _COMMONEST else -np.inf
                )
                places = np.flatnonzero(table.values >= least)[: 2 * _COMMONEST]
                keys.append((np.searchsorted(table.starts, places, "right") - 1) * size + table.columns[places])
            yield from self._evidence(number, *np.divmod(np.unique(np.concatenate(keys)), size))

    def _evidence(self, view: int, left: NDArray[np.integer], right: NDArray[np.integer]) -> list[df.Evidence]:
        words = self.vocabularies[view]
        alone = df.Symbols(
            np.stack([left, right], axis=1).ravel().astype(np.int32), np.arange(2 * len(left) + 1), words
        )
        weights = (sum_tables(self.gains[view], alone) + self.unseen[view]).tolist()
        return [
            df.Evidence(f"{words[a]} × {words[b]}", tuple(row), view)
            for a, b, row in zip(left.tolist(), right.tolist(), weights, strict=True)
        ]

    def export(self) -> df.State:
        arrays = {
            f"{name}.{view}.{label}": array
            for view, tables in enumerate(self.gains)
            for label, table in enumerate(tables)
            for name, array in table._asdict().items()
        }
        return {
            "log_prior": self.log_prior,
            "unseen": self.unseen,
            "scale": self.scale,
            "vocabularies": self.vocabularies,
            **arrays,
        }


@frozen(kw_only=True)
class NaiveBayes(df.Classifier):
    """Counts every pair of a left and a right symbol, by label.

    The winning label is exactly that of plain naive Bayes. Raw posteriors would all be 0 or 1, so the
    scores are calibrated on a part of the training pairs that is counted last.
    """

    accepts: ClassVar = (df.Symbols,)

    smoothing: float | Literal["good-turing"] = df.option(
        0.25, "Laplace's λ, the count added to every possible pair; or `good-turing`.", minimum=1e-9, maximum=1e9
    )
    cutoff: int = df.option(1, "Treat pairs counted fewer times than this as unseen.", minimum=0)

    def fit(self, data: df.Training[Sequence[df.Symbols]]) -> WordPairModel:
        early, counts, rest = data.once(_counted, lambda: _counted(data))
        with np.errstate(divide="ignore"):
            log_prior = np.log(data.label_weights() / data.label_weights().sum()).clip(-700)
        scale = fit_scale(self._estimate(log_prior, early).evidence(rest.inputs), rest.labels)
        return evolve(
            self._estimate(log_prior, counts), vocabularies=[view.vocabulary for view in rest.inputs], scale=scale
        )

    def restore(self, state: df.State) -> WordPairModel:
        views, labels = state["unseen"].shape
        gains = [
            [PairTable(*(state[f"{name}.{view}.{label}"] for name in PairTable._fields)) for label in range(labels)]
            for view in range(views)
        ]
        return WordPairModel(state["log_prior"], gains, state["unseen"], state["vocabularies"], state["scale"])

    def _estimate(self, log_prior: NDArray[np.float64], counts: Tables) -> WordPairModel:
        def smoothed(table: PairTable) -> tuple[PairTable, float]:
            if self.smoothing == "good-turing":
                return good_turing(table, self.cutoff)
            return laplace(table, self.cutoff, self.smoothing)

        estimates = [list(map(smoothed, tables)) for tables in counts]
        gains = [[table for table, _ in row] for row in estimates]
        return WordPairModel(log_prior, gains, np.array([[unseen for _, unseen in row] for row in estimates]))


def _counted(data: df.Training[Sequence[df.Symbols]]) -> tuple[Tables, Tables, Batch]:
    """The counts without the pairs that are held out for calibration, the counts with them, and those pairs."""
    counts: Tables = []
    waiting: list[Batch] = []
    held_out = []
    for batch, held in zip(data.batches, inner_split(data.batches, data.seed), strict=True):
        views = list(batch.inputs)
        waiting.append(Batch(views, batch.labels, batch.weights * ~held))
        rows = np.flatnonzero(held)
        held_out.append(Batch([view.take(rows) for view in views], batch.labels[rows], batch.weights[rows]))
        if batch is data.batches[-1] or sum(len(view.ids) for each in waiting for view in each.inputs) > _AT_ONCE:
            counts = counts or [[PairTable.empty(len(view.vocabulary)) for _ in data.labels] for view in views]
            _count(counts, _joined(waiting))
            waiting = []
    early = [list(tables) for tables in counts]
    _count(counts, rest := _joined(held_out))
    return early, counts, rest


def _count(counts: Tables, batch: Batch) -> None:
    for tables, view in zip(counts, batch.inputs, strict=True):
        for label, table in enumerate(tables):
            tables[label] = add_pairs(table, view, batch.weights * (batch.labels == label))


def _joined(batches: Sequence[Batch]) -> Batch:
    return Batch(
        [df.Symbols.concatenate(views) for views in zip(*[batch.inputs for batch in batches], strict=True)],
        np.concatenate([batch.labels for batch in batches]),
        np.concatenate([batch.weights for batch in batches]),
    )
