"""The vector of a masked language model at the place of the missing connective."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.encoders.text import TextEncoder
from discoframe_plugins.huggingface import hub
from discoframe_plugins.huggingface.frozen import PRECISION_HELP, Precision, cached_rows, same_folder, shared
from discoframe_plugins.huggingface.template import TEMPLATE, TEMPLATE_HELP, parts_of

_VERSION = 1
_PLACES = {"gap": slice(0, 1), "starts": slice(1, 3), "spans": slice(3, 5)}


@frozen(kw_only=True)
class ClozeEncoder(df.Encoder):
    """The model reads `left, <mask> right`. The pair's row is its vector at the mask, as the mean over the upper half
    of its layers.

    Vectors are cached by the contents of the model and of the text, once for all values of `at`. A saved model holds
    the encoder's name and fingerprint, and not its weights.
    """

    view: ClassVar[type] = df.Dense

    model: str = df.option(hub.FINE_TUNED, hub.MODEL_HELP)
    at: Literal["gap", "starts", "spans"] = df.option(
        "gap", "`starts` takes the vectors of each span's first token instead, and `spans` the mean of each span."
    )
    template: str = df.option(TEMPLATE, TEMPLATE_HELP)
    context: int = df.option(0, "How many of the pair's neighbouring sentences to read on either side.", minimum=0)
    cue: bool = df.option(False, "Put a cue that was cut out back before its span, which leaves the gap beside it.")
    length: int = df.option(96, "The most tokens in a pair. The longer span loses its middle first.", minimum=16)
    precision: Precision = df.option("fastest", PRECISION_HELP)
    gpu: bool = df.option(True, "Use a GPU where there is one.")

    @property
    def version(self) -> str:
        return hub.version(self.model)

    @property
    def sees_cue(self) -> bool:
        return self.cue

    def check(self) -> None:
        parts_of(self.template)
        hub.find(self.model)

    def fit(self, data: df.Training[df.PairBatch]) -> "ClozeVectors":
        return ClozeVectors(self, hub.fingerprint(hub.find(self.model)))

    def restore(self, state: df.State) -> "ClozeVectors":
        same_folder(self.model, state["fingerprint"])
        return ClozeVectors(self, state["fingerprint"])


@frozen
class ClozeVectors:
    options: ClozeEncoder
    fingerprint: str

    def encode(self, pairs: df.PairBatch) -> df.Dense:
        options = self.options
        texts = TextEncoder(context=options.context, cue=options.cue).encode(pairs)
        items = list(zip(texts.left, texts.right, *filter(None, (texts.before, texts.after)), strict=True))
        settings = ["cloze", _VERSION, self.fingerprint, options.template, options.length, options.precision]
        rows = cached_rows(settings, items, np.float16, self._computed)
        width, places = rows.shape[1] // _PLACES["spans"].stop, _PLACES[options.at]
        return df.Dense(rows[:, width * places.start : width * places.stop])

    def export(self) -> df.State:
        return {"fingerprint": self.fingerprint}

    def _computed(self, items: Sequence[tuple[str, ...]]) -> NDArray[np.float32]:
        from discoframe_plugins.huggingface.filling import gap_vectors

        options = self.options
        same_folder(options.model, self.fingerprint)
        backbone, bfloat16 = shared(options.model, options.precision, options.gpu)
        texts = df.Texts(*zip(*items, strict=True)) if items else df.Texts((), ())
        return gap_vectors(backbone, bfloat16, backbone.gap_writer(options.template, options.length)(texts))
