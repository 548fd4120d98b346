"""Scoring a parser against documents whose relations or units are marked."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from discoframe.data.document import Document
from discoframe.data.relation import TYPES, Relation
from discoframe.data.sentence import Range
from discoframe.evaluation.metrics import ratio
from discoframe.evaluation.significance import Interval, percentile_interval, resamples, swaps

RELATIONS, CONNECTIVES, UNITS = "relations", "connectives", "units"

_LEAST_OVERLAP = 0.7
_SHOWN = 60
"""The characters on either side of a misplaced unit or connective that come with it."""
_WORD = re.compile(r"\w+")
_KINDS = {"altlex": "implicit"}
"""Corpora disagree on where a wording ends and an implicit relation starts, so the two are scored as one."""


@frozen
class Measure:
    """Shares from 0 to 1. The interval is a 95% bootstrap interval over documents, and None where there is only one."""

    precision: float
    recall: float
    f1: float
    f1_interval: Interval | None
    found: int
    gold: int


@frozen
class ParserScores:
    """A relation is right if it has the class of a gold one, its connective, and both spans at a word F1 of 0.7."""

    documents: int
    measures: dict[str, Measure]
    """`relations`; those that are `explicit`, `implicit` (with other wordings) and `phrasal`; `connectives` by their
    words alone; and `units` by their starts. A measure of which the documents mark nothing is left out."""
    per_label: dict[str, Measure]
    """The relations of each class."""

    @property
    def f1(self) -> float:
        """That of the first measure."""
        return next(iter(self.measures.values())).f1 if self.measures else 0.0


class Mistake(NamedTuple):
    relation: Relation
    missed: bool
    """Whether it is a gold relation that was not found, and not one that was found wrongly."""


class _Words(NamedTuple):
    """A relation as sets of words, which are known by their offsets. Its spans leave out its connective."""

    relation: Relation
    kind: str
    cue: frozenset[int]
    spans: tuple[frozenset[int], ...]

    @classmethod
    def of(cls, relation: Relation, text: str) -> Self:
        kind = _KINDS.get(relation.type or "", relation.type) or ("explicit" if relation.cue else "implicit")
        cue = _words(text, relation.ranges.cue if kind == "explicit" else ())
        return cls(
            relation, kind, cue, tuple([_words(text, s) - cue for s in (relation.ranges.left, relation.ranges.right)])
        )

    def is_answered_by(self, found: "_Words") -> bool:
        classes = {_class(label) for label in (self.relation.label, *self.relation.other_labels)}
        return (
            (self.kind, self.cue) == (found.kind, found.cue)
            and _class(found.relation.label) in classes
            and all(
                2 * len(a & b) >= _LEAST_OVERLAP * (len(a) + len(b))
                for a, b in zip(self.spans, found.spans, strict=True)
            )
        )


@frozen(eq=False)
class ParseComparison:
    """What a parser found, set against the gold."""

    counts: dict[tuple[bool, str], NDArray[np.float32]]
    """By whether it is of one label, and by name: for each document, how many are right, found and gold."""
    mistakes: list[Mistake]

    @classmethod
    def of(cls, gold: Sequence[Document], found: Sequence[Document]) -> Self:
        counts: dict[tuple[bool, str], NDArray[np.float32]] = defaultdict(lambda: np.zeros((len(gold), 3), np.float32))
        mistakes: list[Mistake] = []
        for number, (marked, parsed) in enumerate(zip(gold, found, strict=True)):
            for (key, column), count in Counter(_judgements(marked, parsed, mistakes)).items():
                counts[key][number, column] = count
        order = [RELATIONS, *TYPES, CONNECTIVES, UNITS]
        keys = sorted(counts, key=lambda key: (order.index(key[1]) if key[1] in order else len(order), key[1]))
        return cls({key: counts[key] for key in keys if key[0] or counts[key][:, 2].any()}, mistakes)

    @property
    def task(self) -> str:
        """The first of relations, connectives and units that the documents mark."""
        return next((name for of_label, name in self.counts if not of_label), RELATIONS)

    @property
    def main(self) -> NDArray[np.float32]:
        """The counts of that task."""
        return next(
            (counts for (of_label, _), counts in self.counts.items() if not of_label), np.zeros((1, 3), np.float32)
        )

    @property
    def f1(self) -> float:
        return float(f1(self.main.sum(axis=0)))

    def scores(self, seed: int = 0) -> ParserScores:
        size, measures = len(self.main), ({}, {})  # type: ignore[var-annotated]
        for (of_label, name), counts in self.counts.items():
            right, found, gold = total = counts.sum(axis=0)
            sums = [weights @ counts for weights in resamples(size, seed)] if size > 1 else []
            interval = percentile_interval(f1(np.concatenate(sums)), size) if sums else None
            figures = float(right / (found or 1)), float(right / (gold or 1)), float(f1(total))
            measures[of_label][name] = Measure(*figures, interval, round(float(found)), round(float(gold)))
        return ParserScores(size, *measures)

    @classmethod
    def pooled(cls, seeds: Sequence[Self]) -> Self:
        """The mean counts of several parsers on the same documents, with the mistakes of the first."""
        keys = dict.fromkeys(key for each in seeds for key in each.counts)
        totals = {key: np.sum([each.counts[key] for each in seeds if key in each.counts], axis=0) for key in keys}
        return cls({key: counts / len(seeds) for key, counts in totals.items()}, seeds[0].mistakes)


def f1_test(ours: Sequence[ParseComparison], theirs: Sequence[ParseComparison], seed: int, rounds: int) -> float:
    """The p-value of the difference in mean F1 over some sets, when two parsers swap random halves of the documents."""
    ends = np.cumsum([len(each.main) for each in ours])
    blocks = []
    for weights in swaps(int(ends[-1]), seed, rounds):
        differences = []
        for one, other, swapped in zip(ours, theirs, np.split(weights, ends[:-1], axis=1), strict=True):
            moved = swapped @ (one.main - other.main)
            differences.append(f1(one.main.sum(axis=0) - moved) - f1(other.main.sum(axis=0) + moved))
        blocks.append(np.abs(np.mean(differences, axis=0)))
    sizes = np.concatenate(blocks)
    return float((sizes >= sizes[0] - 1e-9).mean())


def f1(counts: NDArray[np.float32]) -> NDArray[np.float64]:
    """The last axis holds the numbers that are right, found and gold."""
    return ratio(2 * counts[..., 0].astype(np.float64), counts[..., 1] + counts[..., 2])


def _judgements(gold: Document, found: Document, mistakes: list[Mistake]) -> Iterator[tuple[tuple[bool, str], int]]:
    """A measure and a column of its counts, for each one that is to be added there."""

    def compared(
        name: str, ours: Collection[object], theirs: Collection[object]
    ) -> Iterator[tuple[tuple[bool, str], int]]:
        for column, items in enumerate(({*ours} & {*theirs}, {*ours}, {*theirs})):
            yield from [((False, name), column)] * len(items)

    def counted(each: _Words, column: int) -> list[tuple[tuple[bool, str], int]]:
        return [(key, column) for key in ((False, RELATIONS), (False, each.kind), (True, _class(each.relation.label)))]

    if gold.units is not None:
        starts = [{(start, start) for start, _ in each.units or ()} for each in (found, gold)]
        yield from compared(UNITS, *starts)
        mistakes += _misplaced(gold, "unit start", *starts) if gold.relations is None else ()
    if gold.relations is None:
        if gold.connectives is not None:
            ranges = [{*(each.connectives or ())} for each in (found, gold)]
            yield from compared(CONNECTIVES, *ranges)
            mistakes += _misplaced(gold, "connective", *ranges)
        return
    # A type that the corpus does not mark cannot be called wrong.
    ours, theirs = ([_Words.of(each, gold.text) for each in side.relations or ()] for side in (found, gold))
    ours = [each for each in ours if not gold.annotated or (each.relation.type or each.kind) in gold.annotated]
    yield from compared(CONNECTIVES, *([each.cue for each in side if each.cue] for side in (ours, theirs)))
    by_word = defaultdict(list)
    for number, each in enumerate(theirs):
        for word in each.spans[1]:
            by_word[word].append(number)
    unanswered = dict(enumerate(theirs))
    for each in ours:
        near = sorted({number for word in each.spans[1] for number in by_word[word] if number in unanswered})
        match = next((number for number in near if theirs[number].is_answered_by(each)), None)
        if match is None:
            mistakes.append(Mistake(each.relation, missed=False))
        for column in (1,) if match is None else (0, 1, 2):
            yield from counted(each, column)
        unanswered.pop(-1 if match is None else match, None)
    for each in unanswered.values():
        mistakes.append(Mistake(each.relation, missed=True))
        yield from counted(each, 2)


def _misplaced(document: Document, label: str, found: set[Range], gold: set[Range]) -> Iterator[Mistake]:
    """Each as a relation between the text before it and the text from it on."""
    for start, end in sorted(found ^ gold):
        before, after = document.text[max(start - _SHOWN, 0) : start], document.text[start : end + _SHOWN]
        relation = Relation(before, after, document.id, label, cue=document.text[start:end].lower() or None)
        yield Mistake(relation, missed=(start, end) in gold)


def _class(label: str | None) -> str:
    return (label or "").partition(".")[0]


def _words(text: str, ranges: Sequence[Range]) -> frozenset[int]:
    return frozenset(word.start() for start, end in ranges for word in _WORD.finditer(text, start, end))
