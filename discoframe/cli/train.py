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
    parser: Annotated[str | None, Option("--parser", metavar="C", help="Train this parser, on documents.")] = None,
    start: Annotated[
        str | None, Option("--from", metavar="MODEL", help="Go on from this parser: default, accurate or your own.")
    ] = None,
    seed: Seed = 0,
    setup: Setup,
) -> None:
    """Train a model on labelled pairs, or a parser on documents with relations, units or connectives."""
    from discoframe.evaluation.scores import single_examples_note
    from discoframe.files import model_folder
    from discoframe.stages.engine import Engine
    from discoframe.stages.read import holds_marked_documents
    from discoframe.stages.train import fit_model, plan_training

    model_folder.FOLDER.check(output, ())
    of_pairs = encoders or classifier or filters
    if of_pairs and (parser or start):
        raise df.DiscoFrameError("a parser has no encoders, classifier or filters. Leave out one or the other.")
    model: df.Model | df.ParserModel
    with working(setup.plugins) as registry, Engine(seed=seed, **setup.keywords(registry)) as engine:
        steps, recipe = plan_training(engine, encoders, classifier, filters or ())
        if reason := recipe.unsaveable:
            raise df.DiscoFrameError(reason)
        if parser or start or (not of_pairs and holds_marked_documents(engine, source.paths, source.reader)):
            options = source.keywords() | setup.keywords(registry)
            model = df.train_parser(source.paths, parser=parser, start=start, seed=seed, **options)
        else:
            model = fit_model(engine, steps, recipe, pairs := source.read(registry))
    model.save(output)
    show_funnel(model.funnel)
    learnt = f"a model of {len(model.labels)} labels: {', '.join(model.labels)}" if model.labels else "a parser"
    note(f"Wrote {output}, {learnt}.")
    if isinstance(model, df.Model) and (hint := single_examples_note(pairs.label_counts())):
        note(f"note: {hint}")
