"""A model's folder: `model.json`, `arrays.safetensors` and any files of its components, under one checksum."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, TypeAlias

import msgspec
import numpy as np
from msgspec import Meta, Struct, structs
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors import numpy as safetensors
from xxhash import xxh3_64

from discoframe.errors import DiscoFrameError
from discoframe.files.folders import OutputFolder

FORMAT = 2
"""Format 1 is the same, with no further files and no parser."""
DESCRIPTION = "model.json"
ARRAYS = "arrays.safetensors"
FILE_NAME = r"\w+\.[\w.-]+"
"""A further file is named after its component, as in `parser.graph.onnx`."""

Blobs: TypeAlias = Mapping[str, NDArray[Any] | bytes]

_OPENING = re.compile(rb'\{\s*"format":\s*\d+,\s*"discoframe":')


class _Header(Struct):
    format: int
    discoframe: str
    checksum: str
    files: list[Annotated[str, Meta(pattern=f"^{FILE_NAME}$")]] = []


def pack(body: Any, blobs: Blobs) -> dict[str, bytes]:
    """The contents of a model's files, by name. `body` holds JSON values."""
    files = {name: blob for name, blob in blobs.items() if isinstance(blob, bytes)}
    arrays = {name: np.asarray(blob, order="C") for name, blob in blobs.items() if name not in files}
    header = _Header(FORMAT, version("discoframe"), _checksum(body, blobs), sorted(files))
    description = msgspec.json.format(msgspec.json.encode(structs.asdict(header) | {"model": body}), indent=1)
    return {DESCRIPTION: description, ARRAYS: safetensors.save(arrays), **files}


def unpack(read: Callable[[str], bytes], model: Path) -> tuple[Any, Blobs]:
    """What `pack` was given. `read` gives a file's contents by its name, and `model` is named in messages."""
    name = DESCRIPTION
    try:
        description = msgspec.json.decode(read(name), type=dict[str, Any])
        if description["format"] not in range(1, FORMAT + 1):
            raise DiscoFrameError(
                f"{model} has model format {description['format']}, and this DiscoFrame reads formats up to {FORMAT}. "
                "Upgrade DiscoFrame."
            )
        header, body = msgspec.convert(description, _Header), description["model"]
        blobs: dict[str, Any] = safetensors.load(read(name := ARRAYS))
        for name in header.files:
            blobs[name] = read(name)
    except (OSError, ValueError, KeyError, TypeError, RuntimeError, SafetensorError, msgspec.MsgspecError) as error:
        raise damaged(model, f"{name} cannot be read ({error})") from error
    if _checksum(body, blobs) != header.checksum:
        raise damaged(model, "its files do not match their checksum")
    return body, blobs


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


def _checksum(body: Any, blobs: Blobs) -> str:
    digest = xxh3_64(msgspec.json.encode(body, order="sorted"))
    for name, blob in sorted(blobs.items()):
        array = np.frombuffer(blob, np.uint8) if isinstance(blob, bytes) else blob
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def _own_files(folder: Path) -> list[str]:
    """A model is known by the start of its description, so that a damaged one can be trained again."""
    names = []
    with suppress(OSError, msgspec.MsgspecError):
        if _OPENING.match(description := (folder / DESCRIPTION).read_bytes()):
            names += [DESCRIPTION, ARRAYS]
            names += msgspec.json.decode(description, type=_Header).files
    return names


FOLDER = OutputFolder("a model", _own_files)
