from pathlib import Path
from typing import Annotated

import typer

import discoframe as df
from discoframe.cli.arguments import (
    Annotators,
    Encoders,
    Filters,
    Jobs,
    Labels,
    Pairs,
    Plugins,
    Reader,
    Seed,
    SkipBadFiles,
    Types,
)
from discoframe.cli.console import note, show_funnel, working


def train(
    paths: Pairs,
    output: Annotated[Path, typer.Option("-o", "--output", metavar="MODEL", help="The model folder to write.")],
    encoders: Encoders = None,
    classifier: Annotated[str | None, typer.Option("--classifier", metavar="C", help="The classifier.")] = None,
    filters: Filters = None,
    annotators: Annotators = None,
    reader: Reader = None,
    types: Types = None,
    labels: Labels = None,
    skip_bad_files: SkipBadFiles = False,
    seed: Seed = 0,
    jobs: Jobs = None,
    plugins: Plugins = None,
) -> None:
    """Train a model on labelled pairs."""
    from discoframe.files import model_folder
    from discoframe.library.models import plan_training
    from discoframe.stages.engine import Engine
    from discoframe.stages.model import check_saveable

    model_folder.FOLDER.check(output, ())
    with working(plugins) as registry:
        engine = Engine(registry, annotators=annotators or (), jobs=1)
        check_saveable(plan_training(engine, encoders, classifier, filters or ())[1])
        pairs = df.read_pairs(
            paths, reader=reader, types=types or (), labels=labels, skip_bad_files=skip_bad_files, registry=registry
        )
        model = df.train(
            pairs,
            encoders=encoders,
            classifier=classifier,
            filters=filters or (),
            annotators=annotators or (),
            seed=seed,
            jobs=jobs,
            registry=registry,
        )
    model.save(output)
    show_funnel(model.funnel)
    note(f"Wrote {output}, a model of {len(model.labels)} labels: {', '.join(model.labels)}.")
