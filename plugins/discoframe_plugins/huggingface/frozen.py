"""Pretrained encoders that are left as they are: one copy in memory, and their vectors in the cache."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Literal

import msgspec
import numpy as np
from numpy.typing import DTypeLike, NDArray
from xxhash import xxh3_128_digest, xxh3_128_hexdigest

import discoframe as df
from discoframe_plugins.huggingface import hub

if TYPE_CHECKING:
    from discoframe_plugins.huggingface.backbone import Backbone

Precision = Literal["fastest", "float32", "bfloat16"]
PRECISION_HELP = "`fastest` is bfloat16 where the hardware has it. Results then vary a little with their batch."

_STORED_AT_ONCE = 2048
_LOADING = Lock()


def same_folder(model: str, fingerprint: str) -> Path:
    """Where the model is, if it is still the one with that fingerprint."""
    if hub.fingerprint(folder := hub.find(model)) != fingerprint:
        raise df.DiscoFrameError(
            f"the encoder in {folder} is not the one that this model was trained with. "
            "Put that one back, or train again."
        )
    return folder


def shared(model: str, precision: Precision, gpu: bool, *, with_head: bool = False) -> tuple["Backbone", bool]:
    """The encoder, and whether it computes in bfloat16. Only this imports PyTorch."""
    with _LOADING:
        return _loaded(hub.find(model), hub.version(model), precision, gpu, with_head)


@lru_cache(maxsize=2)
def _loaded(folder: Path, version: str, precision: Precision, gpu: bool, with_head: bool) -> tuple["Backbone", bool]:
    from discoframe_plugins.huggingface.backbone import Backbone
    from discoframe_plugins.huggingface.hardware import best_device, has_bfloat16, round_fixed_weights

    backbone = Backbone.load(folder, best_device(gpu), with_head=with_head)
    bfloat16 = has_bfloat16(backbone.device) if precision == "fastest" else precision == "bfloat16"
    if bfloat16:
        round_fixed_weights((backbone.language_model or backbone.network).requires_grad_(False))
    return backbone, bfloat16


def cached_rows(
    settings: object,
    items: Sequence[tuple[str, ...]],
    dtype: DTypeLike,
    compute: Callable[[Sequence[tuple[str, ...]]], NDArray[np.floating]],
) -> NDArray[np.floating]:
    """A row for each item. `compute` is given only those that the cache lacks under these settings."""
    if not items:
        return compute(items)
    cache = df.Cache(f"embeddings/{xxh3_128_hexdigest(msgspec.json.encode(settings))}", "the cache of embeddings")
    keys = {item: xxh3_128_digest(msgspec.msgpack.encode(item)) for item in items}
    found = cache.lookup(keys.values())
    absent = sorted((item for item, key in keys.items() if key not in found), key=lambda item: sum(map(len, item)))
    for start in range(0, len(absent), _STORED_AT_ONCE):
        part = absent[start : start + _STORED_AT_ONCE]
        new = {keys[item]: row.tobytes() for item, row in zip(part, compute(part).astype(dtype), strict=True)}
        cache.store(new)
        found |= new
    return np.frombuffer(bytearray().join([found[keys[item]] for item in items]), dtype).reshape(len(items), -1)
