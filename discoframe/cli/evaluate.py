from typing import Annotated, Literal

from typer import Option

import discoframe as df
from discoframe.cli.arguments import ModelName, Output, Pairs, Setup
from discoframe.cli.console import console, finished_stages, note, show_funnel, working, write_json_lines

Format = Annotated[
    Literal["table", "json"],
    Option("--format", metavar="table|json", help="How scores are printed. A file always gets JSON."),
]


Threshold = Annotated[
    float | None, Option("--threshold", metavar="P", help="For a parser, the least score that counts.")
]


def evaluate(
    *,
    name: ModelName,
    source: Pairs,
    form: Format = "table",
    output: Output = None,
    threshold: Threshold = None,
    setup: Setup,
) -> None:
    """Score a model on labelled pairs, or a parser on documents with relations or units."""
    from attrs import asdict

    from discoframe.evaluation.scores import unknown_labels_note
    from discoframe.report.tables import parser_tables, score_tables, subset_tables, summary_table
    from discoframe.stages.train import labelled

    with working(setup.plugins, output, inputs=source.paths) as registry:
        model = df.load(name, annotators=setup.annotators or (), registry=registry)
        if isinstance(model, df.ParserModel):
            stages, options = finished_stages(registry), source.keywords()
            scores = asdict(df.evaluate_parser(model, source.paths, threshold=threshold, registry=registry, **options))
            tables = parser_tables(scores)
        elif threshold is not None:
            raise df.DiscoFrameError(f"{name} labels every pair, so --threshold does not apply.")
        else:
            pairs = labelled(source.read(registry))
            stages = finished_stages(registry)
            stages += pairs.funnel
            scores = asdict(df.evaluate(model, pairs, jobs=setup.jobs, registry=registry))
            tables = [*score_tables(scores), *subset_tables(scores), summary_table([scores], "Scores")]
    show_funnel(stages)
    if output or form == "json":
        write_json_lines([scores], output)
    for table in tables if form == "table" else ():
        table.print(console())
    if hint := unknown_labels_note(scores.get("unknown_labels", {}), scores.get("pairs", 0)):
        note(f"note: {hint}")
