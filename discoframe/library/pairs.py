"""Getting pairs: reading, mining and filtering."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

from discoframe.data.document import Document
from discoframe.data.pairset import PairLike, PairSet
from discoframe.errors import DiscoFrameError
from discoframe.library.texts import TextFrame, TextInput, is_frame, open_documents, paths_and_documents, refuse_columns
from discoframe.plugin.component import Choice
from discoframe.plugin.kinds import Miner
from discoframe.plugin.registry import Registry
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.filter import FilterStep, OnDrop, apply_filters, plan_filters
from discoframe.stages.inputs import PathLike, find_inputs
from discoframe.stages.labels import Selection, selection
from discoframe.stages.layers import refuse_document_layers
from discoframe.stages.mine import MiningJob, plan_mining
from discoframe.stages.read import ReadingJob

PairInput: TypeAlias = PathLike | Iterable[PathLike] | Iterable[PairLike]
"""Files, folders or globs; or pairs."""


def read_pairs(
    paths: PathLike | Iterable[PathLike],
    *,
    reader: Choice | None = None,
    types: str | Iterable[str] = (),
    labels: str | Mapping[str, Any] | None = None,
    skip_bad_files: bool = False,
    keep_empty: bool = False,
    registry: Registry | None = None,
) -> PairSet:
    """Read stored or labelled pairs, keeping only the relation `types` named, through the label map `labels`.

    Rows with an empty or masked span are left out and counted, unless `keep_empty`.
    """
    engine = Engine(registry, jobs=1)
    chosen = selection(engine, types, labels)
    reading = ReadingJob(engine, find_inputs(engine, paths, "pairs", reader), skip_bad_files=skip_bad_files)
    return reading.pairs(chosen, keep_empty=keep_empty)


def read_documents(
    paths: TextInput,
    *,
    reader: Choice | None = None,
    text: str | None = None,
    doc: str | None = None,
    registry: Registry | None = None,
) -> Iterable[Document]:
    """Read documents one by one, with any layers that their files give. `text` and `doc` name a frame's columns."""
    if is_frame(paths):
        return TextFrame.of(paths, text, doc).documents()
    refuse_columns(text, doc)
    return open_documents(Engine(registry, jobs=1), paths, reader)[0].documents()


def mine(
    texts: TextInput,
    *,
    miners: Choices | None = None,
    filters: Choices = (),
    annotators: Choices = (),
    reader: Choice | None = None,
    skip_bad_files: bool = False,
    neighbours: int = 0,
    seed: int = 0,
    jobs: int | None = None,
    executor: Choice | None = None,
    cache: bool = True,
    registry: Registry | None = None,
) -> PairSet:
    """Mine pairs from raw text, in the order of its documents. The result does not depend on the workers.

    Each pair takes along so many `neighbours`, which are sentences, from either side.
    With `cache`, the finished shards of files are kept, so a job that was stopped goes on where it was.
    """
    paths, given = paths_and_documents(texts)
    cache = cache and bool(paths)
    with Engine(registry, annotators=annotators, jobs=jobs, executor=executor, seed=seed, cache=cache) as engine:
        job, steps = plan_mining_job(engine, [*given, *paths], miners, filters, reader, skip_bad_files, neighbours)
        return apply_filters(engine, steps, job.run())


def plan_mining_job(
    engine: Engine,
    texts: TextInput,
    miners: Choices | None,
    filters: Choices,
    reader: Choice | None,
    skip_bad_files: bool,
    neighbours: int,
) -> tuple[MiningJob, tuple[FilterStep, ...]]:
    built = [each.checked() for each in engine.build_all(Miner, miners or engine.registry.defaults.miners)]
    steps = plain_filters(engine, filters)
    mining = plan_mining(engine, built, [step.filter for step in steps], Selection(), neighbours)
    reading, inputs = open_documents(engine, texts, reader, skip_bad_files)
    for plan in (mining.layers, *(step.plan for step in steps)):
        plan.check(inputs.given_layers)
    return MiningJob(engine, mining, reading), steps


def filter(
    pairs: PairInput,
    filters: Choices,
    *,
    on_drop: OnDrop | None = None,
    annotators: Choices = (),
    jobs: int | None = None,
    executor: Choice | None = None,
    cache: bool = False,
    registry: Registry | None = None,
) -> PairSet:
    """The pairs that pass the filters. `on_drop(record, filter, reason)` is told of each that does not.

    With `cache`, the filters' results are kept, so a job that was stopped goes on where it was.
    """
    with Engine(registry, annotators=annotators, jobs=jobs, executor=executor, cache=cache) as engine:
        steps = plain_filters(engine, filters)
        refuse_document_layers(engine, [step.filter for step in steps])
        return apply_filters(engine, steps, as_pairs(engine, pairs), on_drop)


def plain_filters(engine: Engine, filters: Choices) -> tuple[FilterStep, ...]:
    steps = plan_filters(engine, filters)
    for step in steps:
        if step.filter.checked().learns:
            raise DiscoFrameError(f"{step.filter} learns from training pairs. Use it in `train` or in an experiment.")
    return steps


def as_pairs(engine: Engine, pairs: PairInput) -> PairSet:
    """Read what is named by path, or take pairs from memory."""
    items: Any = [pairs] if isinstance(pairs, str | os.PathLike) else pairs
    items = items if isinstance(items, PairSet) or hasattr(items, "columns") else list(items)
    if isinstance(items, list) and items and all(isinstance(item, str | os.PathLike) for item in items):
        return ReadingJob(engine, find_inputs(engine, items, "pairs")).pairs(Selection())
    return PairSet.of(items)
