"""Writing a file so that the earlier one stays whole until the new one is complete."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from discoframe.errors import DiscoFrameError
from discoframe.files.drafts import draft_path, remove_abandoned


def check_file(path: Path) -> None:
    """Refuse, before any work, a path that no file can be written to."""
    if path.is_dir():
        raise DiscoFrameError(f"{path} is a folder. Name a file to write.")
    if not path.exists() or path.is_file():
        check_writable(path, nearest_folder(path.absolute().parent), *filter(Path.exists, [path]))


def check_writable(destination: Path, *paths: Path) -> None:
    """Refuse the destination if any of these existing paths is write-protected."""
    for path in paths:
        # The mode counts too, since `access` lets an administrator write anywhere.
        if not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):
            raise DiscoFrameError(
                f"cannot write {destination}: {path} is write-protected. Make it writable, or write elsewhere."
            )


def nearest_folder(path: Path) -> Path:
    """The path itself, or else the nearest of its parents that exists. It must be a folder."""
    found = next(each for each in (path, *path.absolute().parents) if each.exists())
    if not found.is_dir():
        raise DiscoFrameError(f"cannot write below {found}, which is not a folder.")
    return found


@contextmanager
def replacing_file(path: Path) -> Iterator[BinaryIO]:
    from xopen import xopen

    check_file(path)
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            yield device
        return
    path = path.resolve()
    remove_abandoned(path.parent)
    draft = draft_path(path.parent, path.name)
    try:
        with reporting_a_full_disk(path), xopen(draft, "wb", threads=0) as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def reporting_a_full_disk(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise DiscoFrameError(f"cannot write {path}: {error.strerror}. Make room, or write elsewhere.") from error
