"""Analysis: miners propose pairs in running text, and models say which are relations."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from attrs import frozen
from msgspec import structs

from discoframe.data.document import WORD_LAYERS, Document, Sentence
from discoframe.data.hashing import hashed
from discoframe.data.pair import Pair
from discoframe.data.pairset import PairSet
from discoframe.data.record import Ranges, Record
from discoframe.limits import SPAN_CHARACTERS
from discoframe.plugin.component import Component
from discoframe.stages.collector import collector_paused
from discoframe.stages.layers import LayerPlan
from discoframe.stages.model import Model
from discoframe.stages.senses import Hierarchy, Verdict

_WINDOW = 1000
"""So many sentences are annotated at a time, however long the document is."""
_MARGIN = 16
"""A miner also sees so many sentences on either side of its window."""


class Relation(Record):
    """A pair's record, and its `score`: the probability that a relation of its label's class holds there.

    The class is the part of the label before the first dot.
    """

    ranges: Ranges = Ranges((), ())
    score: float = -1.0


class _Window(NamedTuple):
    number: int
    """The document's position in its shard."""
    part: Document
    start: int
    end: int
    """A pair belongs to the window in which its last sentence starts."""


@frozen(eq=False)
class Finder:
    """Finds one type of relation."""

    type: str
    miner: Component[Any]
    model: Model
    hierarchy: Hierarchy
    threshold: float
    """The score from which a relation is shown by default."""
    most_doubt: float
    shares_layers: bool
    """Whether the model was trained with the annotators that the miner's text has been through."""

    def relations(self, windows: Sequence[_Window], threshold: float) -> Iterator[tuple[int, Relation]]:
        """Each with its document's number."""
        numbers, records = [], []
        for number, part, start, end in windows:
            with self.miner.blamed(f' on the document "{part.id}"'):
                for pair in self.miner.instance.mine(part, hashed(part.id)):
                    if type(pair) is Pair and len(pair.left.text) <= SPAN_CHARACTERS >= len(pair.right.text):
                        record = _record(pair, part.id)
                        if start <= record.context[-1].start < end:
                            numbers.append(number)
                            records.append(record)
        if records:
            pairs = PairSet.from_records(records if self.shares_layers else map(_unannotated, records))
            for verdict in self.hierarchy.verdicts(self.model.probabilities(pairs), threshold, self.most_doubt):
                yield numbers[verdict.row], self._relation(records[verdict.row], verdict)

    def _relation(self, record: Record, verdict: Verdict) -> Relation:
        roles = verdict.roles
        return Relation(
            record.left,
            record.right,
            record.doc,
            verdict.label,
            type=self.type,
            cue=record.cue,
            roles=(roles[1], roles[0]) if roles and record.direction == "1>2" else roles,
            direction=record.direction,
            ranges=record.ranges or Ranges((), ()),
            context=tuple([Sentence(each.start, each.end, each.text) for each in record.context]),
            score=verdict.score,
        )


@frozen(eq=False)
class Pipeline:
    """Two sentences that a cue joins are not searched for an implicit relation."""

    splitting: LayerPlan
    """The layers that come from whole documents."""
    annotating: LayerPlan
    cued: Finder
    uncued: Finder | None
    threshold: float | None = None
    """It takes the place of both finders' own."""

    @collector_paused()
    def relations(self, documents: Sequence[Document]) -> list[list[Relation]]:
        """Those of each document, in the order of the text."""
        found: list[list[Relation]] = [[] for _ in documents]
        for group in _groups(self.splitting.annotate_documents(documents)):
            parts = self.annotating.annotate_documents([window.part for window in group])
            windows = [window._replace(part=part) for window, part in zip(group, parts, strict=True)]
            least = self.cued.threshold if self.threshold is None else self.threshold
            joined = set()
            for number, relation in self.cued.relations(windows, min(least, self.cued.threshold)):
                if len(relation.context) > 1 and relation.score >= self.cued.threshold:
                    joined.add((number, relation.context[-1].start))
                if relation.score >= least:
                    found[number].append(relation)
            if self.uncued:
                least = self.uncued.threshold if self.threshold is None else self.threshold
                for number, relation in self.uncued.relations(windows, least):
                    if (number, relation.context[-1].start) not in joined:
                        found[number].append(relation)
        return [sorted(relations, key=anchor) for relations in found]


def anchor(relation: Relation) -> int:
    """Where a relation stands: at its cue, or else at the start of its right span."""
    return (relation.ranges.cue or relation.ranges.right)[0][0]


def _groups(documents: Sequence[Document]) -> Iterator[list[_Window]]:
    """Short documents together and long ones in parts, which keep the whole text so that offsets stay true."""
    group: list[_Window] = []
    size = 0
    for number, document in enumerate(documents):
        bounds = document.bounds
        for first in range(0, len(bounds), _WINDOW):
            last = min(first + _WINDOW, len(bounds))
            layers = {name: all[max(first - _MARGIN, 0) : last + _MARGIN] for name, all in document.layers.items()}
            part = Document(document.id, document.text, layers)
            group.append(_Window(number, part, bounds[first][0], bounds[last - 1][0] + 1))
            if (size := size + last - first) >= _WINDOW:
                yield group
                group, size = [], 0
    if group:
        yield group


def _record(pair: Pair, doc: str) -> Record:
    left, right = pair.left, pair.right
    ranges = Ranges(left.ranges, right.ranges, pair.cue_ranges)
    return Record(
        left.text, right.text, doc, cue=pair.cue, direction=pair.direction, ranges=ranges, context=pair.context
    )


def _unannotated(record: Record) -> Record:
    """Without the layers that a model will find with its own annotators."""
    dropped = {"token", "tree", *WORD_LAYERS}
    layers = [{name: value for name, value in (s.layers or {}).items() if name not in dropped} for s in record.context]
    context = [Sentence(s.start, s.end, s.text, kept or None) for s, kept in zip(record.context, layers, strict=True)]
    return structs.replace(record, context=tuple(context))
