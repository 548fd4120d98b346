import discoframe as df
from discoframe.cli.arguments import Jobs, Labels, ModelFolder, Output, Pairs, Plugins, Reader, SkipBadFiles, Types
from discoframe.cli.console import show_funnel, working, write_lines


def predict(
    folder: ModelFolder,
    paths: Pairs,
    output: Output = None,
    reader: Reader = None,
    types: Types = None,
    labels: Labels = None,
    skip_bad_files: SkipBadFiles = False,
    jobs: Jobs = None,
    plugins: Plugins = None,
) -> None:
    """Write each pair, in order, with its predicted label and scores."""
    import msgspec

    from discoframe.pipeline.engine import Engine

    with working(plugins, output) as registry, Engine(registry, jobs=jobs) as engine:
        model = df.load(folder, registry=registry)
        pairs = df.read_pairs(
            paths, reader=reader, types=types or (), labels=labels, skip_bad_files=skip_bad_files, registry=registry
        )
        predictions = model.predictions(model.probabilities(pairs, engine.workers))
    lines = (
        msgspec.json.encode(record.to_dict() | {"predicted": prediction.label, "scores": prediction.scores})
        for record, prediction in zip(pairs.records(), predictions, strict=True)
    )
    write_lines(lines, output)
    show_funnel(pairs.funnel)
