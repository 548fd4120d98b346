"""Mining: documents to pairs, as a pure function of each shard."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

import msgspec
from attrs import frozen
from msgspec import Struct
from xxhash import xxh3_128_digest

from discoframe.data.document import DOCUMENT_LAYERS, Document
from discoframe.data.funnel import Stage
from discoframe.data.hashing import hashed
from discoframe.data.pair import Drop, Pair
from discoframe.data.pairset import PairSet
from discoframe.data.record import Record
from discoframe.data.shard import MemoryShard, Part
from discoframe.errors import DiscoFrameError
from discoframe.limits import LONG_SPAN, SPAN_CHARACTERS
from discoframe.plugin.component import Component
from discoframe.runtime.finished import Entry
from discoframe.runtime.keys import contents
from discoframe.runtime.workers import Done
from discoframe.stages import sharding
from discoframe.stages.annotate import FAILURE
from discoframe.stages.engine import Engine
from discoframe.stages.labels import Selection
from discoframe.stages.layers import LayerPlan, plan_layers, required
from discoframe.stages.read import Files, Reading, Tally
from discoframe.stages.train import why_empty

Packing = Callable[[list[Record]], Iterable[Part]]


class Harvest(Struct):
    """What one task gave."""

    parts: list[Part]
    documents: int
    read: Tally
    """What the task read for itself."""
    mined: list[Tally]
    """Each miner's candidates, and then the selection's."""


@frozen(eq=False)
class Mining:
    miners: tuple[Component[Any], ...]
    plan: LayerPlan
    seed: int

    def harvest(self, selection: Selection, pack: Packing, task: tuple[Files | list[Document], Entry]) -> Harvest:
        source, entry = task
        harvest = Harvest([], 0, Tally(), self.tallies())
        documents = source.documents(harvest.read, in_parts=True) if isinstance(source, Files) else source
        failed = False
        for shard in map(self.plan.annotate_documents, sharding.shards(documents)):
            failed = failed or any(FAILURE in document.layers for document in shard)
            harvest.documents += sum(not document.start for document in shard)
            harvest.parts += pack(self.records(shard, selection, harvest.mined))
        # A file or an annotator may have failed for a passing reason.
        if not (failed or harvest.read.bad_files):
            entry.write(harvest)
        return harvest

    def tallies(self) -> list[Tally]:
        return [Tally() for _ in range(len(self.miners) + 1)]

    def records(self, documents: Sequence[Document], selection: Selection, tallies: Sequence[Tally]) -> list[Record]:
        """The pairs of one annotated shard. `tallies` gain the counts."""
        by_document = [(miner, tally) for miner, tally in zip(self.miners, tallies, strict=False) if _by_one(miner)]
        records: list[Record] = []
        for document in documents:
            seed = hashed(document.id, self.seed + document.start)
            for miner, tally in by_document:
                with miner.blamed(f' on the document "{document.id}"'):
                    records += _collected(miner.instance.mine(document, seed), tally, document.id)
        for miner, tally in zip(self.miners, tallies, strict=False):
            if documents and not _by_one(miner):
                seed = hashed(documents[0].id, self.seed + documents[0].start)
                with miner.blamed(f' on the documents from "{documents[0].id}" on'):
                    records += _collected(miner.instance.mine_shard(documents, seed), tally)
        starts = {document.id: document.start for document in documents if document.start}
        selected = []
        for record in records:
            if reason := selection.reason_to_drop(record):
                tallies[-1].drop(reason)
            else:
                if record.doc in starts:
                    record.shift(starts[record.doc])
                selected.append(record)
        tallies[-1].kept += len(selected)
        return selected


class Harvesting:
    """One pass of mining."""

    def __init__(self, mining: Mining, engine: Engine, reading: Reading, selection: Selection) -> None:
        self._mining, self._engine, self._reading, self._selection = mining, engine, reading, selection
        self._tallies = mining.tallies()

    def pairs(self) -> PairSet:
        given = self._reading.given
        if self._reading.files.files or len(list(islice(sharding.shards(given), 2))) > 1:
            pairs = PairSet.from_parts(self._parts(_as_parquet))
        else:
            documents = self._mining.plan.annotate_documents(given)
            pairs = PairSet.from_records(self._mining.records(documents, self._selection, self._tallies))
        return pairs.after(*self.funnel())

    def lines(self) -> Iterator[bytes]:
        """The pairs as blocks of JSON Lines, as they are mined. Call `funnel()` after the last."""
        return (part.data for part in self._parts(_as_lines))

    def funnel(self) -> tuple[Stage, ...]:
        *mined, selected = self._tallies
        stages = [t.stage(f"mine: {m.name}", "candidates") for m, t in zip(self._mining.miners, mined, strict=True)]
        stages += [selected.stage("select", "pairs")] if selected.dropped else []
        return *self._reading.funnel(), *self._engine.finish(*stages)

    def _parts(self, pack: Packing) -> Iterator[Part]:
        """The pairs in order, packed by the workers. What an earlier job finished comes from the cache."""
        workers, done = self._engine.workers, 0
        work = partial(self._mining.harvest, self._selection, pack)
        for harvest in workers.map(work, map(partial(self._task, pack), sharding.tasks(self._reading))):
            for total, tally in zip([self._reading.tally, *self._tallies], [harvest.read, *harvest.mined], strict=True):
                total.add(tally)
            done += harvest.documents
            workers.progress("mine", done, None, "documents")
            yield from harvest.parts
        workers.progress("mine", done, done, "documents")

    def _task(self, pack: Packing, source: Files | list[Document]) -> Done[Harvest] | tuple[Any, Entry]:
        mining, selection = self._mining, self._selection
        readers = [reader for _, reader in source.files] if isinstance(source, Files) else []
        settings = pack.__name__, mining.plan.division, mining.seed, sorted(selection.types), selection.rules
        shelf = self._engine.finished.shelf("mined", [*mining.miners, *mining.plan.annotators, *readers], settings)
        entry = Entry()
        # A file that cannot be read is reported when it is read.
        with suppress(OSError):
            entry = shelf.entry(_digests(source)) if shelf.folder else entry
        found = entry.read(Harvest)
        return Done(found) if found else (source, entry)


def plan_mining(engine: Engine, miners: Sequence[Component[Any]], filters: Sequence[Component[Any]] = ()) -> Mining:
    """Layers that later filters need from whole documents are found now, and travel with each pair's context."""
    layers = {"sentence"} | required(miners) | (required(filters) & DOCUMENT_LAYERS)
    return Mining(tuple(miners), plan_layers(engine.for_miners(miners), layers), engine.seed)


