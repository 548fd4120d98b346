from pathlib import Path
from typing import Annotated

from typer import Option

import discoframe as df
from discoframe.cli.arguments import Encoders, Filters, Pairs, Seed, Setup
from discoframe.cli.console import note, show_funnel, working


def train(
    *,
    source: Pairs,
    output: Annotated[Path, Option("-o", "--output", metavar="MODEL", help="The model folder to write.")],
    encoders: Encoders = None,
    classifier: Annotated[str | None, Option("--classifier", metavar="C", help="The classifier.")] = None,
    filters: Filters = None,
    seed: Seed = 0,
    setup: Setup,
) -> None:
    """Train a model on labelled pairs."""
    from discoframe.files import model_folder
    from discoframe.stages.engine import Engine
    from discoframe.stages.train import fit_model, plan_training

    model_folder.FOLDER.check(output, ())
    with working(setup.plugins) as registry, Engine(seed=seed, **setup.keywords(registry)) as engine:
        steps, recipe = plan_training(engine, encoders, classifier, filters or ())
        if reason := recipe.unsaveable:
            raise df.DiscoFrameError(reason)
        model = fit_model(engine, steps, recipe, source.read(registry))
    model.save(output)
    show_funnel(model.funnel)
    note(f"Wrote {output}, a model of {len(model.labels)} labels: {', '.join(model.labels)}.")
