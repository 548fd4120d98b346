"""Vectors from a pretrained encoder that is left as it is."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Literal

import msgspec
import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from xxhash import xxh3_128_digest, xxh3_128_hexdigest

import discoframe as df
from discoframe_plugins.encoders.text import TextEncoder
from discoframe_plugins.huggingface import hub

if TYPE_CHECKING:
    from discoframe_plugins.huggingface.backbone import Backbone

_VERSION = 1
_STORED_AT_ONCE = 4096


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
        restored = Embeddings(self, state["fingerprint"])
        restored.folder()
        return restored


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

    def folder(self) -> Path:
        if hub.fingerprint(folder := hub.find(self.options.model)) != self.fingerprint:
            raise df.DiscoFrameError(
                f"the encoder in {folder} is not the one that this model was trained with. "
                "Put that one back, or train again."
            )
        return folder

    def _vectors(self, items: Sequence[tuple[str, ...]]) -> NDArray[np.float32]:
        if not items:
            return np.zeros((0, _backbone(self, self.folder()).width), np.float32)
        keys = {item: xxh3_128_digest(msgspec.msgpack.encode(item)) for item in items}
        cache = self._cache()
        found = cache.lookup(keys.values())
        absent = [item for item, key in keys.items() if key not in found]
        for start in range(0, len(absent), _STORED_AT_ONCE):
            part = absent[start : start + _STORED_AT_ONCE]
            new = {keys[item]: row.tobytes() for item, row in zip(part, self._computed(part), strict=True)}
            cache.store(new)
            found |= new
        return np.frombuffer(bytearray().join([found[keys[item]] for item in items]), np.float32).reshape(
            len(items), -1
        )

    def _computed(self, items: Sequence[tuple[str, ...]]) -> NDArray[np.float32]:
        options, backbone = self.options, _backbone(self, self.folder())
        sequences = backbone.tokenise(list(zip(*items, strict=True)), options.length)
        vectors = backbone.vectors(sequences, options.precision == "bfloat16", options.pooling)
        return np.asarray(vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-12), np.float32)

    def _cache(self) -> df.Cache:
        settings = [_VERSION, self.fingerprint, self.options.pooling, self.options.length, self.options.precision]
        name = xxh3_128_hexdigest(msgspec.json.encode(settings))
        return df.Cache(f"embeddings/{name}", "the cache of embeddings")


@lru_cache(maxsize=2)
def _backbone(embeddings: Embeddings, folder: Path) -> "Backbone":
    """PyTorch is imported only once a vector is missing from the cache."""
    from discoframe_plugins.huggingface.backbone import Backbone
    from discoframe_plugins.huggingface.hardware import best_device

    return Backbone.load(folder, best_device(embeddings.options.gpu))
