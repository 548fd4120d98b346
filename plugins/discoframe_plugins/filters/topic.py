"""The topic filter."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class TopicFilter:
    """Keep pairs that agree with the topic boundaries (Blair-Goldensohn et al. 2007, section 6).

    Related spans must lie in one segment, and unrelated spans in two. Spans of different documents
    never share a segment.
    """

    requires: ClassVar = frozenset({"topic"})

    def apply(self, pairs: Sequence[df.Pair]) -> Iterator[df.Pair | df.Drop]:
        for pair in pairs:
            same_topic = pair.right_doc is None and pair.left.topic == pair.right.topic
            if pair.label == df.NO_RELATION:
                yield df.Drop("same topic") if same_topic else pair
            else:
                yield pair if same_topic else df.Drop("crosses a topic boundary")
