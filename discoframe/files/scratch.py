"""The cache folder, and the room in it for what a running job cannot hold in memory."""

import os
import pickle
import uuid
import weakref
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from platformdirs import user_cache_path

from discoframe.errors import DiscoFrameError
from discoframe.files.drafts import draft_path, remove, remove_abandoned

T = TypeVar("T")

SCRATCH = "scratch"


def cache_folder() -> Path:
    """Where DiscoFrame and its plugins keep what can be computed again. `DISCOFRAME_CACHE` moves it."""
    # A folder of its own, so that clearing it can never touch the user's files.
    chosen = os.environ.get("DISCOFRAME_CACHE")
    return Path(chosen).expanduser().absolute() / "discoframe-cache" if chosen else user_cache_path("discoframe")


class Scratch:
    """A private folder that lasts as long as this object. A copy in a worker uses it, and does not own it."""

    def __init__(self) -> None:
        with _writing():
            remove_abandoned(cache_folder() / SCRATCH)
            self.folder = draft_path(cache_folder() / SCRATCH, SCRATCH)
            self.folder.mkdir(0o700)
        weakref.finalize(self, remove, self.folder)

    def write(self, name: str, data: bytes) -> None:
        with self._creating(name) as file:
            file.write(data)

    def read(self, name: str) -> bytes:
        with self._open(name) as file:
            return file.read()

    def dump(self, name: str, value: object) -> None:
        """Arrays go straight to the file, and `load` straight back, so neither makes a second copy in memory."""
        with self._creating(name) as file:
            pickle.dump(value, file, 5)

    def load(self, name: str) -> Any:
        with self._open(name) as file:
            return pickle.load(file)

    @contextmanager
    def _creating(self, name: str) -> Iterator[BinaryIO]:
        draft = self.folder / uuid.uuid4().hex
        with _writing():
            with draft.open("wb") as file:
                yield file
            draft.replace(self.folder / name)

    def _open(self, name: str) -> BinaryIO:
        try:
            return (self.folder / name).open("rb")
        except FileNotFoundError:
            raise DiscoFrameError(
                f"{self.folder} is gone, and held pairs that are in use. If workers run on other machines, "
                "set DISCOFRAME_CACHE to a folder that all of them can reach."
            ) from None

    def kept(self, name: str, compute: Callable[[], T]) -> T:
        """The value, computed by whichever process first asks for it."""
        if (self.folder / name).exists():
            value: T = self.load(name)
        else:
            self.dump(name, value := compute())
        return value

    def hold(self, value: T) -> Callable[[], T]:
        """A function that gives the value back from disk, for as long as the function lasts."""
        return _Held(self, value)


class _Held:
    def __init__(self, scratch: Scratch, value: object) -> None:
        self._scratch, self._name = scratch, uuid.uuid4().hex
        scratch.dump(self._name, value)
        weakref.finalize(self, remove, scratch.folder / self._name)

    def __call__(self) -> Any:
        return self._scratch.load(self._name)

    def __reduce__(self) -> tuple[Any, ...]:
        return in_memory, (self(),)


def in_memory(value: T) -> Callable[[], T]:
    """A function that gives the value back, and can be pickled."""
    return partial(_same, value)


def _same(value: T) -> T:
    return value


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise DiscoFrameError(
            f"a large set of pairs needs room in {cache_folder()}, which cannot be written: {error.strerror}. "
            "Free some with `discoframe cache clear`, or set DISCOFRAME_CACHE elsewhere."
        ) from error
