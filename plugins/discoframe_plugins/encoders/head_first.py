"""Stems in the order of the relation, not of the text."""

import numpy as np
from attrs import asdict, evolve, frozen

import discoframe as df
from discoframe_plugins.encoders.directed import directed_share
from discoframe_plugins.encoders.lexical import Learnt, Lexicon, WordFilter
from discoframe_plugins.encoders.stems import StemEncoder

_UNDIRECTED: Learnt = {"undirected": frozenset()}


@frozen(kw_only=True)
class HeadFirstEncoder(StemEncoder):
    """Stems, with the head on the left and its dependent on the right, wherever DISRPT's `dir` says which is which.

    `Although it rained, we left` and `We left, although it rained` then teach the same thing. If no training pair has a
    direction, it is the same as `stems`.
    """

    def fit(self, data: df.Training[df.PairBatch]) -> Lexicon:
        lexicon = super().fit(data)
        return self._as_trained(
            evolve(lexicon, learnt={**lexicon.learnt, **({} if directed_share(data) else _UNDIRECTED)})
        )

    def restore(self, state: df.State) -> Lexicon:
        return self._as_trained(super().restore(state))

    def _as_trained(self, lexicon: Lexicon) -> Lexicon:
        undirected = lexicon.learnt.keys() >= _UNDIRECTED.keys()
        return evolve(lexicon, encoder=StemEncoder(**asdict(self, recurse=False))) if undirected else lexicon

    def symbols(self, pairs: df.PairBatch, words: WordFilter) -> df.Symbols:
        stems = super().symbols(pairs, words)
        turned = np.array([direction == "1>2" for direction in pairs.column("direction")], bool).repeat(2)
        order, lengths = np.arange(len(turned)) ^ turned, stems.lengths.ravel()
        ids = stems.ids[np.argsort(order.repeat(lengths), kind="stable")]
        return df.Symbols(ids, np.concatenate(([0], lengths[order].cumsum())), stems.vocabulary)
