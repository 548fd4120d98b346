"""Each stage keeps its result in the work folder, so a build that was stopped goes on where it was."""

import pickle
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

T = TypeVar("T")


def kept(path: Path, compute: Callable[[], T]) -> T:
    if not path.exists():
        print(f"{time.strftime('%X')} making {path.name}", flush=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_suffix(".draft")
        draft.write_bytes(pickle.dumps(compute()))
        draft.replace(path)
    result: T = pickle.loads(path.read_bytes())
    return result


def show_progress(done: int, total: int, unit: str) -> None:
    if done % max(total // 25, 1) == 0:
        print(f"{time.strftime('%X')} {done:,} of {total:,} {unit}", flush=True)
