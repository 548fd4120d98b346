"""Writing that leaves earlier output whole until the new output is complete."""

import errno
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from discoframe.errors import DiscoFrameError
from discoframe.files.drafts import draft_path, remove, remove_abandoned


def check_file(path: Path) -> None:
    """Refuse, before any work, a path that no file can be written to."""
    if path.is_dir():
        raise DiscoFrameError(f"{path} is a folder. Name a file to write.")
    if not path.exists() or path.is_file():
        _check_parent(path)


def check_folder(path: Path, marker: str, kind: str) -> None:
    """Refuse to replace anything but an empty folder, or an earlier one of ours, which holds `marker`."""
    if path.exists() and not (path.is_dir() and ((path / marker).is_file() or not any(path.iterdir()))):
        raise DiscoFrameError(f"{path} exists and is not {kind}, so it was left alone. Choose another folder.")
    _check_parent(path / marker if os.path.ismount(path) else path)


@contextmanager
def replacing_file(path: Path) -> Iterator[BinaryIO]:
    from xopen import xopen

    check_file(path)
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()
    draft = _beside(path)
    try:
        with _with_room(path), xopen(draft, "wb", threads=0) as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_folder(path: Path, stale: Collection[str] = ()) -> Iterator[Path]:
    """Yield an empty folder that then takes the place of `path`.

    Entries of the old folder that the new one has no namesake for, such as the user's notes, are kept
    unless they are `stale`.
    """
    path = path.resolve()
    # A mounted folder cannot be renamed, and the working folder must not be, so their entries are swapped one by one.
    fixed = os.path.ismount(path) or Path.cwd().is_relative_to(path)
    draft = _beside(path / "draft" if fixed else path)
    old = draft.with_name(f".replaced.{path.name}")
    # It is there only if a process was killed in the middle of the swap.
    _take_over(old, path, ())
    draft.mkdir()
    try:
        with _with_room(path):
            yield draft
        if fixed:
            old.mkdir()
            for name in sorted({*stale, *(entry.name for entry in draft.iterdir())}):
                _swap(draft / name, path / name, old / name)
        else:
            _swap(draft, path, old)
        _take_over(old, path, stale)
    finally:
        remove(draft)


@contextmanager
def _with_room(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise DiscoFrameError(f"cannot write {path}: {error.strerror}. Make room, or write elsewhere.") from error


def _take_over(old: Path, path: Path, stale: Collection[str]) -> None:
    if old.exists():
        path.mkdir(exist_ok=True)
        for entry in old.iterdir():
            if entry.name not in stale and not os.path.lexists(path / entry.name):
                entry.rename(path / entry.name)
        remove(old)


def _swap(new: Path, path: Path, old: Path) -> None:
    if os.path.lexists(path):
        path.rename(old)
    try:
        if new.exists():
            new.rename(path)
    except BaseException:
        if os.path.lexists(old):
            old.rename(path)
        raise


def _beside(path: Path) -> Path:
    remove_abandoned(path.parent)
    return draft_path(path.parent, path.name)


def _check_parent(path: Path) -> None:
    parent = next(folder for folder in path.absolute().parents if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise DiscoFrameError(f"cannot write {path}: {parent} is not a folder that you may write in.")
