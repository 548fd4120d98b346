"""Annotating documents."""

from collections.abc import Iterable, Iterator, Sequence

from discoframe.data.document import Document
from discoframe.data.funnel import Stage
from discoframe.data.sentence import FAILURE
from discoframe.errors import DiscoFrameError
from discoframe.library.texts import TextInput, open_documents
from discoframe.plugin.component import Choice
from discoframe.plugin.registry import Registry
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.inputs import PathLike
from discoframe.stages.layers import plan_layers
from discoframe.stages.loading import parser_of
from discoframe.stages.marks import on_tokens
from discoframe.stages.parse import ParserModel
from discoframe.stages.sharding import shards

UNIT = "unit"


def annotate(
    texts: TextInput,
    layers: str | Iterable[str] = ("token",),
    *,
    model: ParserModel | PathLike = "default",
    annotators: Choices = (),
    reader: Choice | None = None,
    skip_bad_files: bool = False,
    jobs: int | None = None,
    registry: Registry | None = None,
) -> Iterator[Document]:
    """Each document with these layers, and those that they are built on. A file's own layers are kept.

    The layer `unit` gives a document its `units`, which are found by the parser `model`.
    """
    engine = Engine(registry, annotators=annotators, jobs=jobs)
    wanted = {"sentence", *([layers] if isinstance(layers, str) else layers)}
    parser = parser_of(model, engine.registry, "Name a parser.") if UNIT in wanted - engine.providers.keys() else None
    plan = plan_layers(engine, wanted - {UNIT} if parser else wanted)
    reading, inputs = open_documents(engine, texts, reader, skip_bad_files)
    plan.check(inputs.given_layers)

    def annotated() -> Iterator[Document]:
        stage = Stage("annotate", unit="sentences")
        units = Stage("find units", unit="documents")
        with engine:
            for shard in shards(reading.documents()):
                for document in plan.annotate_documents(_with_units(shard, parser, units) if parser else shard):
                    stage.taken += len(document.bounds)
                    stage.dropped.update(filter(None, document.layers.get(FAILURE, ())))
                    yield document
            stage.kept = stage.taken - stage.dropped.total()
            reading.funnel()
            engine.finish(*[units] * bool(units.taken), stage)

    return annotated()


def _with_units(documents: Sequence[Document], parser: ParserModel, stage: Stage) -> list[Document]:
    """A document that the parser passes over is counted, and has no `units`."""
    found, lacking = list(documents), [at for at, each in enumerate(documents) if each.units is None]
    for at, parse in zip(lacking, parser.parse([found[at] for at in lacking]), strict=True):
        stage.taken += 1
        if parse.skipped:
            stage.dropped[parse.skipped[0]] += 1
        elif not parse.units and not parser.finds_units:
            raise DiscoFrameError("the parser has not learnt discourse units. Name one that has, with --model.")
        else:
            stage.kept += 1
            document = found[at].replace(units=tuple(parse.units))
            found[at] = on_tokens(document) if "token" in document.layers else document
    return found
