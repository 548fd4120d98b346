"""The second non-relation of Marcu and Echihabi (2002)."""

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from attrs import frozen

import discoframe as df
from discoframe_plugins.miners.no_relation import SentenceSampler


@frozen(kw_only=True)
class CrossDocumentMiner(SentenceSampler):
    """Two sentences of different documents that lie near each other in the input. No sentence is used twice.

    No one text holds both, so the pair is its own context, and its ranges do not point into either document.
    """

    label: str = df.option("no-relation-across-documents", "The pairs' label.")

    def mine_shard(self, documents: Sequence[df.Document], seed: int) -> Iterator[df.Pair]:
        random = Random(seed)
        drawn = [(document.id, span.text) for document in documents for span in self._draw(document, random)]
        random.shuffle(drawn)
        waiting: list[tuple[str, str]] = []  # all of one document
        for doc, text in drawn:
            if waiting and waiting[-1][0] != doc:
                left_doc, left = waiting.pop()
                yield df.Pair.of(left, text, doc=left_doc, right_doc=doc, label=self.label)
            else:
                waiting.append((doc, text))

    def _draw(self, document: df.Document, random: Random) -> Iterator[df.Span]:
        size = len(document.bounds)
        spans = (self.span(document, index) for index in random.sample(range(size), size))
        return islice(filter(None, spans), 2 * self.quota(document))
