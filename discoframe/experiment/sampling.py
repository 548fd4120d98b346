"""Seeded samples of pairs. A smaller sample always lies inside a larger one."""

from collections.abc import Mapping, Sequence
from math import ceil
from typing import Self

import numpy as np
from attrs import evolve, frozen
from numpy.typing import NDArray

from discoframe.data.funnel import Stage
from discoframe.data.hashing import pair_keys, span_keys, uniform
from discoframe.data.labels import normal
from discoframe.data.pairset import PairSet
from discoframe.data.views import Rows
from discoframe.errors import DiscoFrameError, suggest
from discoframe.stages.engine import Engine
from discoframe.stages.filter import FilterStep

Mask = NDArray[np.bool_]
Sizes = tuple[tuple[str, int], ...]
"""A number of pairs for each label."""

SALT = 1 << 32
"""It is added to the seed, so that samples and folds owe nothing to the split."""


@frozen(eq=False)
class Subset:
    """Pairs, and the row of a larger set that each came from."""

    pairs: PairSet
    rows: Rows

    @classmethod
    def whole(cls, pairs: PairSet) -> Self:
        return cls(pairs, np.arange(len(pairs)))

    def keep(self, rows: Mask | Rows, stage: Stage | None = None) -> Self:
        pairs = self.pairs.take(rows)
        return type(self)(pairs.after(stage) if stage and stage.dropped else pairs, self.rows[rows])

    def filtered(self, step: FilterStep) -> Self:
        stage = step.stage()
        pairs, kept = step.apply(self.pairs, stage)
        return type(self)(pairs.after(stage), self.rows[kept])

    def cut(self, sizes: Mapping[str, int], seed: int, reason: str) -> Self:
        rows = first_rows(sample_order(self.pairs, seed), sizes)
        return self.keep(rows, Stage.dropping("training size", len(self.pairs), {reason: len(self.pairs) - len(rows)}))


def sample_order(pairs: PairSet, seed: int) -> dict[str, Rows]:
    """Each label's rows in the seeded order in which samples take them."""
    order = np.argsort(uniform(pair_keys(span_keys(pairs)), seed + SALT), kind="stable")
    labels, codes = pairs.codes("label")
    codes = codes[order]
    return {label: order[codes == labels.index(label)] for label in sorted(labels)}


def first_rows(order: Mapping[str, Rows], sizes: Mapping[str, int]) -> Rows:
    """The sample with so many rows of each label, in ascending order."""
    chosen = [order[label][:size] for label, size in sizes.items() if label in order]
    return np.sort(np.concatenate([np.empty(0, np.int64), *chosen]))


def wanted_sizes(per_label: int | Sizes, counts: Mapping[str, int]) -> dict[str, int]:
    if isinstance(per_label, int):
        return dict.fromkeys(sorted(counts), min([per_label, *counts.values()]))
    wanted = {normal(label): count for label, count in per_label}
    if absent := wanted.keys() - counts.keys():
        raise DiscoFrameError(f'per_label: no pair has the label "{min(absent)}". {suggest(min(absent), counts)}')
    return wanted


def filtered_sample(engine: Engine, steps: Sequence[FilterStep], pairs: PairSet, size: int | Sizes) -> PairSet:
    """A seeded sample of the pairs that pass the filters. Only as many are filtered, and so parsed, as it needs."""
    order = sample_order(pairs, engine.seed)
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
    return PairSet.from_records(sample.records()).after(*pairs.funnel, *engine.finish(*funnel))
