"""A model's folder: `model.json` and `arrays.safetensors`, under one checksum. Nothing in it is code."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors import numpy as safetensors
from xxhash import xxh3_64

from discoframe.errors import DiscoFrameError
from discoframe.files.folders import OutputFolder

FORMAT = 1
DESCRIPTION = "model.json"
ARRAYS = "arrays.safetensors"

_OPENING = re.compile(rb'\{\s*"format":\s*\d+,\s*"discoframe":')


def pack(body: Any, arrays: Mapping[str, NDArray[Any]]) -> dict[str, bytes]:
    """The contents of a model's files, by name. `body` holds JSON values."""
    header = {"format": FORMAT, "discoframe": version("discoframe"), "checksum": _checksum(body, arrays)}
    description = msgspec.json.format(msgspec.json.encode(header | {"model": body}), indent=1)
    return {DESCRIPTION: description, ARRAYS: safetensors.save(dict(arrays))}


def unpack(read: Callable[[str], bytes], model: Path) -> tuple[Any, dict[str, NDArray[Any]]]:
    """What `pack` was given. `read` gives a file's contents by its name, and `model` is named in messages."""
    name = DESCRIPTION
    try:
        description = msgspec.json.decode(read(name), type=dict[str, Any])
        if description["format"] != FORMAT:
            raise DiscoFrameError(
                f"{model} has model format {description['format']}, and this DiscoFrame reads format {FORMAT}. "
                "Upgrade DiscoFrame."
            )
        body, expected = description["model"], description["checksum"]
        arrays = safetensors.load(read(name := ARRAYS))
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError, msgspec.MsgspecError) as error:
        raise damaged(model, f"{name} cannot be read ({error})") from error
    if _checksum(body, arrays) != expected:
        raise damaged(model, f"{DESCRIPTION} and {ARRAYS} do not match their checksum")
    return body, arrays


def write(files: Mapping[str, bytes], path: Path) -> None:
    with FOLDER.writing(path) as draft:
        for name, data in files.items():
            (draft / name).write_bytes(data)


def reader(path: Path) -> Callable[[str], bytes]:
    """The `read` of a model on disk."""
    if not os.path.lexists(path):
        raise DiscoFrameError(f"there is no model at {path}.")
    if not (path / DESCRIPTION).is_file():
        nested = f" Did you mean {path / 'model'}?" if (path / "model" / DESCRIPTION).is_file() else ""
        raise DiscoFrameError(f"{path} is not a model: it has no {DESCRIPTION}.{nested}")
    return lambda name: (path / name).read_bytes()


def damaged(path: Path, what: str) -> DiscoFrameError:
    return DiscoFrameError(f"the model {path} is damaged: {what}. Copy it again, or train it again.")


def _checksum(body: Any, arrays: Mapping[str, NDArray[Any]]) -> str:
    digest = xxh3_64(msgspec.json.encode(body, order="sorted"))
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def _own_files(folder: Path) -> list[str]:
    """A model is known by the start of its description, so that a damaged one can be trained again."""
    with suppress(OSError), (folder / DESCRIPTION).open("rb") as file:
        if _OPENING.match(file.read(100)):
            return [DESCRIPTION, ARRAYS]
    return []


FOLDER = OutputFolder("a model", _own_files)
