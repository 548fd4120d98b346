from typing import Annotated

import typer

import discoframe as df
from discoframe.cli.arguments import Annotators, Filters, Jobs, Output, Plugins, Reader, Seed, SkipBadFiles, Texts
from discoframe.cli.console import show_funnel, working, write_lines


def mine(
    texts: Texts,
    miners: Annotated[
        list[str] | None, typer.Option("--miner", metavar="C", help="A miner. By default, cues and no-relation.")
    ] = None,
    filters: Filters = None,
    output: Output = None,
    annotators: Annotators = None,
    reader: Reader = None,
    skip_bad_files: SkipBadFiles = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    plugins: Plugins = None,
) -> None:
    """Mine labelled pairs from raw text."""
    from discoframe.pipeline.mining import require_pairs

    with working(plugins, output, inputs=texts) as registry:
        pairs = df.mine(
            texts,
            miners=miners,
            filters=filters or (),
            annotators=annotators or (),
            reader=reader,
            skip_bad_files=skip_bad_files,
            seed=seed,
            jobs=jobs,
            registry=registry,
        )
    write_lines((record.to_json() for record in require_pairs(pairs).records()), output)
    show_funnel(pairs.funnel)
