"""The filter for pairs that mean something else once their cue is gone (Liu, Wan and Strube 2024)."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import mean
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from attrs import evolve, frozen

import discoframe as df
from discoframe_plugins.classifiers.transformer.classifier import Transformer
from discoframe_plugins.encoders.text import TextEncoder
from discoframe_plugins.huggingface import hub

if TYPE_CHECKING:
    from discoframe_plugins.classifiers.transformer.fitted import FineTuned

_ROUNDING = 1e-6


@frozen(kw_only=True)
class LabelShiftFilter(df.Filter):
    """Fine-tune an encoder on the training pairs, and encode each with its cue and without. Drop those whose two
    encodings have a cosine under the mean for their label: they leaned on the cue.

    The cue must have been cut out already, by a miner or by `strip-cue`. Pairs that have none pass.
    """

    model: str = df.option(hub.FINE_TUNED, hub.MODEL_HELP)
    epochs: int = df.option(2, "The most passes of fine-tuning.", minimum=1)
    rate: float | None = df.option(None, "The peak learning rate. By default, as for `transformer`.", minimum=0)
    gpu: bool = df.option(True, "Use a GPU where there is one.")

    @property
    def version(self) -> str:
        return hub.version(self.model)

    def check(self) -> None:
        hub.find(self.model)

    def fit(self, data: df.Training[df.PairBatch]) -> "Thresholds":
        cued = [(_Cued.of(pair), pair.label) for batch in data.batches for pair in batch.inputs if pair.cue]
        if not cued:
            raise df.DiscoFrameError(
                'the filter "label-shift" needs pairs with a cue. Mine them, or put the filter "strip-cue" first.'
            )
        texts = [batch.of([TextEncoder().encode(batch.inputs)]) for batch in data.batches]
        training = df.Training(batches=texts, labels=data.labels, seed=data.seed, progress=data.progress)
        classifier = Transformer(model=self.model, epochs=self.epochs, rate=self.rate, gpu=self.gpu, precision="auto")
        fitted = Thresholds(classifier.fit(training), {}, {})
        cosines, by_label = fitted.measured(each for each, _ in cued), defaultdict(list)
        for each, label in cued:
            by_label[label].append(cosines[each])
        return evolve(fitted, means={label: mean(own) for label, own in by_label.items()}, known=cosines)


class _Cued(NamedTuple):
    left: str
    right: str
    cue: str
    opens_left: bool
    """As in "Because it froze, we left". A cue that stood anywhere else is put before the right span."""

    @classmethod
    def of(cls, pair: df.Pair) -> "_Cued":
        opens_left = bool(pair.cue_ranges and pair.left.ranges) and pair.cue_ranges[0][1] <= pair.left.ranges[0][0]
        return cls(pair.left.text, pair.right.text, pair.cue or "", opens_left)

    def texts(self, with_cue: bool) -> list[str]:
        """The spans keep their capitals after the cue, so that the cue is all that differs."""
        written = TextEncoder().written
        sides = [written(self.left), written(self.right)]
        if with_cue:
            side = 0 if self.opens_left else 1
            sides[side] = f"{written(self.cue)} {sides[side]}"
        return sides


@frozen(eq=False)
class Thresholds:
    network: "FineTuned"
    means: Mapping[str | None, float]
    known: Mapping[_Cued, float]
    """The cosines of the training pairs, which are the pairs that the filter is then applied to."""

    def applies(self, pair: df.Pair) -> bool:
        return bool(pair.cue) and pair.label in self.means

    def apply(self, pairs: Sequence[df.Pair]) -> Iterator[df.Pair | df.Drop]:
        cosines = self.measured(_Cued.of(pair) for pair in pairs if self.applies(pair))
        for pair in pairs:
            shifts = self.applies(pair) and cosines[_Cued.of(pair)] < self.means[pair.label] - _ROUNDING
            yield df.Drop("its meaning shifts without the cue") if shifts else pair

    def measured(self, pairs: Iterable[_Cued]) -> dict[_Cued, float]:
        """The cosine of each pair's two encodings."""
        distinct = dict.fromkeys(pairs)
        cosines = {each: self.known[each] for each in distinct if each in self.known}
        if new := [each for each in distinct if each not in cosines]:
            sides = (df.Texts(*zip(*[each.texts(with_cue) for each in new], strict=True)) for with_cue in (True, False))
            marked, bare = map(self.network.vectors, sides)
            norms = np.linalg.norm(marked, axis=1) * np.linalg.norm(bare, axis=1)
            cosines |= zip(new, (np.einsum("ij,ij->i", marked, bare) / norms).tolist(), strict=True)
        return cosines
