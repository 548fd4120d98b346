"""Fitting and running encoders, and giving every batch of symbols the training vocabulary."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Self, overload

import numpy as np
from attrs import Factory, evolve, field, frozen

from discoframe.data.batch import PairBatch
from discoframe.data.funnel import Stage
from discoframe.data.pairset import PairSet
from discoframe.data.views import UNKNOWN, Symbols, View
from discoframe.errors import PluginError
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import Encoder
from discoframe.plugin.training import Examples, FittedEncoder, Training
from discoframe.stages.filter import annotation_funnel, where


@frozen(eq=False)
class Encoding:
    """A fitted encoder. `vocabulary` is empty unless it has been fitted to give `Symbols`."""

    encoder: Component[Encoder]
    fitted: FittedEncoder | Encoder
    vocabulary: Sequence[str] = ()
    _index: dict[str, int] = field(
        init=False, default=Factory(lambda self: {s: i for i, s in enumerate(self.vocabulary)}, takes_self=True)
    )

    @classmethod
    def fit(cls, encoder: Component[Encoder], data: Training[PairBatch]) -> tuple[Self, list[Callable[[], View]]]:
        """The fitted encoder, and for each training batch a function that gives its view."""
        fitted: FittedEncoder | Encoder = encoder.api
        if encoder.learns:
            with encoder.blamed():
                fitted = encoder.api.fit(
                    evolve(data, batches=_blinded(encoder, data.batches), dev=_blinded(encoder, data.dev))
                )
        encoding = cls(encoder, fitted)
        held, counts = [], Counter[str]()
        for batch in data.batches:
            held.append(batch.inputs.hold(view := encoding.raw(batch.inputs)))
            counts.update(view.counts() if isinstance(view, Symbols) else ())
        if encoder.api.view is not Symbols:
            return encoding, held
        del counts[UNKNOWN]
        encoding = cls(encoder, fitted, [UNKNOWN, *sorted(sorted(counts), key=counts.__getitem__, reverse=True)])
        return encoding, [batch.inputs.hold(encoding._aligned(held.pop(0)())) for batch in data.batches]

    def encode(self, pairs: PairBatch) -> View:
        return self._aligned(self.raw(pairs))

    def raw(self, pairs: PairBatch) -> View:
        """The view as the encoder gives it."""
        try:
            with self.encoder.blamed():
                view = self.fitted.encode(_blind(self.encoder, pairs))
        except PluginError as error:
            if not str(error).startswith(str(self.encoder)):
                raise  # an annotator's failure, which names its own sentence
            if len(pairs) == 1:
                error.args = (f"{error},{where(pairs.column('doc')[0], pairs.column('left')[0])}",)
            for half in np.array_split(np.arange(len(pairs)), 2) if len(pairs) > 1 else ():
                self.raw(pairs.take(half))
            raise
        if not isinstance(view, self.encoder.api.view) or len(view) != len(pairs):
            raise self.encoder.failure(f"must give {self.encoder.api.view.__name__} with an item for each pair.")
        return view

    def _aligned(self, view: View) -> View:
        return view.aligned(self.vocabulary, self._index) if isinstance(view, Symbols) and self.vocabulary else view


@frozen(eq=False)
class HeldViews(Sequence[View]):
    """A batch's view from each encoder. Those of a batch on disk are on disk too, until they are asked for."""

    _held: Sequence[Callable[[], View]]

    @classmethod
    def of(cls, encodings: Sequence[Encoding], pairs: PairBatch) -> Self:
        return cls([pairs.hold(encoding.encode(pairs)) for encoding in encodings])

    def __len__(self) -> int:
        return len(self._held)

    @overload
    def __getitem__(self, index: int) -> View: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: int | slice) -> View | Self:
        return type(self)(self._held[index]) if isinstance(index, slice) else self._held[index]()


def encoding_funnel(pairs: PairSet) -> tuple[Stage, ...]:
    """Count the pairs that annotators failed on while they were encoded, and refuse to go on if those are most."""
    failures = Counter(reason for batch in pairs.batches for reason in batch.failures().values())
    return annotation_funnel("the encoders", len(pairs), failures)


def _blind(encoder: Component[Encoder], pairs: PairBatch) -> PairBatch:
    return pairs.blind(show_cue=encoder.api.sees_cue)


def _blinded(encoder: Component[Encoder], batches: Sequence[Examples[PairBatch]]) -> list[Examples[PairBatch]]:
    return [batch.of(_blind(encoder, batch.inputs)) for batch in batches]
