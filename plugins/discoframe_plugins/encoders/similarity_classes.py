"""Where in WordNet's hierarchy the labels begin to differ (Clark and Weir 2002)."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.wordnet.taxonomy import taxonomy


def divided_concepts(batches: Sequence[df.Examples[df.Symbols]], labels: int, significance: float) -> frozenset[str]:
    """The names of the concepts whose children differ in their labels, by Pearson's chi-square test.

    A concept's table has a row for each child, which counts every token below that child, and one for
    the concept's own tokens. Empty rows and columns are left out.
    """
    from scipy.special import chdtrc

    wordnet = taxonomy()
    concepts, own = _label_counts(batches, labels)
    has_parent = wordnet.parents[concepts] >= 0
    parents = np.searchsorted(concepts, wordnet.parents[concepts])
    depths = wordnet.depths[concepts]
    totals = own.copy()
    for depth in range(depths.max(initial=0), 0, -1):
        np.add.at(totals, parents[depths == depth], totals[depths == depth])

    rows = np.concatenate([totals[has_parent], own])
    tables = np.concatenate([parents[has_parent], np.arange(len(concepts))])
    filled = rows.any(axis=1)
    rows, tables = rows[filled], tables[filled]
    expected = rows.sum(axis=1, keepdims=True) * totals[tables] / totals[tables].sum(axis=1, keepdims=True)
    cells = np.divide((rows - expected) ** 2, expected, out=np.zeros_like(rows), where=expected > 0)
    statistic = np.bincount(tables, cells.sum(axis=1), len(concepts))
    freedom = (np.bincount(tables, minlength=len(concepts)) - 1) * (np.count_nonzero(totals, axis=1) - 1)
    tested = np.flatnonzero(freedom > 0)
    divided = concepts[tested[chdtrc(freedom[tested], statistic[tested]) < significance]]
    return frozenset([wordnet.concept_names[concept] for concept in divided.tolist()])


def _label_counts(
    batches: Sequence[df.Examples[df.Symbols]], labels: int
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The concepts that occur and all above them, in order, and the weight of each one's own tokens by label."""
    wordnet = taxonomy()
    found, counts = [], []
    for batch in batches:
        symbols, lengths = batch.inputs, batch.inputs.lengths.sum(axis=1)
        cells = symbols.ids.astype(np.int64) * labels + np.repeat(batch.labels, lengths)
        table = np.bincount(cells, np.repeat(batch.weights, lengths), len(symbols.vocabulary) * labels)
        concept = np.array(list(map(wordnet.concept, symbols.vocabulary)), np.int64)
        found.append(concept[concept >= 0])
        counts.append(table.reshape(-1, labels)[concept >= 0])
    present = np.zeros(len(wordnet.parents), bool)
    level = occurring = np.concatenate(found)
    while len(level):
        present[level] = True
        level = wordnet.parents[level]
        level = level[(level >= 0) & ~present[level]]
    concepts = np.flatnonzero(present)
    own = np.zeros((len(concepts), labels))
    np.add.at(own, np.searchsorted(concepts, occurring), np.concatenate(counts))
    return concepts, own
