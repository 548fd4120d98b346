"""Checkpoints in the cache. A training has one file, named by everything that decides its result."""

import json
import uuid
import warnings
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from xxhash import xxh3_128

import discoframe as df

KEPT = 8
"""The number of trainings, finished or not, whose checkpoints stay."""


def path_for(settings: object, arrays: Iterable[NDArray[Any]]) -> Path:
    digest = xxh3_128(json.dumps(settings, sort_keys=True).encode())
    for array in arrays:
        digest.update(np.ascontiguousarray(array).data)
    return df.cache_folder() / "fine-tuning" / f"{digest.hexdigest()}.safetensors"


def read(path: Path) -> tuple[dict[str, Any], dict[str, torch.Tensor]] | None:
    """The values and the tensors that `write` was given, or None if the file is absent or cut short."""
    try:
        with safe_open(path, "pt") as file:
            names = file.keys()
            found = json.loads(file.metadata()["values"]), {name: file.get_tensor(name).clone() for name in names}
    except (OSError, SafetensorError):
        return None
    with suppress(OSError):
        path.touch()
    return found


def write(path: Path, values: Mapping[str, Any], tensors: Mapping[str, torch.Tensor]) -> None:
    """A failure is only a warning: a full disk must not cost the training that the checkpoint was to protect."""
    draft = path.with_name(f"{uuid.uuid4().hex}.draft")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        save_file(
            {name: each.cpu().contiguous() for name, each in tensors.items()}, draft, {"values": json.dumps(values)}
        )
        draft.replace(path)
    except (OSError, SafetensorError) as error:
        warnings.warn(
            f"cannot write a checkpoint in {path.parent}, so this training cannot resume: {error}", stacklevel=1
        )
    finally:
        with suppress(OSError):
            draft.unlink()
    # Another process may be clearing the same files.
    with suppress(OSError):
        for old in sorted(path.parent.iterdir(), key=lambda file: file.stat().st_mtime_ns)[:-KEPT]:
            old.unlink()
