"""Values that are computed on first need."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, TypeVarTuple

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


class Memo:
    def __init__(self) -> None:
        self._values: dict[Hashable, Any] = {}

    def once(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._values:
            self._values[key] = compute()
        value: T = self._values[key]
        return value

    def call(self, function: Callable[[*Arguments], T], *arguments: *Arguments) -> T:
        """`function(*arguments)`, which is called only once for equal arguments."""
        return self.once((function, *arguments), lambda: function(*arguments))
