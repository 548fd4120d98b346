"""Running tasks in order on an executor, or in this process when that is quicker."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future
from itertools import chain, islice
from typing import Any, TypeVar

from discoframe.data.errors import DiscoFrameError
from discoframe.plugin.events import Progress

Task = TypeVar("Task")
Result = TypeVar("Result")


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """Starts its executor on first need. With no executor, and inside a worker, tasks run in place."""

    def __init__(
        self,
        jobs: int = 1,
        start: Callable[[int], Executor] | None = None,
        report: Callable[[Progress], None] | None = None,
    ) -> None:
        self.jobs = jobs
        self._start = start
        self._report = report
        self._executor: Executor | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return Workers, ()

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
        """Results in task order. Tasks are drawn only a little ahead, so they may be a stream."""
        remaining = iter(tasks)
        first = list(islice(remaining, 2))
        if self._start is None or len(first) < 2:
            yield from map(function, chain(first, remaining))
            return
        self._executor = self._executor or self._start(self.jobs)
        pending: deque[Future[Result]] = deque()
        try:
            for task in chain(first, remaining):
                pending.append(self._executor.submit(function, task))
                if len(pending) > 2 * self.jobs:
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except BrokenExecutor as error:
            cause = str(error.__cause__ or "").strip("'\"\n ").rpartition("\n")[2] or "perhaps for lack of memory"
            raise DiscoFrameError(f"a worker process died ({cause}). Run again with fewer jobs.") from error
        finally:
            for future in pending:
                future.cancel()

    def progress(self, task: str, done: int, total: int | None, unit: str) -> None:
        if self._report:
            self._report(Progress(task, done, total, unit))

    def close(self) -> None:
        """Stop the executor. Later tasks run in place."""
        if self._executor:
            self._executor.shutdown()
        self._executor = self._start = self._report = None
