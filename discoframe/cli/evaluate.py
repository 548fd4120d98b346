from typing import Annotated, Literal

import typer

import discoframe as df
from discoframe.cli.arguments import (
    Annotators,
    Jobs,
    Labels,
    ModelFolder,
    Output,
    Pairs,
    Plugins,
    Reader,
    SkipBadFiles,
    Types,
)
from discoframe.cli.console import console, note, show_funnel, working, write_lines


def evaluate(
    folder: ModelFolder,
    paths: Pairs,
    form: Annotated[
        Literal["table", "json"],
        typer.Option("--format", metavar="table|json", help="How scores are printed. A file always gets JSON."),
    ] = "table",
    output: Output = None,
    annotators: Annotators = None,
    reader: Reader = None,
    types: Types = None,
    labels: Labels = None,
    skip_bad_files: SkipBadFiles = False,
    jobs: Jobs = None,
    plugins: Plugins = None,
) -> None:
    """Score a model on labelled pairs."""
    import msgspec
    from attrs import asdict

    from discoframe.evaluation.scores import unknown_labels_note
    from discoframe.report.tables import score_tables, subset_tables, summary_table
    from discoframe.stages.train import labelled

    with working(plugins, output, inputs=paths) as registry:
        model = df.load(folder, annotators=annotators or (), registry=registry)
        pairs = labelled(
            df.read_pairs(
                paths, reader=reader, types=types or (), labels=labels, skip_bad_files=skip_bad_files, registry=registry
            )
        )
        scores = asdict(df.evaluate(model, pairs, jobs=jobs, registry=registry))
    show_funnel(pairs.funnel)
    if output or form == "json":
        write_lines([msgspec.json.encode(scores)], output)
    if form == "table":
        for table in [*score_tables(scores), *subset_tables(scores), summary_table([scores], "Scores")]:
            table.print(console())
    if hint := unknown_labels_note(scores["unknown_labels"], len(pairs)):
        note(f"note: {hint}")
