"""Neighbouring sentences, between which most implicit relations hold."""

from collections.abc import Iterator
from itertools import pairwise

from attrs import frozen

import discoframe as df
from discoframe_plugins.miners.edges import is_complete
from discoframe_plugins.miners.layout import in_one_paragraph, span_in

PLACE = "place"
"""The layer in which a sentence carries how many stand before it and after it in its paragraph."""
FARTHEST = 12


@frozen(kw_only=True)
class AdjacentMiner(df.Miner):
    """Each sentence with the next, unlabelled. One with no final stop, such as a heading, is in no pair.

    A sentence's `place` layer counts those before and after it in its paragraph, up to 12.
    """

    across_paragraphs: bool = df.option(False, "Also pair sentences of different paragraphs, list items or turns.")

    def mine(self, document: df.Document, seed: int) -> Iterator[df.Pair | df.Drop]:
        bounds = document.bounds
        breaks = [i for i in range(1, len(bounds)) if not in_one_paragraph(document, bounds[i - 1][1], bounds[i][0])]
        left = None
        for first, last in pairwise([0, *breaks, len(bounds)]):
            for i in range(first, last):
                sentence = document.sentence(i)
                sentence = sentence.with_layers({PLACE: (min(i - first, FARTHEST), min(last - i - 1, FARTHEST))})
                right = span_in(sentence, [(0, len(sentence.text))]) if is_complete(sentence.text) else None
                if left and right and (i > first or self.across_paragraphs):
                    yield df.Pair(left, right, document.id, None, "implicit", direction="1<2")
                elif i:
                    yield df.Drop("in different paragraphs" if left and right else "not a whole sentence")
                left = right
