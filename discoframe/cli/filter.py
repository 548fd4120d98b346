from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import typer

import discoframe as df
from discoframe.cli.arguments import (
    Annotators,
    Executor,
    Jobs,
    Labels,
    NoCache,
    PairOutput,
    Pairs,
    Plugins,
    Reader,
    SkipBadFiles,
    Types,
)
from discoframe.cli.console import show_funnel, working, write_pairs
from discoframe.files.atomic import replacing_file


def filter(
    paths: Pairs,
    filters: Annotated[
        list[str], typer.Option("--filter", metavar="C", help="A filter. Repeat for several, in order.")
    ],
    dropped: Annotated[
        Path | None, typer.Option("--dropped", metavar="FILE", help="Write the other pairs here, with reasons.")
    ] = None,
    output: PairOutput = None,
    annotators: Annotators = None,
    reader: Reader = None,
    types: Types = None,
    labels: Labels = None,
    skip_bad_files: SkipBadFiles = False,
    jobs: Jobs = None,
    executor: Executor = None,
    no_cache: NoCache = False,
    plugins: Plugins = None,
) -> None:
    """Write the pairs that pass the filters."""
    import msgspec

    if str(dropped) == "-":
        raise df.DiscoFrameError("--dropped needs a file. Standard output is for the pairs that pass.")
    if dropped and output and dropped.resolve() == output.resolve():
        raise df.DiscoFrameError("--dropped and --output name the same file.")
    with ExitStack() as files:
        with working(plugins, output, dropped, inputs=paths, parquet=True) as registry:
            for choice in filters:
                registry.build("filter", choice)
            rest = files.enter_context(replacing_file(dropped)) if dropped else None

            def on_drop(record: df.Record, name: str, reason: str) -> None:
                if rest:
                    rest.write(msgspec.json.encode(record.to_dict() | {"filter": name, "reason": reason}) + b"\n")

            pairs = df.read_pairs(
                paths, reader=reader, types=types or (), labels=labels, skip_bad_files=skip_bad_files, registry=registry
            )
            pairs = df.filter(
                pairs,
                filters,
                on_drop=on_drop,
                annotators=annotators or (),
                jobs=jobs,
                executor=executor,
                cache=not no_cache,
                registry=registry,
            )
        write_pairs(pairs, output)
    show_funnel(pairs.funnel)
