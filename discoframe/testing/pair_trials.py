"""Trials of the components that take pairs, and may learn from them."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from attrs import evolve

from discoframe.data.batch import PairBatch
from discoframe.data.hashing import hashed
from discoframe.data.pair import Drop, Pair
from discoframe.data.record import Record
from discoframe.data.sentence import Sentence
from discoframe.data.views import UNKNOWN, Dense, Symbols, Texts, View
from discoframe.plugin.contract import adapted
from discoframe.plugin.training import Examples, Training
from discoframe.testing import ranges
from discoframe.testing.sample import Sample
from discoframe.testing.trials import Trial
from discoframe.testing.values import require

LABELS = ("cause", "contrast", "no-relation")


class PairTrial(Trial):
    def items(self, sample: Sample) -> list[Any]:
        return sample.records()

    def batch(self, inputs: Sequence[Record]) -> Examples[Any]:
        return Examples(
            inputs=self.shown(PairBatch.of(inputs)),
            labels=np.array([LABELS.index(record.label) for record in inputs], np.int64),
            weights=np.ones(len(inputs)),
            groups=np.array([hashed(record.doc or "") for record in inputs], np.uint64),
            cues=[record.cue for record in inputs],
        )

    def shown(self, pairs: PairBatch) -> Any:
        """What the component sees of these pairs."""
        return pairs

    def fit(self, batches: Sequence[Examples[Any]]) -> Any:
        api = self.component.api
        return api.fit(Training(batches=batches, labels=LABELS)) if self.component.learns else api


class FilterTrial(PairTrial):
    def apply(self, fitted: Any, batch: Examples[PairBatch]) -> list[Any]:
        pairs = list(batch.inputs)
        asked = [adapted("filter", fitted).applies(_bare(record)) for record in batch.inputs.records()]
        given = [pair for pair, wanted in zip(pairs, asked, strict=True) if wanted]
        results = list(fitted.apply(list(given))) if given else []
        require(
            len(results) == len(given) and all(isinstance(result, Pair | Drop) for result in results),
            "it must give one Pair or Drop for each pair, in order.",
        )
        remaining = iter(results)
        return [next(remaining) if wanted else pair for pair, wanted in zip(pairs, asked, strict=True)]

    def in_bounds(self, given: Record, result: Pair | Drop) -> None:
        if isinstance(result, Pair):
            ranges.narrowed(given.to_pair(*given.placed()), result)


class EncoderTrial(PairTrial):
    def shown(self, pairs: PairBatch) -> PairBatch:
        return pairs.blind(show_cue=self.component.api.sees_cue)

    def apply(self, fitted: Any, batch: Examples[PairBatch]) -> list[Any]:
        view: Any = fitted.encode(batch.inputs)
        wanted = self.component.api.view
        require(isinstance(view, wanted), f"it gave {type(view).__name__}, and its `view` is {wanted.__name__}.")
        require(len(view) == len(batch.inputs), f"it gave {len(view)} items for {len(batch.inputs)} pairs.")
        if isinstance(view, Dense):
            require(view.values.ndim == 2 and np.isfinite(view.values).all(), "it must give rows of finite numbers.")
        if isinstance(view, Symbols):
            require(all(isinstance(symbol, str) for symbol in view.vocabulary), "every symbol must be a string.")
        return [view.item(i) for i in range(len(view))]


class ClassifierTrial(PairTrial):
    """The classifier gets a view of each class that it accepts."""

    @cached_property
    def vocabulary(self) -> list[str]:
        """That of the ordinary pairs, so the others bring unknown symbols."""
        counts = Counter(word for each in self.inputs("ordinary") for word in f"{each.left} {each.right}".split())
        return [UNKNOWN, *sorted(sorted(counts), key=counts.__getitem__, reverse=True)]

    def shown(self, pairs: PairBatch) -> tuple[View, ...]:
        texts = Texts(list(pairs.column("left")), list(pairs.column("right")))
        words = Symbols.from_pairs(zip(map(str.split, texts.left), map(str.split, texts.right), strict=True))
        views = (
            words.aligned(list(self.vocabulary), {symbol: i for i, symbol in enumerate(self.vocabulary)}),
            Dense(words.lengths.astype(np.float32), ("left words", "right words")),
            texts,
        )
        return tuple([view for view in views if type(view) in (self.component.api.accepts or [type(view)])])

    def apply(self, fitted: Any, batch: Examples[Sequence[View]]) -> list[Any]:
        labels = LABELS if self.component.learns else fitted.labels
        scores, shape = np.asarray(fitted.predict(batch.inputs), np.float64), (len(batch.labels), len(labels))
        require(scores.shape == shape, f"it gave the shape {scores.shape} for {shape[0]} pairs and {shape[1]} labels.")
        require(np.isfinite(scores).all(), "it gave a score that is not a finite number.")
        return list(scores)


def blinded(batch: Examples[PairBatch]) -> Examples[PairBatch]:
    return evolve(batch, inputs=batch.inputs.blind())


def _bare(record: Record) -> Pair:
    """The pair before any of its sentences is annotated."""
    placed, context = record.placed()
    layers = [{"topic": each.layer("topic")} if each.has("topic") else None for each in context]
    return record.to_pair(
        placed, [Sentence(s.start, s.end, s.text, kept) for s, kept in zip(context, layers, strict=True)]
    )
