from typing import Annotated

from typer import Option

import discoframe as df
from discoframe.cli.arguments import Output, Setup, Texts
from discoframe.cli.console import finished_stages, show_funnel, working, write_json_lines

Layers = Annotated[
    list[str] | None,
    Option("--layer", metavar="NAME", help="sentence, token (the default), pos, lemma, tree, topic, sense or unit."),
]
UnitModel = Annotated[str, Option("--model", metavar="MODEL", help="The parser that finds the layer unit.")]


def annotate(
    *, texts: Texts, layers: Layers = None, model: UnitModel = "default", output: Output = None, setup: Setup
) -> None:
    """Write documents with their layers."""
    paths, reader, skip = texts
    with working(setup.plugins, output, texts=paths) as registry:
        stages = finished_stages(registry)
        found = df.annotate(
            paths, layers or "token", model=model, reader=reader, skip_bad_files=skip, **setup.keywords(registry)
        )
        write_json_lines((document.to_dict() for document in found), output)
    show_funnel(stages)
