"""The funnel: what each stage took in, what it dropped, and why."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Self

from attrs import define, field


@define
class Stage:
    """One step's counts: `taken` is `kept` plus all that was dropped."""

    name: str
    taken: int = 0
    kept: int = 0
    dropped: Counter[str] = field(factory=Counter)
    unit: str = "pairs"
    """What is counted: files, rows, documents, candidates or pairs."""
    data: str = ""
    """The data set's name in an experiment."""

    @classmethod
    def dropping(cls, name: str, taken: int, reasons: Mapping[str, int]) -> Self:
        dropped = Counter({reason: int(count) for reason, count in reasons.items() if count})
        return cls(name, taken, taken - dropped.total(), dropped)

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> Self:
        return cls(**{**values, "dropped": Counter(values["dropped"])})
