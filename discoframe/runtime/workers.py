"""Running tasks in order on an executor, or in this process when that is quicker."""

import os
import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Executor, Future, wait
from itertools import chain, islice
from typing import Any, Generic, TypeVar

from attrs import define, frozen

from discoframe.errors import DiscoFrameError
from discoframe.plugin.events import Progress

Task = TypeVar("Task")
Result = TypeVar("Result")

_LOOK_AHEAD = 3
_WAITING_PER_JOB = 12
"""So many results may wait for an earlier task before the workers are left idle."""
_RESTARTS = 2

_loaded = threading.local()
"""The function that this worker last called. It is kept for the next task, with any model that it has loaded."""


def available_cores() -> int:
    """A daemon, such as a worker of a `multiprocessing.Pool`, may start no processes, and so has one."""
    from multiprocessing import current_process

    if current_process().daemon:
        return 1
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@frozen
class Done(Generic[Result]):
    """Stands in a stream of tasks for one whose result is known."""

    result: Result


@frozen
class _Sent:
    """A function as the workers get it."""

    id: bytes
    """It is new for each map, since the files that a function reads may have changed since the last."""
    pickled: bytes


class Workers:
    """Starts its executor on first need. With no executor, and inside a worker, tasks run in place.

    A lone task runs in place too, unless the executor was `chosen` by the user.
    """

    def __init__(
        self,
        jobs: int = 1,
        start: Callable[[int], Executor] | None = None,
        report: Callable[[Progress], None] | None = None,
        chosen: bool = False,
    ) -> None:
        self.jobs = jobs
        self.chosen = chosen
        self._start = start
        self._report = report
        self._executor: Executor | None = None
        self._restarts = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return Workers, ()

    def map(self, function: Callable[[Task], Result], tasks: Iterable[Task | Done[Result]]) -> Iterator[Result]:
        """Results in task order. Tasks are drawn only a little ahead, so they may be a stream."""
        remaining = iter(tasks)
        while first := list(islice(remaining, _LOOK_AHEAD if self._start else 1)):
            if self._start and sum(not isinstance(task, Done) for task in first) >= (1 if self.chosen else 2):
                yield from self._spread(function, chain(_drained(first), remaining))
            else:
                yield from (task.result if isinstance(task, Done) else function(task) for task in _drained(first))

    def progress(self, task: str, done: int, total: int | None, unit: str) -> None:
        if self._report:
            self._report(Progress(task, done, total, unit))

    def release(self) -> None:
        """Stop the workers to free their memory, unless the user chose the executor. A later task starts new ones."""
        if self._executor and not self.chosen:
            self._executor.shutdown()
            self._executor = None

    def close(self, *, abandon: bool = False) -> None:
        """Stop the executor; with `abandon`, without waiting for its tasks. Later tasks run in place."""
        if self._executor:
            self._executor.shutdown(wait=not abandon)
        self._executor = self._start = self._report = None

    def _spread(self, function: Callable[[Task], Result], tasks: Iterator[Task | Done[Result]]) -> Iterator[Result]:
        from discoframe.pickling import dumps

        sent, pending = _Sent(os.urandom(16), dumps(function)), deque[_Pending]()
        try:
            for task in tasks:
                pending.append(self._submit(sent, task))
                while pending:
                    running = [each.future for each in pending if not each.future.done()]
                    if pending[0].future.done():
                        yield self._collect(sent, pending)
                    elif len(running) > self.jobs + 1 or len(pending) > _WAITING_PER_JOB * self.jobs:
                        wait(running, return_when=FIRST_COMPLETED)
                    else:
                        break
            while pending:
                yield self._collect(sent, pending)
        finally:
            for each in pending:
                each.future.cancel()

    def _submit(self, function: _Sent, task: object) -> "_Pending":
        from discoframe.pickling import dumps

        future: Future[Any] = Future()
        if isinstance(task, Done):
            future.set_result(task.result)
            return _Pending(None, future, None)
        assert self._start
        self._executor = self._executor or self._start(self.jobs)
        self.jobs = max(1, getattr(self._executor, "capacity", self.jobs))
        try:
            future = self._executor.submit(_call, function, dumps(task))
        except BrokenExecutor as error:
            future.set_exception(error)
        return _Pending(task, future, self._executor)

    def _collect(self, function: _Sent, pending: "deque[_Pending]") -> Any:
        """The first pending result. If a worker has died, new ones are given the tasks that were lost."""
        while isinstance(error := pending[0].future.exception(), BrokenExecutor):
            if (broken := pending[0].executor) and broken is self._executor:
                self._restarts += 1
                if self._restarts > _RESTARTS:
                    cause = str(error.__cause__ or "").strip("'\"\n ").rpartition("\n")[2]
                    raise DiscoFrameError(
                        f"a worker process died {self._restarts} times ({cause or 'perhaps for lack of memory'}). "
                        "Run again with fewer jobs."
                    ) from error
                broken.shutdown(wait=False)
                self._executor = None
            for i, each in enumerate(list(pending)):
                if each.executor is broken and not (each.future.done() and _succeeded(each.future)):
                    pending[i] = self._submit(function, each.task)
        first = pending.popleft()
        return pickle.loads(first.future.result()) if first.executor else first.future.result()


@define
class _Pending:
    task: object
    future: Future[Any]
    executor: Executor | None


def _call(function: _Sent, task: bytes) -> bytes:
    """Tasks and results are pickled here, and not by the executor, so that every executor can carry the same."""
    from discoframe.pickling import dumps

    if getattr(_loaded, "id", None) != function.id:
        vars(_loaded).clear()
        _loaded.function, _loaded.id = pickle.loads(function.pickled), function.id
    return dumps(_loaded.function(pickle.loads(task)))


def _succeeded(future: Future[Any]) -> bool:
    return not future.cancelled() and future.exception() is None


def _drained(items: list[Task]) -> Iterator[Task]:
    """Each item, which is let go of as it is given."""
    while items:
        yield items.pop(0)
