"""SenseRelate's disambiguation (Pedersen et al. 2005), which the second paper uses."""

from typing import ClassVar

import numpy as np
from attrs import frozen

import discoframe as df
from discoframe_plugins.annotators.senses.first_sense import FirstSenseAnnotator
from discoframe_plugins.wordnet import glosses, store, taxonomy


@frozen(kw_only=True)
class GlossOverlapAnnotator(FirstSenseAnnotator):
    """A sense scores the sum, over the other words in the window, of its best gloss overlap with any of their senses.

    The chosen sense has the greatest (1 + score) × (1 + frequency) ^ `prior`. Ties go to the earlier sense.
    """

    version: ClassVar = f"1.{store.VERSION}"

    window: int = df.option(
        3, "The size of the window, with the word itself. Words without senses take no place in it.", minimum=2
    )
    prior: float = df.option(
        2.0, "The weight of WordNet's sense frequencies. With 0, overlap alone decides, as in SenseRelate.", minimum=0
    )

    def check(self) -> None:
        taxonomy.check()
        glosses.check()

    def choose(self, sentences: list[list[int | None]]) -> list[list[int | None]]:
        from discoframe_plugins.annotators.senses.overlap import context_scores

        words = [(number, first) for number, senses in enumerate(sentences) for first in senses if first is not None]
        if not words:
            return sentences
        wordnet = taxonomy.taxonomy()
        numbers, firsts = np.array(list(zip(*words, strict=True)), np.int64)
        sizes = wordnet.polysemy[firsts]
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        candidates = np.repeat(firsts - offsets[:-1], sizes) + np.arange(offsets[-1])
        concepts = wordnet.concepts[candidates].astype(np.int64)
        overlap = context_scores(
            glosses.glosses(), concepts, offsets, numbers, self.window // 2, (self.window - 1) // 2
        )
        merit = np.log1p(overlap) + self.prior * np.log1p(wordnet.frequencies[candidates])
        best = np.flatnonzero(merit >= np.repeat(np.maximum.reduceat(merit, offsets[:-1]), sizes) - 1e-9)
        chosen = iter(candidates[best[np.searchsorted(best, offsets[:-1])]].tolist())
        return [[None if first is None else next(chosen) for first in senses] for senses in sentences]
