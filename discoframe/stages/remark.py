"""A parser's units and connectives in the input's own format, for scorers that compare two files token by token."""

from collections.abc import Iterable

from discoframe.data.document import Document
from discoframe.data.funnel import Stage
from discoframe.data.pair import Drop
from discoframe.errors import DiscoFrameError, located
from discoframe.plugin.component import Choice
from discoframe.plugin.kinds import Reader
from discoframe.stages.engine import Engine
from discoframe.stages.inputs import PathLike, find_inputs
from discoframe.stages.parse import ParserModel
from discoframe.stages.read import Counts, Files


def remarked(
    engine: Engine,
    parser: ParserModel,
    paths: Iterable[PathLike],
    form: str | None,
    reader: Choice | None,
    threshold: float | None,
) -> tuple[list[str], Stage]:
    """The input's lines with what the parser finds, and the counts of reading them. Every token comes out."""
    lines: list[str] = []
    counts = Counts()
    for source, component in find_inputs(engine, paths, "documents", reader or form).files:
        if getattr(type(component.instance), "mark", Reader.mark) is Reader.mark or form not in (None, component.name):
            raise DiscoFrameError(
                f"the model is a parser, which cannot write its predictions into {source.name}. It repeats the lines "
                "of a .tok or .conllu file, in the same format. For other files, use `analyze` or `annotate`."
            )
        items = [
            item for item, _ in Files([(source, component)], set(), False).items(Document, counts, method="marked")
        ]
        parsed = iter(parser.parsed([each for each in items if isinstance(each, Document)], threshold))
        for reason in (each.reason for each in items if isinstance(each, Drop)):
            counts.drop(reason)
        counts.kept += sum(isinstance(each, Document) for each in items)
        with located(source.name), component.blamed():
            lines += [""] * bool(lines and lines[-1])
            lines += component.api.mark(source, [next(parsed) if isinstance(e, Document) else None for e in items])
    return lines, counts.stage("read", "documents")
