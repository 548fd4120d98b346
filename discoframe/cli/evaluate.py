from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

import discoframe as df
from discoframe.cli.arguments import By, Column, Output, Pairs, Setup
from discoframe.cli.console import console, note, show_funnel, working, write_json_lines, write_lines

System = Annotated[str, Argument(metavar="MODEL", help="A model's folder or name, or a file of predictions.")]
Format = Annotated[
    Literal["table", "json", "csv", "latex", "markdown"],
    Option(
        "--format",
        metavar="table|json|csv|latex|markdown",
        help="How scores are printed. By default a file gets JSON, unless it is named .csv, .tex or .md.",
    ),
]
Threshold = Annotated[
    float | None, Option("--threshold", metavar="P", min=0, max=1, help="The least score that counts as an answer.")
]


def evaluate(
    *,
    name: System,
    source: Pairs,
    form: Format = "table",
    output: Output = None,
    threshold: Threshold = None,
    by: By = None,
    column: Column = None,
    setup: Setup,
) -> None:
    """Score a model, a parser or a file of predictions on labelled pairs or documents, file by file and in all."""
    from attrs import asdict

    from discoframe.files import model_folder
    from discoframe.library.scoring import assess_documents, assess_pairs
    from discoframe.report.exports import FORMATS, format_of
    from discoframe.report.tables import breakdown_table, evaluation_tables
    from discoframe.stages.engine import Engine
    from discoframe.stages.gold import GoldFiles
    from discoframe.stages.labels import selection

    file = Path(name) if Path(name).is_file() and Path(name).name != model_folder.DESCRIPTION else None
    export = form if form in FORMATS else None if form == "json" else format_of(output)
    inputs, tables = [*source.paths, *[name] * bool(file)], ["csv"] * (export == "csv")
    with (
        working(setup.plugins, output, inputs=inputs, tables=tables) as registry,
        Engine(registry, jobs=setup.jobs) as engine,
    ):
        system = file or df.load(name, annotators=setup.annotators or (), registry=registry)
        if column and not file:
            raise df.DiscoFrameError("--column is for a file of predictions. Leave it out.")
        if threshold is not None and file:
            raise df.DiscoFrameError(f"{name} is not a model, so --threshold does not apply.")
        chosen = selection(engine, source.types or (), source.labels)
        gold = GoldFiles.find(engine, source.paths, source.reader, chosen, source.skip_bad_files)
        if isinstance(system, df.Model) or (isinstance(system, Path) and not gold.hold_documents):
            found = assess_pairs(system, gold, by or (), column, threshold or 0)
        elif by or column:
            raise df.DiscoFrameError("--by and --column are for pairs, and these are documents. Leave them out.")
        else:
            found = assess_documents(system, gold, threshold)
    scores = asdict(found.scores)
    if found.by_file:
        scores["by_file"] = {key: asdict(own) for key, own in found.by_file.items()}
    shown = evaluation_tables(scores, name)
    show_funnel(found.funnel)
    if export:
        # A file holds one table, so a breakdown that was asked for takes the place of the main scores.
        table = breakdown_table(scores, name) if by else shown[-1]
        write_lines([FORMATS[export].write(table).removesuffix("\n").encode()], output)
    elif output or form == "json":
        write_json_lines([scores], output)
    for table in shown if form == "table" else ():
        table.print(console())
    _show_notes(scores, unnamed_column=bool(file) and not column)


def _show_notes(scores: dict[str, Any], *, unnamed_column: bool) -> None:
    from discoframe.evaluation.scores import abstention_note, unknown_labels_note

    hints = [unknown_labels_note(scores.get("unknown_labels", {}), scores.get("pairs", 0)), abstention_note(scores)]
    if unnamed_column and scores.get("accuracy", 0) > 1 - 1e-9:
        hints.append("every prediction is right. If those are the gold labels, name the predictions with --column.")
    if unnamed_column and scores.get("accuracy") == 0:
        hints.append("no prediction is right. If the two files name their labels differently, give --labels a map.")
    for hint in filter(None, hints):
        note(f"note: {hint}")
