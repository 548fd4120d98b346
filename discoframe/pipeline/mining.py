"""Mining: documents to pairs, as a pure function of each shard."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import msgspec
from attrs import frozen

from discoframe.data.document import DOCUMENT_LAYERS, Document
from discoframe.data.errors import DiscoFrameError
from discoframe.data.funnel import Stage
from discoframe.data.keys import hashed
from discoframe.data.limits import LONG_SPAN, SPAN_CHARACTERS
from discoframe.data.pair import Drop, Pair
from discoframe.data.pairset import PairSet
from discoframe.data.record import Record
from discoframe.pipeline.engine import Engine
from discoframe.pipeline.labels import Selection
from discoframe.pipeline.layers import LayerPlan, plan_layers, required
from discoframe.pipeline.reading import Reading
from discoframe.pipeline.training import why_empty
from discoframe.plugin.component import Component

SHARD_CHARACTERS = 2_000_000


class Harvest(msgspec.Struct):
    """What one shard gave. The lists have an item for each miner."""

    documents: int
    records: list[Record]
    found: list[int]
    dropped: list[dict[str, int]]

    def __reduce__(self) -> tuple[Any, ...]:
        # Several times as fast as pickling each record.
        return _unpack, (msgspec.msgpack.encode(self),)


def _unpack(data: bytes) -> Harvest:
    return msgspec.msgpack.decode(data, type=Harvest)


@frozen(eq=False)
class Mining:
    miners: tuple[Component[Any], ...]
    plan: LayerPlan
    seed: int

    def run(self, engine: Engine, reading: Reading, selection: Selection) -> PairSet:
        stages = [Stage(f"mine: {miner.name}", unit="candidates") for miner in self.miners]
        unwanted: Counter[str] = Counter()

        def records() -> Iterator[Record]:
            done = 0
            for harvest in engine.workers.map(self.harvest, shards(reading.documents())):
                for stage, found, dropped in zip(stages, harvest.found, harvest.dropped, strict=True):
                    stage.kept += found
                    stage.dropped.update(dropped)
                    stage.taken = stage.kept + stage.dropped.total()
                done += harvest.documents
                engine.workers.progress("mine", done, None, "documents")
                for record in harvest.records:
                    if reason := selection.reason_to_drop(record):
                        unwanted[reason] += 1
                    else:
                        yield record
            engine.workers.progress("mine", done, done, "documents")

        pairs = PairSet.from_records(records())
        if unwanted:
            stages.append(Stage.dropping("select", len(pairs) + unwanted.total(), unwanted))
        return pairs.after(*reading.funnel(), *engine.finish(*stages))

    def harvest(self, shard: Sequence[Document]) -> Harvest:
        documents = self.plan.annotate_documents(shard)
        harvest = Harvest(len(documents), [], [0] * len(self.miners), [Counter() for _ in self.miners])
        by_document = [(i, miner) for i, miner in enumerate(self.miners) if hasattr(miner.instance, "mine")]
        for document in documents:
            seed = hashed(document.id, self.seed)
            for i, miner in by_document:
                with miner.blamed(f' on the document "{document.id}"'):
                    self._collect(harvest, i, miner.instance.mine(document, seed), document.id)
        for i, miner in enumerate(self.miners):
            if not hasattr(miner.instance, "mine"):
                with miner.blamed(f' on the documents from "{documents[0].id}" on'):
                    self._collect(harvest, i, miner.instance.mine_shard(documents, hashed(documents[0].id, self.seed)))
        return harvest

    def _collect(self, harvest: Harvest, i: int, items: Iterable[Pair | Drop], doc: str | None = None) -> None:
        for item in items:
            if isinstance(item, Drop):
                harvest.dropped[i][item.reason] = harvest.dropped[i].get(item.reason, 0) + 1
            elif len(item.left.text) > SPAN_CHARACTERS or len(item.right.text) > SPAN_CHARACTERS:
                harvest.dropped[i][LONG_SPAN] = harvest.dropped[i].get(LONG_SPAN, 0) + 1
            else:
                harvest.records.append(Record.from_pair(item if item.doc else item.replace(doc=doc)))
                harvest.found[i] += 1


def plan_mining(engine: Engine, miners: Sequence[Component[Any]], filters: Sequence[Component[Any]] = ()) -> Mining:
    """Layers that later filters need from whole documents are found now, and travel with each pair's context."""
    layers = {"sentence"} | required(miners) | (required(filters) & DOCUMENT_LAYERS)
    return Mining(tuple(miners), plan_layers(engine, layers), engine.seed)


def require_pairs(mined: PairSet) -> PairSet:
    if not len(mined):
        documents = sum(stage.kept for stage in mined.funnel if stage.unit == "documents")
        raise DiscoFrameError(
            f"no pairs were mined from {documents:,} document{'' if documents == 1 else 's'}.{why_empty(mined)} "
            "Give more running text, or other patterns."
        )
    return mined


def shards(documents: Iterable[Document], characters: int = SHARD_CHARACTERS) -> Iterator[list[Document]]:
    """Runs of documents whose bounds depend on the input alone."""
    shard: list[Document] = []
    size = 0
    for document in documents:
        shard.append(document)
        size += len(document.text) + 100
        if size >= characters:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard
