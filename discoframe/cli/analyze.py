import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from typer import Option

import discoframe as df
from discoframe.cli.arguments import Output, Setup, Texts
from discoframe.cli.console import finished_stages, note, show_funnel, working, write_lines

_FORMATS = ("table", "jsonl", "documents", "html")
_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".html": "html", ".htm": "html"}
_WIDTH_OF_A_FILE = 120


def analyze(
    *,
    texts: Texts,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="accurate, your own parser, or a model for uncued pairs.")
    ] = None,
    form: Annotated[
        str | None,
        Option("--format", metavar="NAME", help="table, jsonl, documents or html. By default, by -o's suffix."),
    ] = None,
    output: Output = None,
    labels: Annotated[
        list[str] | None, Option("--label", metavar="LABEL", help="Keep only this label or class, such as cause.")
    ] = None,
    without: Annotated[
        list[str] | None, Option("--without", metavar="LABEL", help="Leave out this label or class.")
    ] = None,
    types: Annotated[
        list[str] | None, Option("--type", metavar="TYPE", help="explicit, altlex, implicit or phrasal.")
    ] = None,
    threshold: Annotated[
        float | None, Option("--threshold", metavar="P", help="The least score shown, in place of each type's default.")
    ] = None,
    miner: Annotated[str | None, Option("--miner", metavar="C", help="A miner that adds pairs with no cue.")] = None,
    cued_model: Annotated[
        Path | None, Option("--cued-model", metavar="MODEL", help="Your own model, for the pairs that have a cue.")
    ] = None,
    cued_miner: Annotated[
        str | None, Option("--cued-miner", metavar="C", help="A miner that adds pairs with a cue.")
    ] = None,
    setup: Setup,
) -> None:
    """Show the relations in running text."""
    from discoframe.files.source import plain_name

    output = None if str(output) == "-" else output
    form = form or (output and _BY_SUFFIX.get(plain_name(output).suffix.lower())) or "table"
    if form not in _FORMATS:
        raise df.DiscoFrameError(f'there is no format "{form}". {df.suggest(form, _FORMATS)}')
    on_screen = output is None and sys.stdout.isatty()
    with working(setup.plugins, output, texts=texts.paths) as registry:
        stages = finished_stages(registry)
        analyzer = df.Analyzer(
            model=model,
            labels=labels or (),
            without=without or (),
            types=types or (),
            threshold=threshold,
            miner=miner,
            cued_model=cued_model,
            cued_miner=cued_miner,
            annotators=setup.annotators or (),
            registry=registry,
        )
        analyses = analyzer.analyze_all(
            texts.paths, reader=texts.reader, skip_bad_files=texts.skip_bad_files, jobs=setup.jobs
        )
        lines = _lines(analyses, form, on_screen)
        if on_screen:
            # The progress bar would be drawn over lines that were written now.
            lines = list(lines)
        else:
            write_lines(lines, output)
    if on_screen:
        sys.stdout.writelines(f"{line.decode()}\n" for line in lines)
    *reading, parsing = stages
    if any(stage.dropped for stage in reading):
        show_funnel(reading)
    for reason, count in parsing.dropped.items():
        note(
            f"note: {reason}."
            if parsing.taken == 1
            else f"note: in {count:,} of {parsing.taken:,} documents, {reason}."
        )


def _lines(analyses: "Iterator[df.Analysis]", form: str, on_screen: bool) -> Iterable[bytes]:
    import msgspec

    from discoframe.report import marked

    if form == "jsonl":
        return (relation.to_json() for analysis in analyses for relation in analysis)
    if form == "documents":
        return (msgspec.json.encode(analysis.to_document().to_dict()) for analysis in analyses)
    if form == "html":
        return (part.encode() for part in marked.page((each.document, each.relations) for each in analyses))
    return map(str.encode, _tables(analyses, on_screen))


def _tables(analyses: "Iterator[df.Analysis]", on_screen: bool) -> Iterator[str]:
    """Each of several documents has its name above it."""
    from discoframe.report.relations import table

    width = shutil.get_terminal_size().columns if on_screen else _WIDTH_OF_A_FILE
    colour = on_screen and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    first = list(islice(analyses, 2))
    for number, analysis in enumerate(chain(first, analyses)):
        if number:
            yield ""
        yield from table(analysis.document, analysis.relations, width=width, colour=colour, titled=len(first) > 1)
