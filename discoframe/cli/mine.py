from itertools import chain
from typing import Annotated

from typer import Option

from discoframe.cli.arguments import Executor, Filters, NoCache, PairOutput, Seed, Setup, Texts
from discoframe.cli.console import is_parquet, show_funnel, working, write_blocks, write_pairs


def mine(
    *,
    texts: Texts,
    miners: Annotated[
        list[str] | None, Option("--miner", metavar="C", help="A miner. By default, cues and no-relation.")
    ] = None,
    filters: Filters = None,
    neighbours: Annotated[
        int, Option("--neighbours", metavar="N", min=0, help="Give each pair so many sentences from either side.")
    ] = 0,
    output: PairOutput = None,
    seed: Seed = 0,
    executor: Executor = None,
    no_cache: NoCache = False,
    setup: Setup,
) -> None:
    """Mine labelled pairs from raw text."""
    from discoframe.library.pairs import plan_mining_job
    from discoframe.stages.engine import Engine
    from discoframe.stages.filter import apply_filters
    from discoframe.stages.mine import nothing_mined

    paths, reader, skip_bad_files = texts
    with (
        working(setup.plugins, output, texts=paths, tables=["parquet"]) as registry,
        Engine(executor=executor, seed=seed, cache=not no_cache, **setup.keywords(registry)) as engine,
    ):
        job, steps = plan_mining_job(engine, paths, miners, filters or (), reader, skip_bad_files, neighbours)
        if steps or is_parquet(output):
            pairs = apply_filters(engine, steps, job.run())
            if not len(pairs):
                raise nothing_mined(pairs.funnel)
            write_pairs(pairs, output)
            funnel = pairs.funnel
        else:
            blocks = job.lines()
            if not (first := next(blocks, None)):
                raise nothing_mined(job.funnel())
            write_blocks(chain([first], blocks), output)
            funnel = job.funnel()
    show_funnel(funnel)
