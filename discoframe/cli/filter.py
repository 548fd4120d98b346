from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from typer import Option

import discoframe as df
from discoframe.cli.arguments import Executor, NoCache, PairOutput, Pairs, Setup
from discoframe.cli.console import show_funnel, working, write_pairs
from discoframe.files.atomic import replacing_file


def filter(
    *,
    source: Pairs,
    filters: Annotated[list[str], Option("--filter", metavar="C", help="A filter. Repeat for several, in order.")],
    dropped: Annotated[
        Path | None, Option("--dropped", metavar="FILE", help="Write the other pairs here, with reasons.")
    ] = None,
    output: PairOutput = None,
    executor: Executor = None,
    no_cache: NoCache = False,
    setup: Setup,
) -> None:
    """Write the pairs that pass the filters."""
    import msgspec

    if str(dropped) == "-":
        raise df.DiscoFrameError("--dropped needs a file. Standard output is for the pairs that pass.")
    if dropped and output and dropped.resolve() == output.resolve():
        raise df.DiscoFrameError("--dropped and --output name the same file.")
    with ExitStack() as files:
        with working(setup.plugins, output, dropped, inputs=source.paths, tables=["parquet"]) as registry:
            for choice in filters:
                registry.build("filter", choice)
            rest = files.enter_context(replacing_file(dropped)) if dropped else None

            def on_drop(record: df.Record, name: str, reason: str) -> None:
                if rest:
                    rest.write(msgspec.json.encode(record.to_dict() | {"filter": name, "reason": reason}) + b"\n")

            pairs, options = source.read(registry), setup.keywords(registry)
            pairs = df.filter(pairs, filters, on_drop=on_drop, executor=executor, cache=not no_cache, **options)
        write_pairs(pairs, output)
    show_funnel(pairs.funnel)
