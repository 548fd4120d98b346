"""The filter that keeps a set's cues from every model."""

from collections.abc import Iterator, Sequence

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class HideCueFilter(df.Filter):
    """The pairs lose the record of their cue, and their spans stay as they are.

    A model that is given cues then meets these pairs without one, as it will meet implicit relations.
    """

    def apply(self, pairs: Sequence[df.Pair]) -> Iterator[df.Pair]:
        return (pair.replace(cue=None, cue_ranges=()) for pair in pairs)
