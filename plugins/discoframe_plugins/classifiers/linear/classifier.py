"""Logistic regression, or a support vector machine, over n-grams, span edges, word pairs and numbers."""

from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

import numpy as np
from attrs import evolve, frozen

import discoframe as df
from discoframe_plugins.classifiers.calibration import inner_split
from discoframe_plugins.classifiers.linear.columns import Columns, Parts, chunks, split
from discoframe_plugins.classifiers.linear.rows import Rows
from discoframe_plugins.classifiers.linear.templates import MOST_VIEWS, Templates
from discoframe_plugins.classifiers.linear.weights import Weights
from discoframe_plugins.classifiers.vectors import holds_vectors

_COSTS = {"logistic": (0.2, 0.6, 2.0, 6.0), "hinge": (0.01, 0.03, 0.1, 0.3)}
"""What `auto` tries. With too few pairs to choose on, it takes the last but one."""
_FEWEST_HELD_OUT = 20
_FEW_PAIRS = 1000
_PAIRS_KEPT = 20_000
"""The views of more are read again for each pass over them."""


@frozen(kw_only=True)
class Linear(df.Classifier):
    """Each feature of a pair adds a weight to every label's score, and the scores' softmax gives the probabilities.

    A relation shows most where the spans start and end, so those symbols are features apart from the n-grams.
    """

    accepts: ClassVar = (df.Symbols, df.Dense)

    ngram: int = df.option(2, "The length of the longest n-gram.", minimum=0, maximum=3)
    edges: int = df.option(
        2, "How many symbols at each end of a span are features in their place.", minimum=0, maximum=3
    )
    paired: int = df.option(0, "Pair left and right symbols among this many of the commonest.", minimum=0)
    dense_weight: float = df.option(
        1.0, "How much an encoder of numbers counts beside one of symbols. Try 2 with vectors.", minimum=0, maximum=100
    )
    emphasis: float = df.option(
        0.0, "Favour features that tell the label on their own, by this power. Try 0.25.", minimum=0, maximum=1
    )
    min_count: int | Literal["auto"] = df.option(
        "auto", "Leave out features that occur fewer times. `auto` is 2, or 1 with under 1,000 pairs.", minimum=1
    )
    max_features: int = df.option(1_000_000, "Keep no more than this many of the commonest features.", minimum=1)
    loss: Literal["logistic", "hinge"] = df.option(
        "logistic", "`hinge`, a support vector machine's, is right a little more often, with poorer probabilities."
    )
    cost: float | Literal["auto"] = df.option(
        "auto",
        "How closely to fit the training pairs: scikit-learn's C. `auto` chooses on a part of them.",
        minimum=1e-6,
        maximum=1e6,
    )
    calibrate: bool = df.option(True, "With a fixed cost too, calibrate the probabilities on a part of the pairs.")

    def fit(self, data: df.Training[Sequence[df.View]]) -> Weights:
        # Only training needs the compiler, which is slow to import.
        from discoframe_plugins.classifiers.linear.fitting import Problem

        labels = np.concatenate([batch.labels[batch.weights > 0] for batch in data.batches])
        weights = np.concatenate([batch.weights[batch.weights > 0] for batch in data.batches])
        if not len(labels):
            raise df.DiscoFrameError("every training pair has the weight 0. Give some a positive weight.")

        def read() -> Iterator[Sequence[df.View]]:
            for batch in data.batches:
                yield from chunks(list(batch.inputs), np.flatnonzero(batch.weights))

        parts: Parts = read if len(labels) > _PAIRS_KEPT else list(read()).__iter__
        min_count = (1 if len(labels) < _FEW_PAIRS else 2) if self.min_count == "auto" else self.min_count
        first, sizes = next(parts()), ([len(view.ids) for view in split(each)[0]] for each in parts())
        empty = [view for view, own in enumerate(zip(*sizes, strict=True)) if not any(own)]
        columns = Columns.fit(parts, self._templates(len(split(first)[0]), empty), min_count, self.max_features)
        columns = evolve(columns, scales=columns.scales * self.dense_weight)
        rows = Rows.stacked(map(columns.rows, parts()))
        problem = Problem(rows, labels, weights, len(data.labels), self.loss, data.seed, self.emphasis)

        masks = zip(inner_split(data.batches, data.seed), data.batches, strict=True)
        held = np.concatenate([mask[batch.weights > 0] for mask, batch in masks])
        costs = self._costs(split(first)[1])
        cost, scale = costs[-2] if self.cost == "auto" else self.cost, 1.0
        if (self.cost == "auto" or self.calibrate) and min(held.sum(), (~held).sum()) >= _FEWEST_HELD_OUT:
            cost, scale = problem.tune(costs if self.cost == "auto" else [cost], held)
        solution = problem.solve(cost, np.arange(len(labels)))
        solution *= scale
        return Weights.of(columns, solution, first)

    def restore(self, state: df.State) -> Weights:
        return Weights.restore(state, self._templates(len(state["vocabularies"]), state.get("empty", ())))

    def _costs(self, dense: Sequence[df.Dense]) -> list[float]:
        """Each pair has every column of a vector, so several views of vectors need a lower cost than one."""
        vectors = sum(map(holds_vectors, dense))
        return [cost / max(vectors, 1) for cost in _COSTS[self.loss]]

    def _templates(self, views: int, empty: Sequence[int]) -> Templates:
        if views > MOST_VIEWS:
            raise df.DiscoFrameError(f"linear takes at most {MOST_VIEWS} encoders of symbols, not {views}. Drop some.")
        return Templates.of(views, self.ngram, self.edges, self.paired, empty)
