"""Mining: documents to pairs, as a pure function of each shard."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from itertools import chain, islice

import msgspec
import numpy as np
from attrs import frozen
from msgspec import Struct
from xxhash import xxh3_128_digest

from discoframe.data import pairset
from discoframe.data.collector import collector_paused
from discoframe.data.document import Document
from discoframe.data.funnel import Stage, why_empty
from discoframe.data.hashing import Hashes, hashed
from discoframe.data.pair import Drop, Pair
from discoframe.data.pairset import PairSet
from discoframe.data.record import RESERVED_KEYS, Record
from discoframe.data.sentence import FAILURE
from discoframe.data.shard import Block, MemoryShard
from discoframe.errors import DiscoFrameError
from discoframe.limits import LONG_SPAN, SPAN_CHARACTERS
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import Filter, Miner
from discoframe.runtime.cached_map import Caching, cached_map
from discoframe.runtime.keys import contents, with_input
from discoframe.stages import sharding
from discoframe.stages.engine import Engine
from discoframe.stages.labels import Selection
from discoframe.stages.layers import LayerPlan, plan_layers, required
from discoframe.stages.read import Counts, Files, ReadingJob

Packing = Callable[[list[Record]], Iterable[Block]]
Task = Files | list[Document]

_JSON = msgspec.json.Encoder(enc_hook=lambda value: value.tolist())
"""A miner may give NumPy's numbers and strings."""
_BYTES_FOR_A_PAIR = 320
"""About so much compressed text gives a pair. Pairs that will stay in memory are not worth packing as Parquet."""


class MinedShard(Struct):
    """What one task gave."""

    blocks: list[Block]
    texts: list[tuple[int, int]]
    """A hash of each document's id, and one of its text."""
    read: Counts
    """What the task read for itself."""
    mined: list[Counts]
    """Each miner's candidates, and then the selection's."""
    complete: bool = True
    """False if a file or an annotator failed, which may have a passing cause."""


@frozen
class MiningPlan:
    miners: tuple[Component[Miner], ...]
    layers: LayerPlan
    seed: int
    selection: Selection
    neighbours: int
    """How many sentences each pair takes along from either side."""

    def mine(self, pack: Packing, task: Task) -> MinedShard:
        shard = self.empty_shard()
        documents = task.documents(shard.read, method="parts") if isinstance(task, Files) else task
        # An annotator with a model states a version. What its library makes may form cycles, and must be collected.
        only_rules = all("version" not in each.defined for each in self.layers.annotators)
        for some in sharding.shards(documents):
            with collector_paused() if only_rules else nullcontext():
                shard.blocks += pack(self.records(self.layers.annotate_documents(some), shard))
        shard.complete &= not shard.read.bad_files
        return shard

    def empty_shard(self) -> MinedShard:
        return MinedShard([], [], Counts(), [Counts() for _ in range(len(self.miners) + 1)])

    @collector_paused()
    def records(self, documents: Sequence[Document], shard: MinedShard) -> list[Record]:
        """The pairs of some annotated documents. The shard gains their counts."""
        miners = list(zip(self.miners, shard.mined, strict=False))
        shard.complete &= not any(FAILURE in document.layers for document in documents)
        records: list[Record] = []
        for document in documents:
            shard.texts += [(hashed(document.id), hashed(document.text))] * (not document.start)
            seed = hashed(document.id, self.seed + document.start)
            for miner, counts in miners:
                if "mine" in miner.defined:
                    with miner.blamed(f' on the document "{document.id}"'):
                        records += _collected(miner.scrubbed(miner.api.mine(document, seed)), counts, document.id)
        for miner, counts in miners:
            if documents and "mine" not in miner.defined:
                seed = hashed(documents[0].id, self.seed + documents[0].start)
                with miner.blamed(f' on the documents from "{documents[0].id}" on'):
                    records += _collected(miner.scrubbed(miner.api.mine_shard(documents, seed)), counts)
        by_id, selected = {document.id: document for document in documents}, []
        for record in records:
            if reason := self.selection.reason_to_drop(record):
                shard.mined[-1].drop(reason)
                continue
            if source := by_id.get(record.doc or ""):
                if self.neighbours and record.context and not record.right_doc:
                    record.neighbours = source.neighbours(record.context, self.neighbours)
                if (source.meta or source.pages) and record.ranges:
                    place = (record.ranges.cue or record.ranges.left)[0][0]
                    record.meta = source.carried(RESERVED_KEYS, place) | (record.meta or {})
                if source.start:
                    record.shift(source.start)
            selected.append(record)
        shard.mined[-1].kept += len(selected)
        return selected


