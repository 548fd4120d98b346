"""Worker processes on this machine."""

import atexit
import gc
import os
import signal
import time
from concurrent.futures import Executor
from threading import Thread

from attrs import frozen
from loky import ProcessPoolExecutor, cpu_count

import discoframe as df

_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_KEPT_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**26)}
"""Without these, glibc gives each task's buffers back to the system, and has fresh pages cleared for the next."""


@frozen(kw_only=True)
class LocalExecutor(df.Executor):
    """Workers are fresh processes that share the cores. The calling script needs no `__main__` guard."""

    def start(self, jobs: int) -> Executor:
        threads = str(max(1, cpu_count() // jobs))
        settings = {name: os.environ.get(name, threads) for name in _THREAD_LIMITS}
        # loky would take a worker that loads a model for one that leaks, and replace it.
        settings["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e15"
        settings |= {name: os.environ.get(name, size) for name, size in _KEPT_MEMORY.items()}
        executor: Executor = _Pool(jobs, env=settings, initializer=_prepare, initargs=[os.getpid()])
        return executor


class _Pool(ProcessPoolExecutor):  # type: ignore[misc]
    def shutdown(self, wait: bool = True, kill_workers: bool = False) -> None:
        """Tasks that nobody waits for are stopped, and do not hold up the end of the program."""
        super().shutdown(kill_workers=kill_workers or not wait)


def _prepare(parent: int) -> None:
    """Spare a worker the collector's passes over all that it imports, and the last one, which the job waits for."""
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    _follow(parent)


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        Thread(target=watch, daemon=True).start()
