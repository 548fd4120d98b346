from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated, Any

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
from discoframe.cli.console import note, show_funnel, working, write_lines

if TYPE_CHECKING:
    from discoframe.stages.engine import Engine


def predict(
    folder: ModelFolder,
    paths: Pairs,
    output: Output = None,
    form: Annotated[
        str | None,
        typer.Option(
            "--format",
            metavar="NAME",
            help="jsonl, or a reader that can write its files again with predicted labels. By default, -o's suffix.",
        ),
    ] = None,
    explain: Annotated[bool, typer.Option("--explain", help="Add the word pairs or rules behind each label.")] = False,
    annotators: Annotators = None,
    reader: Reader = None,
    types: Types = None,
    labels: Labels = None,
    skip_bad_files: SkipBadFiles = False,
    jobs: Jobs = None,
    plugins: Plugins = None,
) -> None:
    """Write each pair, in order, with its predicted label and scores."""
    import msgspec

    from discoframe.stages.engine import Engine
    from discoframe.stages.relabel import RECORDS, output_format, relabelled

    with working(plugins, output, inputs=paths) as registry, Engine(registry, jobs=jobs) as engine:
        model = df.load(folder, annotators=annotators or (), registry=registry)
        if (form := output_format(registry, form, output)) == RECORDS:
            pairs = df.read_pairs(
                paths,
                reader=reader,
                types=types or (),
                labels=labels,
                skip_bad_files=skip_bad_files,
                keep_empty=True,
                registry=registry,
            )
            funnel, answers = pairs.funnel, _answers(model, pairs, engine, explain)
            lines = (
                msgspec.json.encode(record.to_dict() | answer)
                for record, answer in zip(pairs.records(), answers, strict=True)
            )
        elif types or labels or skip_bad_files or explain:
            raise df.DiscoFrameError(
                f"{form} keeps every row as it is. Leave out --type, --labels, --skip-bad-files and --explain."
            )
        else:
            rows, funnel = relabelled(engine, model, paths, form, reader)
            lines = (row.encode() for row in rows)
    write_lines(lines, output)
    show_funnel(funnel)
    if form != RECORDS and funnel[-1].dropped:
        note("note: the rows that were left out are written too, with the label of a pair that has no text.")


def _answers(model: "df.Model", pairs: "df.PairSet", engine: "Engine", explain: bool) -> Iterator[dict[str, Any]]:
    if not explain:
        table = model.probabilities(pairs, engine.workers)
        predictions = (
            each for row in range(0, len(table), 4096) for each in model.predictions(table[row : row + 4096])
        )
        return ({"predicted": label, "scores": scores} for label, scores in predictions)
    return (
        {"predicted": label, "scores": scores, "rival": rival, "reasons": [reason._asdict() for reason in reasons]}
        for label, scores, rival, reasons in model.explanations(pairs)
    )
