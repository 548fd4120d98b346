"""Applying filters: each sees only the pairs that those before it kept, and only those are annotated."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from attrs import frozen
from msgspec import Struct, structs
from numpy.typing import NDArray

from discoframe.data.batch import PairBatch
from discoframe.data.document import DOCUMENT_LAYERS
from discoframe.data.funnel import Stage
from discoframe.data.labels import with_normal_labels
from discoframe.data.pair import Drop, Pair
from discoframe.data.pairset import PairSet
from discoframe.data.record import Ranges, Record
from discoframe.errors import PluginError
from discoframe.plugin.component import Component
from discoframe.runtime.finished import Entry, Shelf
from discoframe.runtime.workers import Done, Workers
from discoframe.stages.annotate import FAILURE
from discoframe.stages.engine import Engine
from discoframe.stages.layers import LayerPlan, plan_layers

OnDrop = Callable[[Record, str, str], None]
"""Told of each dropped record, with the filter's name and its reason."""

_WORTH_SENDING = 50_000
"""Fewer pairs are filtered in place, and only their annotation goes to the workers."""


class Verdicts(Struct):
    """What a filter made of some pairs, by their positions. The others pass as they are."""

    dropped: dict[int, str]
    changed: dict[int, Record]


@frozen(eq=False)
class FilterStep:
    filter: Component[Any]
    plan: LayerPlan
    shelf: Callable[[], Shelf] = Shelf
    """Finds where the verdicts are kept."""
    fitted: bool = False
    """Whether the filter is the result of a `fit`, which may be too large to send to workers."""

    @property
    def learns(self) -> bool:
        return hasattr(self.filter.instance, "fit")

    @property
    def replayable(self) -> bool:
        return bool(getattr(self.filter.instance, "replayable", False))

    def stage(self) -> Stage:
        return Stage(f"filter: {self.filter.name}")

    def on(self, workers: Workers) -> "FilterStep":
        return FilterStep(self.filter, self.plan.on(workers))

    def apply(self, pairs: PairSet, stage: Stage, on_drop: OnDrop | None = None) -> tuple[PairSet, NDArray[np.bool_]]:
        """The pairs that pass, and which they were. The counts are added to `stage`."""
        kept = np.ones(len(pairs), bool)

        def counted() -> Iterator[tuple[int, PairBatch, Verdicts]]:
            for start, piece, verdicts in self._judged(pairs, blind=False):
                rows = np.array(list(verdicts.dropped), np.int64)
                kept[start + rows] = False
                stage.dropped.update(verdicts.dropped.values())
                if on_drop:
                    for record, reason in zip(piece.take(rows).records(), verdicts.dropped.values(), strict=True):
                        on_drop(record, self.filter.name, reason)
                yield start, piece, verdicts

        passed = _after(pairs, counted(), kept)
        stage.taken += len(pairs)
        stage.kept += len(passed)
        return passed, kept

    def replay(self, pairs: PairSet) -> PairSet:
        """Apply the filter as part of a model: blind to labels, and leaving as it is a pair that it would drop."""
        return _after(pairs, self._judged(pairs, blind=True), np.ones(len(pairs), bool))

    def _judged(self, pairs: PairSet, *, blind: bool) -> Iterator[tuple[int, PairBatch, Verdicts]]:
        """Each piece of the set, after its first position and before its verdicts."""
        workers, shelf, start = self.plan.workers, self.shelf(), 0
        waiting: deque[PairBatch] = deque()

        def task(piece: PairBatch) -> Done[Verdicts] | tuple[PairBatch, Entry]:
            waiting.append(piece)
            entry = shelf.entry(piece.digest, blind) if shelf.folder else Entry()
            found = entry.read(Verdicts)
            return Done(found) if found else (piece, entry)

        run = workers if len(pairs) >= _WORTH_SENDING and not self.fitted else Workers()
        tasks = (task(piece) for batch in pairs.batches for piece in batch.pieces())
        for verdicts in run.map(partial(self.on(workers)._judge, blind), tasks):
            yield start, (piece := waiting.popleft()), verdicts
            start += len(piece)
            workers.progress(f"filter: {self.filter.name}", start, len(pairs), "pairs")

    def _judge(self, blind: bool, task: tuple[PairBatch, Entry]) -> Verdicts:
        piece, entry = task
        records = list(piece.records())
        seen = PairBatch.of(records).blind() if blind else PairBatch.of(records)
        with self.filter.blamed():
            applies = getattr(self.filter.instance, "applies", None)
            rows = np.flatnonzero(list(map(applies, seen))) if applies else np.arange(len(seen))
        verdicts, failed = Verdicts({}, {}), False
        for row, (pair, result) in zip(
            rows.tolist(), self._verdicts(seen.take(rows).annotated_by(self.plan)), strict=True
        ):
            if isinstance(result, Drop):
                verdicts.dropped[row] = result.reason
                failed = failed or _failure(pair) is not None
            elif result is not pair:
                verdicts.changed[row] = _updated(records[row], pair, result, blind)
        # An annotator may have failed for a passing reason, such as a lack of memory.
        if not failed:
            entry.write(verdicts)
        return verdicts

    def _verdicts(self, batch: PairBatch) -> Iterator[tuple[Pair, Pair | Drop]]:
        for chunk in batch.chunks():
            failures = list(map(_failure, chunk))
            results = iter(self._call([pair for pair, failure in zip(chunk, failures, strict=True) if not failure]))
            yield from ((pair, failure or next(results)) for pair, failure in zip(chunk, failures, strict=True))

    def _call(self, pairs: list[Pair]) -> list[Pair | Drop]:
        try:
            with self.filter.blamed(where(pairs[0].doc, pairs[0].left.text) if len(pairs) == 1 else ""):
                results = list(self.filter.instance.apply(pairs)) if pairs else []
        except PluginError:
            for pair in pairs if len(pairs) > 1 else ():
                self._call([pair])
            raise
        if len(results) != len(pairs) or not all(isinstance(result, Pair | Drop) for result in results):
            raise self.filter.failure("must give one Pair or Drop for each pair, in order.")
        return results


