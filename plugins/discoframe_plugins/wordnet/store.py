"""Keeping what is worked out from WordNet in the cache folder."""

import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.wordnet import database

Arrays: TypeAlias = Mapping[str, NDArray[Any]]

VERSION = "1"
"""Raise it with any change to what is stored. It names the files, and the annotators' cached senses."""


def check(name: str) -> None:
    """Raise unless these arrays are stored or can be built."""
    if not _path(name).exists():
        database.check()


def stored(name: str, build: Callable[[], Arrays]) -> Arrays:
    """The arrays that `build` gives, which is called only if their file is missing or damaged.

    Processes that race each write a draft of their own and rename it, so no reader sees half a file.
    """
    path = _path(name)
    with suppress(OSError, EOFError, ValueError, BadZipFile), path.open("rb") as file:
        return dict(np.load(file, allow_pickle=False))
    arrays = build()
    draft = path.with_name(f".{uuid.uuid4().hex}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        np.savez(draft, allow_pickle=False, **arrays)
        draft.replace(path)
    except OSError as error:
        raise df.DiscoFrameError(
            f"the WordNet index {path} cannot be written: {error.strerror}. Set DISCOFRAME_CACHE elsewhere."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()
    return arrays


def _path(name: str) -> Path:
    return df.cache_folder() / f"wordnet-{name}-{VERSION}.npz"
