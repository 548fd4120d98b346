"""The progress display: an ordinary observer of the progress hook."""

from time import monotonic
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TextColumn, TimeElapsedColumn

from discoframe.plugin import events
from discoframe.plugin.hooks import hookimpl

_SECONDS_BETWEEN_LINES = 15


class ProgressDisplay:
    """Bars on a terminal. In a log file, a line now and then once the work has proved long."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TextColumn("{task.fields[count]}", markup=False),
            TimeElapsedColumn(),
            console=console,
            transient=True,
            redirect_stdout=False,
        )
        self._tasks: dict[str, TaskID] = {}
        self._last_line = monotonic()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._tasks:
            self._bars.stop()

    @hookimpl
    def discoframe_progress(self, event: events.Progress) -> None:
        count = f"{event.done:,}{f' of {event.total:,}' if event.total else ''} {event.unit}"
        if not self._console.is_terminal:
            if monotonic() - self._last_line > _SECONDS_BETWEEN_LINES:
                self._console.print(f"{event.task}: {count}", markup=False)
                self._last_line = monotonic()
        elif event.done != event.total:
            if event.task not in self._tasks:
                self._bars.start()
                self._tasks[event.task] = self._bars.add_task(event.task, total=None, count=count)
            total = event.total if event.total != 1 else None
            self._bars.update(self._tasks[event.task], completed=event.done, total=total, count=count)
        elif event.task in self._tasks:
            self._bars.remove_task(self._tasks.pop(event.task))
            if not self._tasks:
                self._bars.stop()
