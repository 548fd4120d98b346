"""Predictions in the input's own format, for scorers that compare two files row by row."""

from collections.abc import Iterable
from pathlib import Path

from discoframe.data.funnel import Stage
from discoframe.data.probabilities import best_labels
from discoframe.errors import DiscoFrameError, suggest
from discoframe.files.source import Source
from discoframe.plugin.component import Choice
from discoframe.plugin.kinds import Reader
from discoframe.plugin.registry import Registry
from discoframe.plugin.spec import Entry
from discoframe.stages.engine import Engine
from discoframe.stages.inputs import PathLike, find_inputs
from discoframe.stages.model import Model
from discoframe.stages.read import ReadingJob

RECORDS = "jsonl"
"""The format of DiscoFrame's own records."""


def output_format(registry: Registry, form: str | None, output: Path | None) -> str:
    """The format that the user named, or else that of the output's suffix: `RECORDS`, or a reader with `relabel`."""
    suffix = Source(output).suffix
    for entry in registry.entries("reader"):
        name = registry.name_of(entry)
        if (name == form if form else suffix in entry.spec.suffixes) and _relabels(entry):
            return name
    if form not in (None, RECORDS):
        writers = [registry.name_of(each) for each in registry.entries("reader") if _relabels(each)]
        raise DiscoFrameError(f'predictions cannot be written as "{form}". {suggest(str(form), [RECORDS, *writers])}')
    return RECORDS


def relabelled(
    engine: Engine, model: Model, paths: Iterable[PathLike], form: str, reader: Choice | None, threshold: float = 0.0
) -> tuple[list[str], tuple[Stage, ...]]:
    """The input's lines with predicted labels, and the funnel of reading them.

    Every row comes out. One that the reader would leave out gets the label of a pair with no text, and
    an abstention is written as `_`.
    """
    inputs = find_inputs(engine, paths, "pairs", reader or form)
    component = inputs.files[0][1]
    if component.name != form:
        raise DiscoFrameError(f"predictions as {form} repeat the input's rows, so the reader must be {form} too.")
    pairs = ReadingJob(engine, inputs).every_row()
    probabilities, failures = model.run(pairs, engine.workers)
    names = (*model.labels, "_")
    labels = [names[best] for best in best_labels(probabilities, threshold).tolist()]
    with component.blamed():
        return list(component.api.relabel([source for source, _ in inputs.files], labels)), (*pairs.funnel, *failures)


def _relabels(entry: Entry) -> bool:
    return getattr(entry.load(), "relabel", Reader.relabel) is not Reader.relabel
