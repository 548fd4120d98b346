import os
import shutil
import sys
from codecs import BOM_UTF8
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

from typer import Option

import discoframe as df
from discoframe.cli.arguments import Output, Setup, Texts
from discoframe.cli.console import finished_stages, note, show_funnel, working, write_blocks, write_lines

_SHEETS = ("csv", "tsv", "xlsx", "parquet")
_FORMATS = ("table", "jsonl", "documents", "html", *_SHEETS, "brat")
_BY_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".html": "html", ".htm": "html"}
_BY_SUFFIX |= {f".{name}": name for name in _SHEETS}
_NOT_WRITTEN = (".xls", ".xlsm", ".ods", ".pdf", ".docx", ".ann")
_WIDTH_OF_A_FILE = 120


def analyze(
    *,
    texts: Texts,
    model: Annotated[
        str | None, Option("--model", metavar="MODEL", help="accurate, your own parser, or a model for uncued pairs.")
    ] = None,
    form: Annotated[
        str | None, Option("--format", metavar="NAME", help=f"{', '.join(_FORMATS)}. By default, by -o's suffix.")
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
    from discoframe.report import brat, marked

    output = None if str(output) == "-" else output
    form = _format(form, output)
    folder = output if form == "brat" else None
    if folder:
        brat.check_folder(folder)
    on_screen = output is None and sys.stdout.isatty()
    lines: Iterable[bytes] = ()
    file = None if folder else output
    with working(setup.plugins, file, texts=texts.paths, tables=[form]) as registry:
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
        found = ((each.document, each.relations) for each in analyses)
        if folder:
            brat.write_folder(found, folder, analyzer.labels, registry)
        elif form in _SHEETS:
            _write_sheet(analyses, form, output)
        elif form == "html":
            write_blocks(map(str.encode, marked.page(found)), output)
        elif on_screen:
            # The progress bar would be drawn over lines that were written now.
            lines = list(_lines(analyses, form, on_screen))
        else:
            write_lines(_lines(analyses, form, on_screen), output)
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


def _format(chosen: str | None, output: Path | None) -> str:
    from discoframe.files.source import plain_name

    suffix = plain_name(output).suffix.lower() if output else ""
    form = chosen or _BY_SUFFIX.get(suffix, "table")
    if form not in _FORMATS:
        raise df.DiscoFrameError(f'there is no format "{form}". {df.suggest(form, _FORMATS)}')
    if suffix[1:] in _SHEETS and form != suffix[1:]:
        raise df.DiscoFrameError(f"{output} would hold the format {form}. Leave out --format, or name another file.")
    if suffix in _NOT_WRITTEN:
        raise df.DiscoFrameError(
            f"{suffix} files cannot be written. Name a .csv, .xlsx, .parquet, .jsonl or .html file, "
            "or a folder with --format brat."
        )
    if form == "brat" and not output:
        raise df.DiscoFrameError("brat's files need a folder. Name one with -o.")
    if form in ("xlsx", "parquet") and (not output or plain_name(output) != output):
        raise df.DiscoFrameError(f"{form} needs a file of its own, not compressed again. Give -o FILE.{form}.")
    return form


def _write_sheet(analyses: "Iterator[df.Analysis]", form: str, output: Path | None) -> None:
    from discoframe.files.atomic import replacing_file
    from discoframe.report import sheets
    from discoframe.report.relation_table import RelationTable

    with RelationTable() as table:
        for analysis in analyses:
            table.add(analysis.document, analysis.relations)
        with replacing_file(output) if output else nullcontext(sys.stdout.buffer) as file:
            if form == "xlsx":
                sheets.write_workbook(table, file)
            elif form == "parquet":
                sheets.write_parquet(table, file)
            else:
                # Without the mark, Excel does not take a file to be UTF-8.
                file.write(BOM_UTF8 if output else b"")
                sheets.write_csv(table, file, "," if form == "csv" else "\t")
            file.flush()


def _lines(analyses: "Iterator[df.Analysis]", form: str, on_screen: bool) -> Iterable[bytes]:
    import msgspec

    if form == "jsonl":
        return (relation.to_json() for analysis in analyses for relation in analysis)
    if form == "documents":
        return (msgspec.json.encode(analysis.to_document().to_dict()) for analysis in analyses)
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
