"""Files and folders that belong to one process, and the clearing of those that a killed process left."""

import os
import platform
import re
import shutil
import time
import uuid
from contextlib import suppress
from functools import cache
from pathlib import Path
from zlib import crc32

_NAME = re.compile(r"\.draft-(?P<machine>[0-9a-f]{8})-(?P<process>\d+)-[0-9a-f]{6}\.")
_MONTH = 30 * 24 * 3600


def draft_path(folder: Path, name: str) -> Path:
    """An unused path in `folder`, hidden, that ends in `name` and says which process it belongs to."""
    folder.mkdir(parents=True, exist_ok=True)
    return folder / f".draft-{_machine()}-{os.getpid()}-{uuid.uuid4().hex[:6]}.{name}"


def is_draft(path: Path) -> bool:
    return _NAME.match(path.name) is not None


def remove_abandoned(folder: Path, age: float = _MONTH) -> None:
    """Remove the drafts of processes that have ended. Another machine's are taken to be so after `age` seconds."""
    for path in folder.glob(".draft-*"):
        if owner := _NAME.match(path.name):
            from psutil import pid_exists

            with suppress(OSError):
                here = owner["machine"] == _machine()
                if not pid_exists(int(owner["process"])) if here else time.time() - path.stat().st_mtime >= age:
                    remove(path)


def remove(path: Path) -> None:
    """Remove a file or a folder, if it is still there."""
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


@cache
def _machine() -> str:
    """Containers may share a host name, and yet number their processes apart."""
    namespace = Path("/proc/self/ns/pid").resolve().name
    return f"{crc32(f'{platform.node()} {namespace}'.encode()):08x}"