def nothing_mined(funnel: Sequence[Stage]) -> DiscoFrameError:
    documents = sum(stage.kept for stage in funnel if stage.unit == "documents")
    return DiscoFrameError(
        f"no pairs were mined from {documents:,} document{'' if documents == 1 else 's'}."
        f"{why_empty(PairSet().after(*funnel))} Give more running text, or other patterns."
    )


def _by_one(miner: Component[Any]) -> bool:
    return hasattr(miner.instance, "mine")


def _collected(items: Iterable[Pair | Drop], tally: Tally, doc: str | None = None) -> Iterator[Record]:
    for item in items:
        if isinstance(item, Drop):
            tally.drop(item.reason)
        elif len(item.left.text) > SPAN_CHARACTERS or len(item.right.text) > SPAN_CHARACTERS:
            tally.drop(LONG_SPAN)
        else:
            tally.kept += 1
            record = Record.from_pair(item if item.doc else item.replace(doc=doc))
            if record.meta:
                # As JSON values it is the same in memory and on disk.
                record.meta = msgspec.json.decode(
                    msgspec.json.encode(record.meta, enc_hook=lambda array: array.tolist())
                )
            yield record


def _digests(source: Files | list[Document]) -> object:
    if isinstance(source, Files):
        return [(file.id, file.path.name, contents([file.path])) for file, _ in source.files if file.path]
    return xxh3_128_digest(msgspec.msgpack.encode(source, enc_hook=repr))


def _as_parquet(records: list[Record]) -> Iterable[Part]:
    return MemoryShard.of(records).parts()


def _as_lines(records: list[Record]) -> Iterable[Part]:
    return [Part(len(records), False, b"\n".join([*map(Record.to_json, records), b""]))] if records else []
