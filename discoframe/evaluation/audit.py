"""The leak audit: ways in which a score can be high for the wrong reason."""

import re
from collections.abc import Iterable
from functools import cache

from attrs import frozen

from discoframe.data.hashing import NO_WORDS, among, span_keys
from discoframe.data.pairset import PairSet
from discoframe.evaluation.scores import Scores

_SHARE_OF_CONCERN = 0.02
_POINTS_OF_CONCERN = 0.15


@frozen
class AuditCheck:
    check: str
    data: str
    value: float
    """A share of pairs, or for `shape` an accuracy."""
    detail: str
    suspect: bool


def shared_spans(name: str, divisions: Iterable[tuple[PairSet, PairSet]]) -> AuditCheck:
    """How many test pairs have a span that a training pair has too, over each `(training, test)` division."""
    shared = total = 0
    for train, test in divisions:
        spans = span_keys(test)
        shared += int((among(spans, span_keys(train)) & (spans != NO_WORDS)).any(axis=1).sum())
        total += len(test)
    detail = f"{shared:,} of {total:,} test pairs have a span that is also in training"
    return AuditCheck("shared spans", name, shared / total, detail, shared / total > _SHARE_OF_CONCERN)


def cues_left(name: str, pairs: PairSet) -> AuditCheck | None:
    """How many pairs still hold their own cue in a span. None if no pair names a cue."""
    left = total = 0
    for batch in pairs.batches:
        for cue, *sides in zip(*batch.columns(("cue", "left", "right")), strict=True):
            if cue:
                total += 1
                text = "\n.\n".join(sides).lower()
                left += cue.lower().partition(" ")[0] in text and _whole_words(cue).search(text) is not None
    detail = f"{left:,} of {total:,} pairs with a cue still hold it in a span"
    return AuditCheck("cues left", name, left / total, detail, left / total > _SHARE_OF_CONCERN) if total else None


def shape_alone(name: str, task: str, scores: Scores) -> AuditCheck:
    """Length and punctuation say a little about a relation. When they say much, the data's making shows through."""
    low = scores.accuracy_interval[0] if scores.accuracy_interval else scores.accuracy
    detail = (
        f"{task}: length, capitals and punctuation alone score {100 * scores.accuracy:.1f} "
        f"(majority {100 * scores.majority:.1f})"
    )
    return AuditCheck("shape alone", name, scores.accuracy, detail, low > scores.majority + _POINTS_OF_CONCERN)


@cache
def _whole_words(cue: str) -> re.Pattern[str]:
    return re.compile(r"(?<![\w-])" + r"\s+".join(map(re.escape, cue.lower().split())) + r"(?![\w-])")
