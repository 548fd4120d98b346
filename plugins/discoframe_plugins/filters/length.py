"""The length filter."""

from collections.abc import Iterator, Sequence

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class LengthFilter(df.Filter):
    """Keep pairs whose spans each have from `min` to `max` words. Punctuation is not counted."""

    min: int = df.option(2, "The fewest words that a span may have.", minimum=0)
    max: int = df.option(100, "The most words that a span may have.", minimum=1)

    def __attrs_post_init__(self) -> None:
        if self.min > self.max:
            raise ValueError(f"min ({self.min}) is above max ({self.max}).")

    def apply(self, pairs: Sequence[df.Pair]) -> Iterator[df.Pair | df.Drop]:
        for pair in pairs:
            shorter, longer = sorted([_words(pair.left), _words(pair.right)])
            if shorter < self.min:
                yield df.Drop(f"a span has fewer than {self.min} words")
            elif longer > self.max:
                yield df.Drop(f"a span has more than {self.max} words")
            else:
                yield pair


def _words(span: df.Span) -> int:
    return sum([word.isalnum() or any(map(str.isalnum, word)) for word in span.text.split()])
