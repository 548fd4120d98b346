"""What the experiment found on one corpus, and the findings on all of a suite's as one."""

from collections.abc import Mapping, Sequence
from typing import Any

from attrs import field, frozen

from discoframe.data.funnel import Stage
from discoframe.evaluation.audit import AuditCheck
from discoframe.experiment.results import Row


@frozen(kw_only=True)
class Findings:
    """`Results` explains the fields."""

    outcomes: Sequence[Any]
    scores: list[Row]
    """Those of each outcome."""
    comparisons: list[Row]
    funnels: list[list[Stage]]
    """That of each cell."""
    notes: list[str]
    model: Any = None
    learning_curve: list[Row] = field(factory=list)
    audit: list[AuditCheck] = field(factory=list)
    samples: list[Row] = field(factory=list)
    features: dict[str, list[Row]] = field(factory=dict)


def merged(by_corpus: Mapping[str | None, Findings]) -> Findings:
    """Each corpus has its own model, and so the whole has no model, samples or features."""
    if None in by_corpus:
        return by_corpus[None]
    names = ("outcomes", "scores", "comparisons", "learning_curve", "audit")
    lists: dict[str, Any] = {name: [x for each in by_corpus.values() for x in getattr(each, name)] for name in names}
    funnels = zip(*(each.funnels for each in by_corpus.values()), strict=True)
    return Findings(
        **lists,
        funnels=[[stage for own in cell for stage in own] for cell in funnels],
        notes=[f"{corpus}: {note}" for corpus, each in by_corpus.items() for note in each.notes],
    )
