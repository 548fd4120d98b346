"""Worker processes on this machine."""

import os
from concurrent.futures import Executor

from attrs import frozen
from loky import ProcessPoolExecutor, cpu_count

_THREAD_LIMITS = ("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS")


@frozen(kw_only=True)
class LocalExecutor:
    """Workers are fresh processes that share the cores. The calling script needs no `__main__` guard."""

    def start(self, jobs: int) -> Executor:
        threads = str(max(1, cpu_count() // jobs))
        limits = {name: os.environ.get(name, threads) for name in _THREAD_LIMITS}
        executor: Executor = ProcessPoolExecutor(jobs, env=limits)
        return executor
