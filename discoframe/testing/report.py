"""What the checks found."""

from collections import Counter
from typing import Literal

from attrs import frozen


@frozen
class Outcome:
    check: str
    state: Literal["passed", "failed", "skipped"]
    detail: str = ""


@frozen
class Report:
    """The outcomes for one component."""

    kind: str
    name: str
    outcomes: tuple[Outcome, ...] = ()
    lacking: str | None = None
    """What must be installed or fetched before it can be checked. There are no outcomes then."""

    @property
    def failures(self) -> list[Outcome]:
        return [outcome for outcome in self.outcomes if outcome.state == "failed"]

    @property
    def summary(self) -> str:
        if self.lacking:
            return f"Not checked: {self.lacking}"
        counts = Counter(outcome.state for outcome in self.outcomes)
        return ", ".join(f"{count} {state}" for state, count in sorted(counts.items())) + "."

    def __str__(self) -> str:
        failures = [f"  {outcome.check}: {outcome.detail}" for outcome in self.failures]
        return "\n".join([f"{self.kind.replace('_', ' ')} {self.name}: {self.summary}", *failures])
