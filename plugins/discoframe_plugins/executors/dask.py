"""Workers of a dask.distributed cluster."""

import logging
import pickle
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, Executor, Future, InvalidStateError
from contextlib import ExitStack, suppress
from functools import partial
from threading import Event, Thread
from time import monotonic
from typing import Any

from attrs import frozen

import discoframe as df


@frozen(kw_only=True)
class DaskExecutor(df.Executor):
    """Joins a running cluster, or starts one of `jobs` processes on this machine and stops it at the end.

    Workers need the same packages, and must see the inputs and the cache folder at the same paths. A script that
    starts a local cluster needs an `if __name__ == "__main__":` guard.
    """

    address: str | None = df.option(None, "A running scheduler, as in `tcp://host:8786`.")
    scheduler_file: str | None = df.option(None, "Or the file in which a scheduler wrote its address.", names="file")
    timeout: float = df.option(600, "The most seconds to wait while the cluster has no worker.", minimum=1)

    def __attrs_post_init__(self) -> None:
        if self.address and self.scheduler_file:
            raise ValueError("give address or scheduler_file, not both.")

    def start(self, jobs: int) -> Executor:
        from distributed import Client, LocalCluster

        scheduler = self.address or self.scheduler_file
        with ExitStack() as resources:
            cluster = self.address
            if not scheduler:
                quiet = {"dashboard_address": None, "silence_logs": logging.CRITICAL}
                cluster = resources.enter_context(
                    LocalCluster(n_workers=jobs, threads_per_worker=1, memory_limit=0, **quiet)
                )
            try:
                client = Client(cluster, scheduler_file=self.scheduler_file, set_as_default=False)
            except (OSError, ValueError) as error:
                raise df.DiscoFrameError(
                    f"no Dask scheduler answers at {scheduler}: {error}. Start one, or name none for a local cluster."
                ) from error
            resources.callback(client.close)
            return _Cluster(client, self.timeout, resources.pop_all())


class _Cluster(Executor):
    def __init__(self, client: Any, timeout: float, resources: ExitStack) -> None:
        self._client, self._resources = client, resources
        self._running: dict[Any, Future[Any]] = {}
        self._closed = Event()
        resources.callback(self._closed.set)
        Thread(target=self._watch, args=[timeout], daemon=True).start()

    @property
    def capacity(self) -> int:
        """It changes as a batch system's jobs come and go."""
        return sum(self._client.nthreads().values())

    def submit(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Future[Any]:
        # As bytes, the call is opaque to Dask, which would otherwise search its arguments for tasks.
        call = pickle.dumps(partial(function, *args, **kwargs))
        future: Future[Any] = Future()
        task = self._client.submit(_call, call, pure=False)
        self._running[task] = future
        task.add_done_callback(partial(self._settle, future))
        return future

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._resources.close()

    def _watch(self, timeout: float) -> None:
        """Dask itself would wait for ever for a worker, as after a batch job's time is up."""
        message = f"the Dask cluster has had no worker for {timeout:g} seconds. Start some, and run again."
        since = monotonic()
        # If the scheduler is lost, the tasks report that.
        with suppress(Exception):
            while not self._closed.wait(1):
                since = monotonic() if self.capacity or not self._running else since
                for future in list(self._running.values()) if monotonic() - since > timeout else ():
                    with suppress(InvalidStateError):
                        future.set_exception(df.DiscoFrameError(message))

    def _settle(self, future: Future[Any], task: Any) -> None:
        with suppress(InvalidStateError):
            try:
                result, error = pickle.loads(task.result())
            except BaseException as lost:
                result, error = None, BrokenExecutor()
                error.__cause__ = lost
            future.set_exception(error) if error else future.set_result(result)
        self._running.pop(task, None)


def _call(call: bytes) -> bytes:
    """A task's own exception comes back as a value, so that any other means a lost worker or scheduler."""
    try:
        return pickle.dumps((pickle.loads(call)(), None))
    except Exception as error:
        return pickle.dumps((None, error))
