"""The two rules of Blair-Goldensohn et al. (2007, section 7.1)."""

import discoframe as df
from discoframe_plugins.filters.syntax.link import Link, Tokens


def covers(pair: df.Pair) -> bool:
    """`W1 but W2` and `W1 because W2`."""
    return pair.cue in ("but", "because", "because of") and pair.left.ranges[-1][1] <= pair.cue_ranges[0][0]


def keep(link: Link) -> list[Tokens]:
    return _conjuncts(link) if link.cue.word.lower() == "but" else _governed(link)


def _conjuncts(link: Link) -> list[Tokens]:
    """The phrases on either side of the CC node."""
    phrases = [child for child in link.joint.children if child.children]
    before = [phrase for phrase in phrases if phrase.end <= link.cue.start]
    after = [phrase for phrase in phrases if phrase.end > link.right.start]
    return [range(before[-1].start if before else link.joint.start, after[0].end if after else link.joint.end)]


def _governed(link: Link) -> list[Tokens]:
    """On the right, what the IN node governs. On the left, as far as the first phrase or clause above that."""
    governed = next(node for node in link.right.ancestors() if node.start <= link.cue.start)
    above = next(governed.ancestors(), governed)
    return [range(above.start, governed.end)]
