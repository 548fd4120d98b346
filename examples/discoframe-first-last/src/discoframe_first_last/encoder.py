"""The words at the ends of a span."""

from typing import ClassVar

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class FirstLastEncoder(df.Encoder):
    """A span's first and last tokens, each marked with its place, and its opening as one symbol.

    How a span opens (`this`, `for instance`, `to`) and how it closes (`?`, `:`) say much about its relation to
    its neighbour, and a bag of words loses both.
    """

    requires: ClassVar = frozenset({"token"})
    version: ClassVar = "1"

    first: int = df.option(3, "How many tokens to take from the start.", minimum=0)
    last: int = df.option(1, "How many tokens to take from the end.", minimum=0)

    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        tokens = pairs.symbols("token", str.lower)
        return df.Symbols.from_spans(self._ends(span) for pair in range(len(tokens)) for span in tokens[pair])

    def _ends(self, words: list[str]) -> list[str]:
        opening, closing = words[: self.first], words[::-1][: self.last]
        symbols = [f"first{place}={word}" for place, word in enumerate(opening, 1)]
        symbols += [f"last{place}={word}" for place, word in enumerate(closing, 1)]
        return [*symbols, f"opening={' '.join(opening)}"] if len(opening) > 1 else symbols
