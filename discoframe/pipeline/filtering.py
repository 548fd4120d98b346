"""Applying filters: each sees only the pairs that those before it kept, and only those are annotated."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from attrs import evolve, frozen
from msgspec import structs
from numpy.typing import NDArray

from discoframe.data.batch import CHUNK, PairBatch
from discoframe.data.document import DOCUMENT_LAYERS
from discoframe.data.errors import PluginError
from discoframe.data.funnel import Stage
from discoframe.data.pair import Drop, Pair
from discoframe.data.pairset import PairSet
from discoframe.data.record import Ranges, Record
from discoframe.pipeline.annotating import FAILURE
from discoframe.pipeline.engine import Engine
from discoframe.pipeline.layers import LayerPlan, plan_layers
from discoframe.pipeline.workers import Workers
from discoframe.plugin.component import Component

OnDrop = Callable[[Record, str, str], None]
"""Told of each dropped record, with the filter's name and its reason."""


@frozen(eq=False)
class FilterStep:
    filter: Component[Any]
    plan: LayerPlan

    @property
    def learns(self) -> bool:
        return hasattr(self.filter.instance, "fit")

    @property
    def replayable(self) -> bool:
        return bool(getattr(self.filter.instance, "replayable", False))

    def stage(self) -> Stage:
        return Stage(f"filter: {self.filter.name}")

    def on(self, workers: Workers) -> "FilterStep":
        return evolve(self, plan=self.plan.on(workers))

    def apply(self, pairs: PairSet, stage: Stage, on_drop: OnDrop | None = None) -> tuple[PairSet, NDArray[np.bool_]]:
        """The pairs that pass, and which they were. The counts are added to `stage`."""
        kept: list[bool] = []

        def survivors() -> Iterator[Record]:
            for record, result in self._results(pairs, blind=False):
                kept.append(isinstance(result, Record))
                if isinstance(result, Record):
                    yield result
                else:
                    stage.dropped[result.reason] += 1
                    if on_drop:
                        on_drop(record, self.filter.name, result.reason)

        passed = PairSet.from_records(survivors())
        stage.taken += len(pairs)
        stage.kept += len(passed)
        return passed.after(*pairs.funnel), np.array(kept, bool)

    def replay(self, pairs: PairSet) -> PairSet:
        """Apply the filter as part of a model: blind to labels, and leaving as it is a pair that it would drop."""
        results = self._results(pairs, blind=True)
        narrowed = PairSet.from_records(new if isinstance(new, Record) else old for old, new in results)
        return narrowed.after(*pairs.funnel)

    def _results(self, pairs: PairSet, *, blind: bool) -> Iterator[tuple[Record, Record | Drop]]:
        done, total = 0, len(pairs)
        for batch in pairs.batches:
            seen = batch.blind() if blind else batch
            with self.filter.blamed():
                applies = getattr(self.filter.instance, "applies", None)
                wanted = np.fromiter(map(applies, seen), bool, len(seen)) if applies else np.ones(len(seen), bool)
            verdicts = self._verdicts(seen.take(np.flatnonzero(wanted)).annotated_by(self.plan))
            for record, asked in zip(batch.records(), wanted.tolist(), strict=True):
                if asked:
                    pair, result = next(verdicts)
                    yield record, result if isinstance(result, Drop) else _updated(record, pair, result, blind)
                else:
                    yield record, record
                done += 1
                if done % CHUNK == 0 or done == total:
                    self.plan.workers.progress(f"filter: {self.filter.name}", done, total, "pairs")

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
    return tuple([FilterStep(each, plan_layers(engine, each.requires - DOCUMENT_LAYERS)) for each in filters])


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


def _failure(pair: Pair) -> Drop | None:
    for sentence in pair.left.sentences + pair.right.sentences:
        if sentence.layers and sentence.layers.get(FAILURE):
            return Drop(sentence.layers[FAILURE])
    return None


def _updated(record: Record, before: Pair, after: Pair, blind: bool) -> Record:
    """The record with the filter's changes. It keeps its own context, without the layers that annotators added."""
    if after is before:
        return record
    changed = record if blind else Record.from_pair(after)
    if (after.left.ranges, after.right.ranges) == (before.left.ranges, before.right.ranges):
        return structs.replace(changed, ranges=record.ranges, context=record.context)
    old, context = record.placed()
    ranges = Ranges(after.left.ranges, after.right.ranges, old.cue if blind else after.cue_ranges)
    return structs.replace(changed, left=after.left.text, right=after.right.text, ranges=ranges, context=context)
