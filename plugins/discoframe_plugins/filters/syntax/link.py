"""Where a pair lies in its sentence's tree."""

from bisect import bisect_left, bisect_right
from operator import itemgetter
from typing import Self

from attrs import frozen

import discoframe as df
from discoframe_plugins.trees import Node, TreeError, read_trees, unescaped

Tokens = range
"""A run of a sentence's tokens."""


@frozen
class Link:
    """The leaves at which a cue joins two spans."""

    leaves: list[Node]
    left: Node
    """The last word of the left span."""
    cue: Node
    """The first word of the cue."""
    right: Node
    """The first word of the right span."""

    @classmethod
    def of(cls, pair: df.Pair) -> Self | df.Drop | None:
        """None if the cue is not in the sentence, or a span has no word."""
        [sentence] = pair.context
        tokens = sentence.layer("token")
        try:
            trees = list(read_trees(sentence.layer("tree") or ""))
        except TreeError:
            return df.Drop("a tree cannot be read")
        if len(trees) != 1 or len(leaves := trees[0].leaves()) != len(tokens):
            return df.Drop("a tree does not have a leaf for each token")

        def words(ranges: tuple[df.Range, ...]) -> list[Node]:
            first = bisect_right(tokens, ranges[0][0] - sentence.start, key=itemgetter(1))
            last = bisect_left(tokens, ranges[-1][1] - sentence.start, key=itemgetter(0))
            return list(filter(is_word, leaves[first:last]))

        left, cue, right = words(pair.left.ranges), words(pair.cue_ranges), words(pair.right.ranges)
        return cls(leaves, left[-1], cue[0], right[0]) if left and cue and right else None

    @property
    def joint(self) -> Node:
        """The lowest constituent that holds a part of each span."""
        return next(node for node in self.left.ancestors() if node.end > self.right.start)


def is_word(node: Node) -> bool:
    """Whether it is a leaf, and not punctuation."""
    return node.word.isalnum() or any(map(str.isalnum, unescaped(node.word)))
