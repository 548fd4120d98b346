"""Annotating documents."""

from collections.abc import Iterable, Iterator

from discoframe.data.document import Document
from discoframe.data.funnel import Stage
from discoframe.data.sentence import FAILURE
from discoframe.library.pairs import TextInput, open_documents
from discoframe.plugin.component import Choice
from discoframe.plugin.registry import Registry
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.layers import plan_layers
from discoframe.stages.sharding import shards


def annotate(
    texts: TextInput,
    layers: str | Iterable[str] = ("token",),
    *,
    annotators: Choices = (),
    reader: Choice | None = None,
    skip_bad_files: bool = False,
    jobs: int | None = None,
    registry: Registry | None = None,
) -> Iterator[Document]:
    """Each document with these layers, and those that they are built on. A file's own layers are kept."""
    engine = Engine(registry, annotators=annotators, jobs=jobs)
    plan = plan_layers(engine, {"sentence", *([layers] if isinstance(layers, str) else layers)})
    reading, inputs = open_documents(engine, texts, reader, skip_bad_files)
    plan.check(inputs.given_layers)

    def annotated() -> Iterator[Document]:
        stage = Stage("annotate", unit="sentences")
        with engine:
            for shard in shards(reading.documents()):
                for document in plan.annotate_documents(shard):
                    stage.taken += len(document.bounds)
                    stage.dropped.update(filter(None, document.layers.get(FAILURE, ())))
                    yield document
            stage.kept = stage.taken - stage.dropped.total()
            reading.funnel()
            engine.finish(stage)

    return annotated()
