"""Building an experiment's data sets. Cells share every stage that they have in common."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from math import ceil
from typing import Any, TypeVar

import numpy as np
from attrs import evolve

from discoframe.data.batch import PairBatch
from discoframe.data.funnel import Stage
from discoframe.data.hashing import document_keys, span_keys
from discoframe.data.labels import normal
from discoframe.data.memo import Memo
from discoframe.data.pairset import PairSet
from discoframe.errors import DiscoFrameError, located, suggest
from discoframe.evaluation.splits import first_rows, sample_order, without_duplicates
from discoframe.experiment.fingerprint import fingerprint
from discoframe.experiment.planning import Cell
from discoframe.stages.filter import FilterStep, apply_filters
from discoframe.stages.mine import Harvesting, nothing_mined
from discoframe.stages.read import Reading
from discoframe.stages.train import labelled, why_empty

T = TypeVar("T")


class DataSets:
    def __init__(self, cells: Sequence[Cell]) -> None:
        self._cells = cells
        self._made = Memo()

    def once(self, key: Sequence[Any], make: Callable[[], T]) -> T:
        return self._made.once(fingerprint(*key), make)

    def keep(self, value: T) -> T:
        """Keep an object alive, so that its id can be part of a key."""
        return self.once(["kept", id(value)], lambda: value)

    def shared_filters(self, cell: Cell, name: str) -> int:
        """How many of a set's filters come before the split.

        For the training set they are those that every cell starts with, so that all cells are tested
        on the same pairs; and they end at the first that learns. The rest apply to training pairs only.
        """
        steps = cell.data[name].filters
        if name != cell.config.train:
            return len(steps)
        lists = [other.data[name].filters for other in self._cells if other.config.train == name]
        for i, step in enumerate(steps):
            mine = fingerprint(step.filter)
            if step.learns or any(i >= len(each) or fingerprint(each[i].filter) != mine for each in lists):
                return i
        return len(steps)

    def sample_size(self, cell: Cell, name: str) -> int | dict[str, int] | None:
        """Where a sweep varies the training set's `per_label`, the split is made on a sample that holds them all."""
        own = cell.data[name].spec.per_label
        sizes = [other.data[name].spec.per_label for other in self._cells if other.config.train == name]
        if name != cell.config.train or all(size == own for size in sizes):
            return own
        numbers = [size for size in sizes if isinstance(size, int)]
        return max(numbers) if len(numbers) == len(sizes) else None

    def build(self, cell: Cell, name: str) -> PairSet:
        """The set before any split: read or mined, filtered and sampled."""
        steps = cell.data[name].filters[: self.shared_filters(cell, name)]
        size = self.sample_size(cell, name)

        def make() -> PairSet:
            pairs = self.source(cell, name)
            pairs = apply_filters(cell.engine, steps, pairs) if size is None else _sampled(cell, steps, pairs, size)
            if not len(pairs):
                raise DiscoFrameError(f"no pairs are left.{why_empty(pairs)}")
            return named(pairs, name)

        with located(f"data.{name}"):
            return self.once(["build", name, self._key(cell, name), [step.filter for step in steps], size], make)

    def source(self, cell: Cell, name: str) -> PairSet:
        """Every labelled pair that the set's files hold or yield."""
        data, engine = cell.data[name], cell.engine

        def make() -> PairSet:
            reading = Reading(engine, data.inputs, skip_bad_files=data.spec.skip_bad_files)
            if not data.miners:
                return labelled(reading.pairs(data.selection))
            filters = [step.filter for other in self._cells if name in other.data for step in other.data[name].filters]
            pairs = Harvesting(cell.mining(name, filters), engine, reading, data.selection).pairs()
            if not len(pairs):
                raise nothing_mined(pairs.funnel)
            deque(engine.workers.map(_index, pairs.batches if pairs.on_disk else ()), maxlen=0)
            return without_duplicates(labelled(pairs))

        return self.once(["source", name, self._key(cell, name)], make)

    def _key(self, cell: Cell, name: str) -> list[Any]:
        data = cell.data[name]
        return [
            data.spec.path,
            data.reader,
            data.miners,
            data.spec.types,
            data.spec.labels,
            cell.engine.seed,
            cell.engine.annotators,
        ]


def _index(batch: PairBatch) -> None:
    """Work out the keys and codes that splitting and scoring will ask of a shard. They stay on disk with it."""
    pairs = PairSet((batch,))
    span_keys(pairs)
    for name in ("doc", "right_doc"):
        document_keys(pairs, name)
    for name in ("label", "other_labels", "type", "cue", "connective"):
        batch.codes(name)


def named(pairs: PairSet, name: str) -> PairSet:
    return evolve(pairs, funnel=tuple([stage if stage.data else evolve(stage, data=name) for stage in pairs.funnel]))


def wanted_sizes(per_label: int | Mapping[str, int], counts: Mapping[str, int]) -> dict[str, int]:
    if isinstance(per_label, int):
        return dict.fromkeys(sorted(counts), min([per_label, *counts.values()]))
    wanted = {normal(label): count for label, count in per_label.items()}
    if absent := wanted.keys() - counts.keys():
        raise DiscoFrameError(f'per_label: no pair has the label "{min(absent)}". {suggest(min(absent), counts)}')
    return wanted


def _sampled(cell: Cell, steps: Sequence[FilterStep], pairs: PairSet, size: int | Mapping[str, int]) -> PairSet:
    """A seeded sample of the pairs that pass the filters. Only as many are filtered, and so parsed, as it needs."""
    order = sample_order(pairs, cell.engine.seed)
    wanted = wanted_sizes(size, pairs.label_counts())
    stages = [step.stage() for step in steps]
    drawn, have = dict.fromkeys(wanted, 0), dict.fromkeys(wanted, 0)
    passed, origins = PairSet(), [np.empty(0, np.int64)]
    while True:
        # Drawing by the share that has passed so far keeps a strict filter from needing many rounds.
        need = {
            label: ceil(missing * (drawn[label] + 1) / (have[label] + 1))
            for label in wanted
            if (missing := wanted[label] - have[label]) > 0
        }
        rows = first_rows({label: order[label][drawn[label] :] for label in need}, need)
        if not len(rows):
            break
        drawn |= {label: drawn[label] + count for label, count in need.items()}
        part = pairs.take(rows)
        for step, stage in zip(steps, stages, strict=True):
            part, kept = step.apply(part, stage)
            rows = rows[kept]
        origins.append(rows)
        passed += evolve(part, funnel=())
        have = {label: int(np.isin(order[label], np.concatenate(origins)).sum()) for label in wanted}
    origin = np.concatenate(origins)
    if isinstance(size, int):
        wanted = dict.fromkeys(wanted, min([*wanted.values(), *filter(None, have.values())], default=0))
    chosen = first_rows({label: rows[np.isin(rows, origin)] for label, rows in order.items()}, wanted)
    looked_at = stages[0].taken if stages else len(chosen)
    funnel = [Stage.dropping("sample", len(pairs), {"beyond per_label": len(pairs) - looked_at}), *stages]
    if len(chosen) < len(passed):
        funnel.append(
            Stage.dropping("equal sizes", len(passed), {"beyond the sample's size": len(passed) - len(chosen)})
        )
    sample = passed.take(np.isin(origin, chosen))
    # Each round left batches of its own, and every fold would pay for each.
    return PairSet.from_records(sample.records()).after(*pairs.funnel, *cell.engine.finish(*funnel))
