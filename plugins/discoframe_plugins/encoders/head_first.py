"""Stems in the order of the relation, not of the text."""

import numpy as np
from attrs import frozen

import discoframe as df
from discoframe_plugins.encoders.lexical import WordFilter
from discoframe_plugins.encoders.stems import StemEncoder


@frozen(kw_only=True)
class HeadFirstEncoder(StemEncoder):
    """Stems, with the head on the left and its dependent on the right, wherever DISRPT's `dir` says which is which.

    `Although it rained, we left` and `We left, although it rained` then teach the same thing.
    """

    def symbols(self, pairs: df.PairBatch, words: WordFilter) -> df.Symbols:
        stems = super().symbols(pairs, words)
        turned = np.array([direction == "1>2" for direction in pairs.column("direction")], bool).repeat(2)
        order, lengths = np.arange(len(turned)) ^ turned, stems.lengths.ravel()
        ids = stems.ids[np.argsort(order.repeat(lengths), kind="stable")]
        return df.Symbols(ids, np.concatenate(([0], lengths[order].cumsum())), stems.vocabulary)
