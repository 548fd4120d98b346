"""Vectors from a pretrained encoder that is left as it is."""

from collections.abc import Sequence
from typing import ClassVar, Literal

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.encoders.text import TextEncoder
from discoframe_plugins.huggingface import hub
from discoframe_plugins.huggingface.frozen import cached_rows, same_folder, shared

_VERSION = 2


@frozen(kw_only=True)
class EmbeddingEncoder(df.Encoder):
    """With unit vectors u and v for the spans, a pair's row is u, v, u × v and |u − v|.

    Vectors are cached by the contents of the model and of the text. A saved model holds the encoder's name and
    fingerprint, and not its weights.
    """

    view: ClassVar[type] = df.Dense

    model: str = df.option("sentence-transformers/all-MiniLM-L6-v2", hub.MODEL_HELP)
    joint: bool = df.option(False, "Read both spans as one sequence, and give its vector alone.")
    pooling: Literal["mean", "first"] = df.option("mean", "Take the mean of the tokens' vectors, or the first one.")
    length: int = df.option(128, "The most tokens in a sequence.", minimum=8)
    verbatim: bool = df.option(False, "Take the spans as they are, and not as the `text` encoder writes them.")
    precision: Literal["float32", "bfloat16"] = df.option(
        "float32", "bfloat16 is quicker where the hardware has it, but its last digits depend on the batch."
    )
    gpu: bool = df.option(True, "Use a GPU where there is one.")

    @property
    def version(self) -> str:
        return hub.version(self.model)

    def check(self) -> None:
        hub.find(self.model)

    def fit(self, data: df.Training[df.PairBatch]) -> "Embeddings":
        return Embeddings(self, hub.fingerprint(hub.find(self.model)))

    def restore(self, state: df.State) -> "Embeddings":
        same_folder(self.model, state["fingerprint"])
        return Embeddings(self, state["fingerprint"])


@frozen
class Embeddings:
    options: EmbeddingEncoder
    fingerprint: str

    def encode(self, pairs: df.PairBatch) -> df.Dense:
        alike = not self.options.verbatim
        texts = TextEncoder(same_edges=alike, same_spacing=alike).encode(pairs)
        if self.options.joint:
            return df.Dense(self._vectors(list(zip(texts.left, texts.right, strict=True))))
        left, right = np.split(self._vectors([(text,) for text in (*texts.left, *texts.right)]), 2)
        return df.Dense(np.hstack([left, right, left * right, np.abs(left - right)]))

    def export(self) -> df.State:
        return {"fingerprint": self.fingerprint}

    def _vectors(self, items: Sequence[tuple[str, ...]]) -> NDArray[np.floating]:
        settings = [_VERSION, self.fingerprint, self.options.pooling, self.options.length, self.options.precision]
        return cached_rows(settings, items, np.float32, self._computed)

    def _computed(self, items: Sequence[tuple[str, ...]]) -> NDArray[np.float32]:
        options = self.options
        same_folder(options.model, self.fingerprint)
        backbone, bfloat16 = shared(options.model, options.precision, options.gpu)
        sequences = backbone.tokenise(list(zip(*items, strict=True)), options.length) if items else []
        vectors = backbone.vectors(sequences, bfloat16, options.pooling)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), np.float32)
