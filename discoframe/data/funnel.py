"""The funnel: what each stage took in, what it dropped, and why."""

from collections import Counter
from collections.abc import Iterable, Mapping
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


def why_empty(funnel: Iterable[Stage]) -> str:
    """The commonest reasons for which items were left out, to end a message with."""
    reasons = [(count, reason, stage.name) for stage in funnel for reason, count in stage.dropped.items()]
    worst = [f"{count:,} at {name} ({reason})" for count, reason, name in sorted(reasons, reverse=True)[:3]]
    return f" Left out: {'; '.join(worst)}." if worst else ""


def totals(stages: Iterable[Stage], suffix: str) -> list[Stage]:
    """One stage for each name and data set. Where several are added up, the name gains the suffix."""
    found: dict[tuple[str, str], Stage] = {}
    for stage in stages:
        if earlier := found.get(key := (stage.name, stage.data)):
            sums = earlier.taken + stage.taken, earlier.kept + stage.kept, earlier.dropped + stage.dropped
            found[key] = Stage(stage.name + suffix, *sums, stage.unit, stage.data)
        else:
            found[key] = stage
    return list(found.values())
