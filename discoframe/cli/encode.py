from collections.abc import Iterator, Sequence
from typing import Annotated, Any

from typer import Option

import discoframe as df
from discoframe.cli.arguments import Output, Pairs, Setup
from discoframe.cli.console import console, finished_stages, show_funnel, working, write_json_lines


def encode(
    *,
    source: Pairs,
    encoders: Annotated[list[str], Option("--encoder", metavar="C", help="The encoder; with --stats, any number.")],
    stats: Annotated[bool, Option("--stats", help="Print the counts of types, tokens and hapaxes.")] = False,
    output: Output = None,
    setup: Setup,
) -> None:
    """Write each pair's encoded spans. The encoder is fitted on these pairs."""
    from attrs import asdict

    from discoframe.report.tables import sparseness_table

    if len(encoders) > 1 and not stats:
        raise df.DiscoFrameError("give one --encoder, or add --stats to compare several.")
    with working(setup.plugins, output, inputs=source.paths) as registry:
        for choice in encoders:
            registry.build("encoder", choice)
        stages, pairs = finished_stages(registry), source.read(registry)
        views = {choice: df.encode(pairs, choice, **setup.keywords(registry)) for choice in encoders}
    if stats:
        counts = {choice: df.Sparseness.of(own) for choice, own in views.items()}
        if output:
            write_json_lines(({"encoder": choice, **asdict(own)} for choice, own in counts.items()), output)
        sparseness_table(counts).print(console())
    else:
        write_json_lines(_records(pairs, views[encoders[0]]), output)
    show_funnel(stages)


def _records(pairs: "df.PairSet", views: "Sequence[df.View]") -> Iterator[dict[str, Any]]:
    encoded = (view.item(i) for view in views for i in range(len(view)))
    fields = (row for batch in pairs.batches for row in zip(*batch.columns(("doc", "label")), strict=True))
    for item, (doc, label) in zip(encoded, fields, strict=True):
        yield item | {key: value for key, value in (("doc", doc), ("label", label)) if value}
