"""The one spelling of each label and relation type."""

import re
from functools import lru_cache
from unicodedata import normalize

from discoframe.data.record import Record

NO_ANSWER = "(No answer)"
"""What scores and tables call an abstention. It has a capital, which no label has."""


@lru_cache(maxsize=10_000)
def normal(label: str) -> str:
    """Labels and types that differ only in case, spacing, Unicode form or a final stop are one. So are 1 and 1.0."""
    label = " ".join(normalize("NFKC", label).lower().split())
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", label.rstrip(". ") or label)


def with_normal_labels(record: Record) -> Record:
    """The same record, changed in place."""
    if record.type is not None:
        record.type = normal(record.type) or None
    if record.label is not None:
        record.label = normal(record.label) or None
    if record.other_labels:
        record.label, *others = dict.fromkeys(filter(None, [record.label, *map(normal, record.other_labels)])) or [None]
        record.other_labels = tuple(filter(None, others))
    return record