def plan_filters(engine: Engine, filters: Sequence[Component[Any]]) -> tuple[FilterStep, ...]:
    def planned(component: Component[Any]) -> FilterStep:
        plan = plan_layers(engine, component.requires - DOCUMENT_LAYERS)
        return FilterStep(
            component, plan, partial(engine.finished.shelf, "filtered", [component, *plan.annotators], plan.division)
        )

    return tuple(map(planned, filters))


def apply_filters(
    engine: Engine, steps: Sequence[FilterStep], pairs: PairSet, on_drop: OnDrop | None = None
) -> PairSet:
    for step in steps:
        stage = step.stage()
        pairs = step.apply(pairs, stage, on_drop)[0].after(*engine.finish(stage))
    return pairs


def where(doc: str | None, left: str) -> str:
    """Words that let the user find a pair."""
    return f' on the pair that starts "{left[:40]}"' + (f' in the document "{doc}"' if doc else "")


def _after(pairs: PairSet, judged: Iterator[tuple[int, PairBatch, Verdicts]], kept: NDArray[np.bool_]) -> PairSet:
    """The `kept` pairs, with their changes. Nothing is copied unless a pair has changed."""
    for first, piece, verdicts in judged:
        if verdicts.changed:
            rest = (
                own.changed.get(row, record)
                for start, each, own in chain([(first, piece, verdicts)], judged)
                for row, record in enumerate(each.records())
                if kept[start + row]
            )
            earlier = pairs.take(np.flatnonzero(kept[:first])).records()
            return PairSet.from_records(chain(earlier, rest)).after(*pairs.funnel)
    return pairs if kept.all() else pairs.take(kept)


def _failure(pair: Pair) -> Drop | None:
    for sentence in pair.left.sentences + pair.right.sentences:
        if sentence.layers and sentence.layers.get(FAILURE):
            return Drop(sentence.layers[FAILURE])
    return None


def _updated(record: Record, before: Pair, after: Pair, blind: bool) -> Record:
    """The record with the filter's changes. It keeps its own context, without the layers that annotators added."""
    changed = record if blind else Record.from_pair(after)
    if (after.label, after.other_labels, after.type) != (before.label, before.other_labels, before.type):
        changed = with_normal_labels(changed)
    if (after.left.ranges, after.right.ranges) == (before.left.ranges, before.right.ranges):
        return structs.replace(changed, ranges=record.ranges, context=record.context)
    old, context = record.placed()
    ranges = Ranges(after.left.ranges, after.right.ranges, old.cue if blind else after.cue_ranges)
    return structs.replace(changed, left=after.left.text, right=after.right.text, ranges=ranges, context=context)
