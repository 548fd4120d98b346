from typing import Annotated, Literal

from typer import Option

import discoframe as df
from discoframe.cli.arguments import ModelName, Output, Pairs, Setup
from discoframe.cli.console import console, finished_stages, note, show_funnel, working, write_json_lines

Format = Annotated[
    Literal["table", "json"],
    Option("--format", metavar="table|json", help="How scores are printed. A file always gets JSON."),
]


def evaluate(*, name: ModelName, source: Pairs, form: Format = "table", output: Output = None, setup: Setup) -> None:
    """Score a model on labelled pairs."""
    from attrs import asdict

    from discoframe.evaluation.scores import unknown_labels_note
    from discoframe.library.models import pair_model
    from discoframe.report.tables import score_tables, subset_tables, summary_table
    from discoframe.stages.train import labelled

    with working(setup.plugins, output, inputs=source.paths) as registry:
        model, pairs = pair_model(name, setup.annotators or (), registry), labelled(source.read(registry))
        failures = finished_stages(registry)
        scores = asdict(df.evaluate(model, pairs, jobs=setup.jobs, registry=registry))
    show_funnel([*pairs.funnel, *failures])
    if output or form == "json":
        write_json_lines([scores], output)
    if form == "table":
        for table in [*score_tables(scores), *subset_tables(scores), summary_table([scores], "Scores")]:
            table.print(console())
    if hint := unknown_labels_note(scores["unknown_labels"], len(pairs)):
        note(f"note: {hint}")
