"""The topic filter."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class TopicFilter(df.Filter):
    """Keep pairs that agree with the topic boundaries (Blair-Goldensohn et al. 2007, section 6).

    Related spans must lie in one segment, and unrelated spans in two. Pairs across documents pass.
    """

    requires: ClassVar = frozenset({"topic"})

    def apply(self, pairs: Sequence[df.Pair]) -> Iterator[df.Pair | df.Drop]:
        for pair in pairs:
            if pair.right_doc is not None:
                yield pair
            elif pair.left.topic == pair.right.topic:
                yield df.Drop("same topic") if pair.label == df.NO_RELATION else pair
            else:
                yield pair if pair.label == df.NO_RELATION else df.Drop("crosses a topic boundary")
