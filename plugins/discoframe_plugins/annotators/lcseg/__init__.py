"""Topic segments by LCSeg (Galley, McKeown, Fosler-Lussier and Jing 2003)."""

from collections.abc import Set as AbstractSet
from typing import ClassVar

import numpy as np
import Stemmer
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.annotators.lcseg.cohesion import chains, cohesion, depths
from discoframe_plugins.annotators.lcseg.terms import lexicon

_ROUNDING = 1e-9


@frozen(kw_only=True)
class LcsegAnnotator(df.Annotator):
    """A topic ends where many chains of repeated stems end and others begin.

    The defaults are the paper's, but for `max_cohesion`, which keeps a long stretch on one subject whole.
    Segments are numbered from 0 in each document. A short or uniform text is one segment.
    """

    provides: ClassVar = frozenset({"topic"})
    requires: ClassVar = frozenset({"sentence"})

    hiatus: int = df.option(11, "A chain is cut where this many sentences in a row lack its stem.", minimum=1)
    window: int = df.option(2, "The sentences compared on each side of a gap.", minimum=1)
    min_depth: float = df.option(0.1, "The least depth of a valley in cohesion that may be a boundary.", minimum=0)
    alpha: float = df.option(0.5, "Keep valleys down to this many standard deviations under their mean depth.")
    max_cohesion: float = df.option(0.5, "No boundary lies where cohesion is above this. The paper's LCSeg has 1.")
    length: float | None = df.option(
        None, "A target mean length in sentences. The deepest valleys are then taken, with no other test.", minimum=1
    )
    stemmer: str = df.option("porter", "A Snowball algorithm, such as `porter` or `german`.")
    stop_words: tuple[str, ...] | None = df.option(None, "Words that form no chains, in place of the English list.")

    def __attrs_post_init__(self) -> None:
        if self.stemmer not in Stemmer.algorithms():
            raise ValueError(f'there is no stemmer "{self.stemmer}". {df.suggest(self.stemmer, Stemmer.algorithms())}')

    def annotate_document(self, document: df.Document, layers: AbstractSet[str]) -> dict[str, list[int]]:
        size = len(document.bounds)
        starts = np.zeros(size, np.int64)
        if size > 1:
            terms, ends = lexicon(self.stemmer, self.stop_words).terms(document)
            curve = cohesion(chains(terms, ends, self.hiatus), size, self.window)
            starts[self._boundaries(curve) + 1] = 1
        return {"topic": starts.cumsum().tolist()}

    def _boundaries(self, curve: NDArray[np.float64]) -> NDArray[np.intp]:
        depth = depths(curve)
        gaps = np.flatnonzero(depth)
        if self.length is not None:
            count = max(round((len(curve) + 1) / self.length) - 1, 0)
            return gaps[np.argsort(-depth[gaps], kind="stable")[:count]]
        gaps = gaps[depth[gaps] >= self.min_depth]
        if len(gaps):
            gaps = gaps[depth[gaps] >= depth[gaps].mean() - self.alpha * depth[gaps].std() - _ROUNDING]
        return gaps[curve[gaps] <= self.max_cohesion]
