"""Pickling for this job's own workers."""

import sys
from functools import lru_cache
from io import BytesIO
from typing import Any

import cloudpickle

from discoframe.errors import DiscoFrameError

_CACHED_FUNCTION = type(lru_cache(len))


def dumps(value: object) -> bytes:
    """Code that cannot be imported goes by value. An object with `reduce_for_workers` may go as a mere path."""
    try:
        _Pickler(file := BytesIO(), 5).dump(value)
    except Exception as error:
        raise DiscoFrameError(
            f"a component or its result cannot be sent between processes: {error}. "
            "Let it open such things when it first needs them, or run with one job."
        ) from error
    return file.getvalue()


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if hasattr(type(value), "reduce_for_workers"):
            return value.reduce_for_workers()
        if type(value) is _CACHED_FUNCTION and not _is_imported(value.__module__):
            # Pickle would look it up by name, which fails for a local file's.
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _is_imported(module: str) -> bool:
    return module != "__main__" and module in sys.modules


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)
