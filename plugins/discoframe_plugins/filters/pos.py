"""The part-of-speech filter (Marcu and Echihabi 2002; Blair-Goldensohn et al. 2007, section 7.3)."""

from collections.abc import Iterator, Sequence
from typing import ClassVar

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class PosFilter(df.Filter):
    """Narrow both spans to their nouns and verbs, whatever the label, and drop a pair if either has none."""

    requires: ClassVar = frozenset({"pos"})
    replayable: ClassVar = True

    tags: tuple[str, ...] = df.option(
        ("NN", "VB", "NOUN", "PROPN", "VERB", "AUX"),
        "Keep the words whose own or universal tag starts with one of these.",
    )

    def apply(self, pairs: Sequence[df.Pair]) -> Iterator[df.Pair | df.Drop]:
        for pair in pairs:
            left, right = pair.left.keep_tokens(self._wanted), pair.right.keep_tokens(self._wanted)
            if left.ranges and right.ranges:
                yield pair.replace(left=left, right=right)
            else:
                yield df.Drop("a span has no word with a wanted tag")

    def _wanted(self, token: df.Token) -> bool:
        """A token of several words, such as Spanish `dámelo`, has their tags joined by `+`."""
        return any(tag.startswith(self.tags) for tag in f"{token.pos or ''}+{token.upos or ''}".split("+"))
