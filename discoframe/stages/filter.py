"""Applying filters: each sees only the pairs that those before it kept, and only those are annotated."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain

import msgspec
import numpy as np
from attrs import field, frozen
from msgspec import Struct, structs
from numpy.typing import NDArray

from discoframe.data.batch import PairBatch
from discoframe.data.funnel import Stage
from discoframe.data.labels import with_normal_labels
from discoframe.data.pair import Drop, Pair
from discoframe.data.pairset import PairSet
from discoframe.data.record import Ranges, Record
from discoframe.errors import DiscoFrameError, PluginError
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import Filter
from discoframe.runtime.cached_map import Caching, cached_map
from discoframe.runtime.keys import Keys, with_input
from discoframe.runtime.workers import Workers
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.layers import LayerPlan, plan_layers

OnDrop = Callable[[Record, str, str], None]
"""Told of each dropped record, with the filter's name and its reason."""

_WORTH_SENDING = 50_000
"""Fewer pairs are filtered in place, and only their annotation goes to the workers."""


class FilterResult(Struct):
    """What a filter made of some pairs, by their positions. The others pass as they are."""

    dropped: dict[int, str]
    changed: dict[int, Record]
    unannotated: dict[int, str]
    """Those of the dropped ones that the filter never saw, because an annotator failed on them."""


@frozen
class FilterStep:
    filter: Component[Filter]
    plan: LayerPlan
    keys: Keys | None = field(default=None, eq=False)
    """With none, its results are not cached."""
    fitted: bool = False
    """Whether the filter is the result of a `fit`, which may be too large to send to workers."""

    def stage(self) -> Stage:
        return Stage(f"filter: {self.filter.name}")

    def on(self, workers: Workers) -> "FilterStep":
        return FilterStep(self.filter, self.plan.on(workers))

    def apply(self, pairs: PairSet, stage: Stage, on_drop: OnDrop | None = None) -> tuple[PairSet, NDArray[np.bool_]]:
        """The pairs that pass, and which they were. The counts are added to `stage`."""
        kept = np.ones(len(pairs), bool)

        def count(start: int, piece: PairBatch, result: FilterResult) -> None:
            rows = np.array(list(result.dropped), np.int64)
            kept[start + rows] = False
            stage.dropped.update(result.dropped.values())
            if on_drop:
                for record, reason in zip(piece.take(rows).records(), result.dropped.values(), strict=True):
                    on_drop(record, self.filter.name, reason)

        passed = _after(pairs, self._results(pairs, count, blind=False), kept)
        stage.taken += len(pairs)
        stage.kept += len(passed)
        return passed, kept

    def replay(self, pairs: PairSet) -> PairSet:
        """Apply the filter as part of a model: blind to labels, and leaving as it is a pair that it would drop."""
        failures: Counter[str] = Counter()
        results = self._results(pairs, lambda _, __, result: failures.update(result.unannotated.values()), blind=True)
        replayed = _after(pairs, results, np.ones(len(pairs), bool))
        return replayed.after(*annotation_funnel(str(self.filter), len(pairs), failures))

    def _results(
        self, pairs: PairSet, observe: Callable[[int, PairBatch, FilterResult], None], *, blind: bool
    ) -> Iterator[tuple[int, PairBatch, FilterResult]]:
        """Each piece of the set, after its first position and before its result."""
        workers, start = self.plan.workers, 0
        setup = (
            self.keys.of([self.filter, *self.plan.annotators], self.plan.layers_by_step, blind) if self.keys else None
        )
        caching = Caching[PairBatch, FilterResult](
            part="filtered",
            key=lambda piece: setup and with_input(setup, piece.digest),
            encode=_encoded,
            decode=lambda _, data: msgspec.msgpack.decode(data, type=FilterResult),
        )
        spread = workers if len(pairs) >= _WORTH_SENDING and not self.fitted else Workers()
        pieces = ([piece] for batch in pairs.batches for piece in batch.pieces())
        for piece, result in cached_map(spread, partial(map, partial(self.on(workers)._run, blind)), pieces, caching):
            observe(start, piece, result)
            yield start, piece, result
            start += len(piece)
            workers.progress(f"filter: {self.filter.name}", start, len(pairs), "pairs")

    def _run(self, blind: bool, piece: PairBatch) -> FilterResult:
        records = list(piece.records())
        seen = PairBatch.of(records).blind() if blind else PairBatch.of(records)
        rows = np.arange(len(seen))
        if "applies" in self.filter.defined:
            with self.filter.blamed():
                rows = np.flatnonzero(list(map(self.filter.api.applies, seen)))
        annotated = seen.take(rows).annotated_by(self.plan)
        pairs, failures = dict(zip(rows.tolist(), annotated, strict=True)), annotated.failures()
        usable = {row: pair for row, pair in pairs.items() if row not in failures}
        result = FilterResult(dict(failures), {}, failures)
        for (row, pair), answer in zip(usable.items(), self._call(list(usable.values())), strict=True):
            if isinstance(answer, Drop):
                result.dropped[row] = answer.reason
            elif answer is not pair:
                result.changed[row] = _updated(records[row], pair, answer, blind)
        result.dropped = dict(sorted(result.dropped.items()))
        return result

    def _call(self, pairs: list[Pair]) -> list[Pair | Drop]:
        try:
            with self.filter.blamed(where(pairs[0].doc, pairs[0].left.text) if len(pairs) == 1 else ""):
                results = list(self.filter.scrubbed(self.filter.api.apply(pairs))) if pairs else []
        except PluginError:
            # Each pair is tried alone, so that the message can name the one at fault.
            for pair in pairs if len(pairs) > 1 else ():
                self._call([pair])
            raise
        if len(results) != len(pairs) or not all(isinstance(result, Pair | Drop) for result in results):
            raise self.filter.failure("must give one Pair or Drop for each pair, in order.")
        return results


