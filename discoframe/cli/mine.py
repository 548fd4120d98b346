from itertools import chain
from typing import Annotated

import typer

from discoframe.cli.arguments import (
    Annotators,
    Executor,
    Filters,
    Jobs,
    NoCache,
    PairOutput,
    Plugins,
    Reader,
    Seed,
    SkipBadFiles,
    Texts,
)
from discoframe.cli.console import is_parquet, show_funnel, working, write_blocks, write_pairs


def mine(
    texts: Texts,
    miners: Annotated[
        list[str] | None, typer.Option("--miner", metavar="C", help="A miner. By default, cues and no-relation.")
    ] = None,
    filters: Filters = None,
    output: PairOutput = None,
    annotators: Annotators = None,
    reader: Reader = None,
    skip_bad_files: SkipBadFiles = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    executor: Executor = None,
    no_cache: NoCache = False,
    plugins: Plugins = None,
) -> None:
    """Mine labelled pairs from raw text."""
    from discoframe.library.pairs import plan_harvest
    from discoframe.stages.engine import Engine
    from discoframe.stages.filter import apply_filters
    from discoframe.stages.mine import nothing_mined

    with (
        working(plugins, output, texts=texts, parquet=True) as registry,
        Engine(
            registry, annotators=annotators or (), jobs=jobs, executor=executor, seed=seed, cache=not no_cache
        ) as engine,
    ):
        harvesting, steps = plan_harvest(engine, texts, miners, filters or (), reader, skip_bad_files)
        if steps or is_parquet(output):
            pairs = apply_filters(engine, steps, harvesting.pairs())
            if not len(pairs):
                raise nothing_mined(pairs.funnel)
            write_pairs(pairs, output)
            funnel = pairs.funnel
        else:
            blocks = harvesting.lines()
            if not (first := next(blocks, None)):
                raise nothing_mined(harvesting.funnel())
            write_blocks(chain([first], blocks), output)
            funnel = harvesting.funnel()
    show_funnel(funnel)