class MiningJob:
    """One pass of mining."""

    def __init__(self, engine: Engine, plan: MiningPlan, reading: ReadingJob) -> None:
        self._engine, self._plan, self._reading = engine, plan, reading
        self._counts = plan.empty_shard().mined
        self._texts: list[Hashes] = []

    def run(self) -> PairSet:
        given = self._reading.given
        if sharding.input_size(self._reading) > _BYTES_FOR_A_PAIR * pairset.SHARD_ROWS:
            pairs = PairSet.from_blocks(self._blocks(_as_parquet))
        elif self._reading.files.files or len(list(islice(sharding.shards(given), 2))) > 1:
            pairs = PairSet.from_records(chain.from_iterable(map(_from_json, self._blocks(_as_json))))
        else:
            documents, shard = self._plan.layers.annotate_documents(given), self._plan.empty_shard()
            pairs = PairSet.from_records(self._plan.records(documents, shard))
            self._count(shard)
        return pairs.after(*self.funnel())

    def lines(self) -> Iterator[bytes]:
        """The pairs as blocks of JSON Lines, as they are mined. Call `funnel()` after the last."""
        return (block.data for block in self._blocks(_as_lines))

    def texts(self) -> Hashes:
        """A row for each document that has been mined, with a hash of its id and one of its text."""
        return np.concatenate([np.empty((0, 2), np.uint64), *self._texts])

    def funnel(self) -> tuple[Stage, ...]:
        *mined, selected = self._counts
        stages = [c.stage(f"mine: {m.name}", "candidates") for m, c in zip(self._plan.miners, mined, strict=True)]
        stages += [selected.stage("select", "pairs")] if selected.dropped else []
        return *self._reading.funnel(), *self._engine.finish(*stages)

    def _blocks(self, pack: Packing) -> Iterator[Block]:
        """The pairs in order, packed by the workers."""
        workers, done = self._engine.workers, 0
        caching = Caching[Task, MinedShard](
            part="mined",
            key=partial(self._key, pack),
            encode=_encoded,
            decode=lambda _, data: msgspec.msgpack.decode(data, type=MinedShard),
        )
        tasks = ([task] for task in sharding.tasks(self._reading))
        for _, shard in cached_map(workers, partial(map, partial(self._plan.mine, pack)), tasks, caching):
            self._count(shard)
            workers.progress("mine", done := done + len(shard.texts), None, "documents")
            yield from shard.blocks
        workers.progress("mine", done, done, "documents")

    def _count(self, shard: MinedShard) -> None:
        self._texts.append(np.array(shard.texts, np.uint64).reshape(-1, 2))
        for total, counts in zip([self._reading.counts, *self._counts], [shard.read, *shard.mined], strict=True):
            total.add(counts)

    def _key(self, pack: Packing, task: Task) -> bytes | None:
        plan, keys = self._plan, self._engine.keys
        readers = [reader for _, reader in task.files] if isinstance(task, Files) else []
        settings = pack.__name__, plan.layers.layers_by_step, plan.seed, plan.selection.settings, plan.neighbours
        if keys and (setup := keys.of([*plan.miners, *plan.layers.annotators, *readers], settings)):
            if not isinstance(task, Files):
                return with_input(setup, xxh3_128_digest(msgspec.msgpack.encode(task, enc_hook=repr)))
            # A file that cannot be read is reported when it is read.
            with suppress(OSError):
                return with_input(setup, [(f.id, f.path.name, contents([f.path])) for f, _ in task.files if f.path])
        return None


def plan_mining(
    engine: Engine,
    miners: Sequence[Component[Miner]],
    filters: Sequence[Component[Filter]],
    selection: Selection,
    neighbours: int = 0,
) -> MiningPlan:
    """Layers that later filters need from whole documents are found now, and travel with each pair's context."""
    engine = engine.suiting(miners)
    layers = plan_layers(engine, {"sentence"} | required(miners) | (required(filters) & engine.document_layers))
    return MiningPlan(tuple(miners), layers, engine.seed, selection, neighbours)


def nothing_mined(funnel: Sequence[Stage]) -> DiscoFrameError:
    documents = sum(stage.kept for stage in funnel if stage.unit == "documents")
    return DiscoFrameError(
        f"no pairs were mined from {documents:,} document{'' if documents == 1 else 's'}."
        f"{why_empty(funnel)} Give more running text, or other patterns."
    )


def _collected(items: Iterable[Pair | Drop], counts: Counts, doc: str | None = None) -> Iterator[Record]:
    for item in items:
        if isinstance(item, Drop):
            counts.drop(item.reason)
        elif len(item.left.text) > SPAN_CHARACTERS or len(item.right.text) > SPAN_CHARACTERS:
            counts.drop(LONG_SPAN)
        else:
            counts.kept += 1
            record = Record.from_pair(item if item.doc else item.replace(doc=doc))
            if record.meta:
                # As JSON values it is the same in memory and on disk.
                record.meta = msgspec.json.decode(_JSON.encode(record.meta))
            yield record


def _encoded(shard: MinedShard) -> bytes | None:
    return msgspec.msgpack.encode(shard) if shard.complete else None


def _as_parquet(records: list[Record]) -> Iterable[Block]:
    return MemoryShard.of(records).blocks()


def _as_json(records: list[Record]) -> Iterable[Block]:
    return [Block(len(records), False, _JSON.encode(records))]


@collector_paused()
def _from_json(block: Block) -> list[Record]:
    return msgspec.json.decode(block.data, type=list[Record])


def _as_lines(records: list[Record]) -> Iterable[Block]:
    return [Block(len(records), False, b"\n".join([*map(Record.to_json, records), b""]))] if records else []
