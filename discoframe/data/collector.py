"""Pausing the garbage collector while many records are built."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_MANY_OBJECTS = 50_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """Records form no cycles, and searching them for some again and again would take a quarter of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            if gc.get_count()[0] > _MANY_OBJECTS and not gc.get_freeze_count():
                # This makes them old, which spares the one long search that would come next.
                gc.freeze()
                gc.unfreeze()
            gc.enable()
