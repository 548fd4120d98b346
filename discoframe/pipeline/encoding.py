"""Fitting and running encoders, and giving every batch of symbols the training vocabulary."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from attrs import Factory, evolve, field, frozen

from discoframe.data.batch import PairBatch
from discoframe.data.errors import PluginError
from discoframe.data.views import UNKNOWN, Symbols, View
from discoframe.pipeline.filtering import where
from discoframe.plugin.component import Component
from discoframe.plugin.training import Examples, Training


def view_of(encoder: Component[Any]) -> type:
    view: type = getattr(encoder.instance, "view", Symbols)
    return view


@frozen(eq=False)
class Encoding:
    """A fitted encoder. `vocabulary` is empty unless its view is `Symbols`."""

    encoder: Component[Any]
    fitted: Any
    vocabulary: Sequence[str] = ()
    _index: dict[str, int] = field(
        init=False, default=Factory(lambda self: {s: i for i, s in enumerate(self.vocabulary)}, takes_self=True)
    )

    @classmethod
    def fit(cls, encoder: Component[Any], data: Training[PairBatch]) -> tuple[Self, list[View]]:
        """The fitted encoder, and its view of each training batch."""
        fitted = encoder.instance
        if hasattr(fitted, "fit"):
            with encoder.blamed():
                fitted = fitted.fit(
                    evolve(data, batches=_blinded(encoder, data.batches), dev=_blinded(encoder, data.dev))
                )
        encoding = cls(encoder, fitted)
        views = [encoding.raw(batch.inputs) for batch in data.batches]
        if view_of(encoder) is Symbols:
            counts: Counter[str] = Counter()
            for view in views:
                assert isinstance(view, Symbols)
                counts.update(view.counts())
            del counts[UNKNOWN]
            encoding = cls(encoder, fitted, [UNKNOWN, *sorted(sorted(counts), key=counts.__getitem__, reverse=True)])
        return encoding, [encoding._aligned(view) for view in views]

    def encode(self, pairs: PairBatch) -> View:
        return self._aligned(self.raw(pairs))

    def raw(self, pairs: PairBatch) -> View:
        """The view as the encoder gives it."""
        try:
            with self.encoder.blamed():
                view: View = self.fitted.encode(_blind(self.encoder, pairs))
        except PluginError as error:
            if not str(error).startswith(str(self.encoder)):
                raise  # an annotator's failure, which names its own sentence
            if len(pairs) == 1:
                error.args = (f"{error},{where(pairs.column('doc')[0], pairs.column('left')[0])}",)
            for half in np.array_split(np.arange(len(pairs)), 2) if len(pairs) > 1 else ():
                self.raw(pairs.take(half))
            raise
        if not isinstance(view, view_of(self.encoder)) or len(view) != len(pairs):
            raise self.encoder.failure(f"must give {view_of(self.encoder).__name__} with an item for each pair.")
        return view

    def _aligned(self, view: View) -> View:
        return view.aligned(self.vocabulary, self._index) if isinstance(view, Symbols) else view


def _blind(encoder: Component[Any], pairs: PairBatch) -> PairBatch:
    return pairs.blind(show_cue=getattr(encoder.instance, "sees_cue", False))


def _blinded(encoder: Component[Any], batches: Sequence[Examples[PairBatch]]) -> list[Examples[PairBatch]]:
    return [batch.of(_blind(encoder, batch.inputs)) for batch in batches]
