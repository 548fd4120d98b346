"""Building an experiment's data sets: read or mined, then filtered and sampled."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from attrs import evolve, frozen

from discoframe.data.batch import PairBatch
from discoframe.data.funnel import Stage, why_empty
from discoframe.data.hashing import Hashes, document_keys, pair_keys, span_keys
from discoframe.data.memo import Memo
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError, located
from discoframe.experiment.cell import Cell
from discoframe.experiment.config import Side
from discoframe.experiment.sampling import Sizes, filtered_sample
from discoframe.stages.engine import Engine
from discoframe.stages.filter import FilterStep, apply_filters
from discoframe.stages.inputs import Inputs
from discoframe.stages.labels import Selection
from discoframe.stages.mine import MiningJob, MiningPlan, nothing_mined
from discoframe.stages.read import ReadingJob
from discoframe.stages.train import labelled


@frozen(eq=False)
class Corpus:
    """Every labelled pair that a set's files hold or yield."""

    pairs: PairSet
    texts: Hashes | None = None
    """If it was mined, a row for each document, with a hash of its id and one of its text."""

    @classmethod
    def read(cls, engine: Engine, inputs: Inputs, how: Selection | MiningPlan, skip_bad_files: bool) -> Self:
        reading = ReadingJob(engine, inputs, skip_bad_files=skip_bad_files)
        if isinstance(how, Selection):
            return cls(labelled(reading.pairs(how)))
        if not len(pairs := (job := MiningJob(engine, how, reading)).run()):
            raise nothing_mined(pairs.funnel)
        list(engine.workers.map(_index, pairs.batches if pairs.on_disk else ()))
        return cls(_without_duplicates(labelled(pairs)), job.texts())


@frozen
class DataSet:
    """A set as it is before the split."""

    name: str
    pairs: PairSet
    corpus: Corpus
    part: Side | None
    borrow: tuple[tuple[str, str], ...]
    """Each label that is to come from another set, and the name of that set."""


def build_sets(cell: Cell, cells: Sequence[Cell], memo: Memo) -> tuple[DataSet, ...]:
    """One cell's sets. Through the memo, the cells of a sweep share every stage that they have in common."""
    sets = []
    for name, data in cell.data.items():
        filters = [step.filter for other in cells if name in other.data for step in other.data[name].filters]
        how = cell.mining(name, filters) if data.miners else data.selection
        steps = data.filters[: shared_filters(cell, cells, name)]
        with located(f"data.{name}"):
            corpus = memo.call(Corpus.read, cell.engine, data.inputs, how, data.table.skip_bad_files)
            pairs = memo.call(_filtered, cell.engine, corpus.pairs, steps, sample_size(cell, cells, name), name)
        sets.append(DataSet(name, pairs, corpus, data.table.part, tuple((data.table.borrow or {}).items())))
    return tuple(sets)


def shared_filters(cell: Cell, cells: Sequence[Cell], name: str) -> int:
    """How many of a set's filters come before the split.

    For the training set they are those that every cell starts with, so that all cells are tested
    on the same pairs; and they end at the first that learns. The rest apply to training pairs only.
    """
    steps = cell.data[name].filters
    lists = [other.data[name].filters for other in cells if other.config.train == name == cell.config.train]
    for i, step in enumerate(steps):
        if step.filter.learns or any(i >= len(each) or each[i].filter is not step.filter for each in lists):
            return i
    return len(steps)


def sample_size(cell: Cell, cells: Sequence[Cell], name: str) -> int | Sizes | None:
    """Where a sweep varies the training set's `per_label`, the split is made on a sample that holds them all."""
    own = cell.data[name].table.sample_size
    sizes = [other.data[name].table.sample_size for other in cells if other.config.train == name == cell.config.train]
    if all(size == own for size in sizes):
        return own
    numbers = [size for size in sizes if isinstance(size, int)]
    return max(numbers) if len(numbers) == len(sizes) else None


def named(pairs: PairSet, name: str) -> PairSet:
    """The pairs, with the name of their set on each stage of the funnel that has none."""
    return evolve(pairs, funnel=tuple([stage if stage.data else evolve(stage, data=name) for stage in pairs.funnel]))


def _filtered(
    engine: Engine, pairs: PairSet, steps: tuple[FilterStep, ...], size: int | Sizes | None, name: str
) -> PairSet:
    pairs = apply_filters(engine, steps, pairs) if size is None else filtered_sample(engine, steps, pairs, size)
    if not len(pairs):
        raise DiscoFrameError(f"no pairs are left.{why_empty(pairs.funnel)}")
    return named(pairs, name)


def _without_duplicates(pairs: PairSet) -> PairSet:
    """The first of each run of pairs whose spans have the same words."""
    _, first = np.unique(pair_keys(span_keys(pairs)), return_index=True)
    stage = Stage.dropping("remove duplicates", len(pairs), {"repeats an earlier pair": len(pairs) - len(first)})
    return pairs.take(np.sort(first)).after(stage)


def _index(batch: PairBatch) -> None:
    """Work out the keys and codes that splitting and scoring will ask of a shard. They stay on disk with it."""
    pairs = PairSet((batch,))
    span_keys(pairs)
    for name in ("doc", "right_doc"):
        document_keys(pairs, name)
    for name in ("label", "other_labels", "type", "cue", "connective"):
        batch.codes(name)
