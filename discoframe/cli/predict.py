from collections.abc import Iterator
from typing import Annotated, Any

from typer import Option

import discoframe as df
from discoframe.cli.arguments import ModelName, Output, Pairs, Setup
from discoframe.cli.console import note, show_funnel, working, write_json_lines, write_lines

_FORMAT = "jsonl or rels, by default as -o's suffix says. For a parser, that of its input: tok or conllu."
_ONLY_RECORDS = "Leave out --type, --labels, --skip-bad-files and --explain."


def predict(
    *,
    name: ModelName,
    source: Pairs,
    output: Output = None,
    form: Annotated[str | None, Option("--format", metavar="NAME", help=_FORMAT)] = None,
    explain: Annotated[bool, Option("--explain", help="Add the word pairs or rules behind each label.")] = False,
    threshold: Annotated[
        float, Option("--threshold", metavar="P", min=0, max=1, help="Give no label that is less likely than this.")
    ] = 0.0,
    setup: Setup,
) -> None:
    """Write each pair, in order, with its predicted label and scores; or each token with a parser's labels."""
    from discoframe.stages.engine import Engine
    from discoframe.stages.relabel import RECORDS, output_format, relabelled
    from discoframe.stages.remark import remarked

    with working(setup.plugins, output, inputs=source.paths) as registry, Engine(registry, jobs=setup.jobs) as engine:
        model = df.load(name, annotators=setup.annotators or (), registry=registry)
        if isinstance(model, df.ParserModel):
            if source.types or source.labels or source.skip_bad_files or explain:
                raise df.DiscoFrameError("a parser keeps every line as it is. " + _ONLY_RECORDS)
            lines, stage = remarked(engine, model, source.paths, form, source.reader, threshold or None)
            write_lines(map(str.encode, lines), output)
            show_funnel([stage])
            return
        if (form := output_format(registry, form, output)) == RECORDS:
            pairs = source.read(registry, keep_empty=True)
            probabilities, failures = model.run(pairs, engine.workers)
            funnel = *pairs.funnel, *failures
        elif source.types or source.labels or source.skip_bad_files or explain:
            raise df.DiscoFrameError(f"{form} keeps every row as it is. {_ONLY_RECORDS}")
        else:
            rows, funnel = relabelled(engine, model, source.paths, form, source.reader, threshold)
    if form == RECORDS:
        answers = _explained(model, pairs, threshold) if explain else _predicted(model, probabilities, threshold)
        write_json_lines(
            (each.to_dict() | answer for each, answer in zip(pairs.records(), answers, strict=True)), output
        )
    else:
        write_lines(map(str.encode, rows), output)
    show_funnel(funnel)
    if form != RECORDS and any(stage.dropped for stage in funnel if stage.name == "read"):
        note("note: the rows that were left out are written too, with the label of a pair that has no text.")


def _predicted(model: "df.Model", probabilities: Any, threshold: float) -> Iterator[dict[str, Any]]:
    for row in range(0, len(probabilities), 4096):
        for label, scores in model.predictions(probabilities[row : row + 4096], threshold):
            yield {"predicted": label, "scores": scores}


def _explained(model: "df.Model", pairs: "df.PairSet", threshold: float) -> Iterator[dict[str, Any]]:
    for label, scores, rival, reasons in model.explanations(pairs):
        label = None if threshold and max(scores.values()) < threshold else label
        yield {"predicted": label, "scores": scores, "rival": rival, "reasons": [each._asdict() for each in reasons]}
