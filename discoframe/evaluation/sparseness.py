"""How sparse an encoding is (Sporleder 2008, Table 2)."""

from collections import Counter
from collections.abc import Iterable
from typing import Self

from attrs import frozen

from discoframe.data.views import Symbols, View
from discoframe.errors import DiscoFrameError


@frozen
class Sparseness:
    """Counted over both sides of every pair. A hapax is a type that occurs once."""

    types: int
    tokens: int
    hapaxes: int

    @classmethod
    def of(cls, views: Iterable[View]) -> Self:
        counts: Counter[str] = Counter()
        for view in views:
            if not isinstance(view, Symbols):
                raise DiscoFrameError(f"only symbols have types and tokens, and this view is {type(view).__name__}.")
            counts.update(view.counts())
        return cls(len(counts), counts.total(), sum(count == 1 for count in counts.values()))

    @property
    def type_token_ratio(self) -> float:
        return self.types / max(self.tokens, 1)

    @property
    def hapax_token_ratio(self) -> float:
        return self.hapaxes / max(self.tokens, 1)