def plan_filters(engine: Engine, filters: Choices) -> tuple[FilterStep, ...]:
    built = engine.build_all(Filter, filters)
    return tuple([FilterStep(f, plan_layers(engine, f.requires - engine.document_layers), engine.keys) for f in built])


def apply_filters(
    engine: Engine, steps: Sequence[FilterStep], pairs: PairSet, on_drop: OnDrop | None = None
) -> PairSet:
    for step in steps:
        stage = step.stage()
        pairs = step.apply(pairs, stage, on_drop)[0].after(*engine.finish(stage))
    return pairs


def annotation_funnel(user: str, pairs: int, failures: Counter[str]) -> tuple[Stage, ...]:
    """A stage that counts the pairs on which an annotator failed, if any. It is an error if they are most of them."""
    if 2 * failures.total() > pairs:
        raise DiscoFrameError(
            f"{failures.total():,} of {pairs:,} pairs could not be annotated for {user} "
            f"({failures.most_common(1)[0][0]}). Mend that, or choose another annotator with --annotator."
        )
    return (Stage.dropping(f"annotate for {user} (failed pairs go on without)", pairs, failures),) * bool(failures)


def where(doc: str | None, left: str) -> str:
    """Words that let the user find a pair."""
    return f' on the pair that starts "{left[:40]}"' + (f' in the document "{doc}"' if doc else "")


def _encoded(result: FilterResult) -> bytes | None:
    """An annotator may have failed for a passing reason, such as a lack of memory."""
    return None if result.unannotated else msgspec.msgpack.encode(result)


def _after(pairs: PairSet, results: Iterator[tuple[int, PairBatch, FilterResult]], kept: NDArray[np.bool_]) -> PairSet:
    """The `kept` pairs, with their changes. Nothing is copied unless a pair has changed."""
    for first, piece, result in results:
        if result.changed:
            rest = (
                own.changed.get(row, record)
                for start, each, own in chain([(first, piece, result)], results)
                for row, record in enumerate(each.records())
                if kept[start + row]
            )
            earlier = pairs.take(np.flatnonzero(kept[:first])).records()
            return PairSet.from_records(chain(earlier, rest)).after(*pairs.funnel)
    return pairs if kept.all() else pairs.take(kept)


def _updated(record: Record, before: Pair, after: Pair, blind: bool) -> Record:
    """The record with the filter's changes. It keeps its own context, without the layers that annotators added."""
    changed = record if blind else Record.from_pair(after)
    if not blind and (after.label, after.other_labels, after.type) != (before.label, before.other_labels, before.type):
        changed = with_normal_labels(changed)
    if (after.left.ranges, after.right.ranges) == (before.left.ranges, before.right.ranges):
        return structs.replace(changed, ranges=record.ranges, context=record.context)
    old, context = record.placed()
    ranges = Ranges(after.left.ranges, after.right.ranges, old.cue if blind else after.cue_ranges)
    return structs.replace(changed, left=after.left.text, right=after.right.text, ranges=ranges, context=context)
