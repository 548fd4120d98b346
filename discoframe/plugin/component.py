"""A selected component: its instance, its name, and the options that rebuild it."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, Self, TypeAlias, TypeVar

from attrs import frozen

from discoframe.errors import DiscoFrameError, PluginError
from discoframe.plugin.options import values_of
from discoframe.plugin.secrets import variables
from discoframe.plugin.spec import Entry, describe

T = TypeVar("T", covariant=True)

Choice: TypeAlias = str | Mapping[str, Any] | object
"""`"name"`, `"name:option=value"`, `{"use": "name", "option": value}`, or an instance."""

METHODS: dict[str, list[tuple[str, ...]]] = {
    "reader": [("read",)],
    "annotator": [("provides", "annotate"), ("provides", "annotate_document")],
    "miner": [("mine",), ("mine_shard",)],
    "filter": [("apply",), ("fit",)],
    "encoder": [("encode",), ("fit", "restore")],
    "classifier": [("fit", "restore")],
    "executor": [("start",)],
    "resource": [("fetch", "location")],
}
"""For each kind, the sets of attributes of which a component must have one in full."""


@frozen(eq=False)
class Component(Generic[T]):
    kind: str
    name: str
    instance: T
    options: Mapping[str, Any]
    """Every option, with its default filled in, and a variable in place of any secret."""
    entry: Entry | None
    """None for an instance whose class no plugin offers."""
    given: bool = False
    """Whether the user made the instance, which may then hold more than its options show."""

    def __attrs_post_init__(self) -> None:
        if not any(all(hasattr(self.instance, name) for name in names) for names in METHODS[self.kind]):
            wanted = ", or ".join(" and ".join(f"`{name}`" for name in names) for names in METHODS[self.kind])
            raise PluginError(f"{self} must have {wanted}.")

    def __str__(self) -> str:
        return f'the {self.kind} "{self.name}"'

    @property
    def requires(self) -> frozenset[str]:
        return self.layers("requires")

    def layers(self, attribute: str) -> frozenset[str]:
        names = getattr(self.instance, attribute, ())
        return frozenset([names] if isinstance(names, str) else names)

    @property
    def config(self) -> dict[str, Any]:
        """The table that selects this component again."""
        return {"use": self.name, **self.options}

    @property
    def secrets(self) -> dict[str, str]:
        """Each secret that the instance holds, with the variable that stands for it."""
        return variables(self.entry.name if self.entry else self.name, type(self.instance), values_of(self.instance))

    def same_as(self, other: "Component[Any]") -> bool:
        """Whether the two are certain to do the same."""
        if (self.kind, self.name, self.given) != (other.kind, other.name, other.given):
            return False
        own, theirs = (each.instance if each.given else values_of(each.instance) for each in (self, other))
        try:
            # Equality alone would take the option 1 for 1.0, and `repr` alone may leave things out.
            return own is theirs or bool(own == theirs and repr(own) == repr(theirs) and self.options == other.options)
        except ValueError:  # They hold arrays.
            return False

    def checked(self) -> Self:
        """Raise if something that the component needs is missing."""
        if self.entry and (missing := self.entry.missing()):
            raise DiscoFrameError(missing)
        with self.blamed():
            getattr(self.instance, "check", lambda: None)()
        return self

    @contextmanager
    def blamed(self, where: str = "") -> Iterator[None]:
        """Report any unexpected exception as this component's."""
        try:
            yield
        except DiscoFrameError as error:
            error.args = (self._without_secrets(str(error)),)
            raise
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            raise self.failure(f"failed{where}: {self._without_secrets(describe(error))}") from error

    def _without_secrets(self, message: str) -> str:
        for secret, variable in self.secrets.items():
            message = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", variable, message)
        return message

    def failure(self, what: str) -> PluginError:
        return PluginError(f"{self}{f' of {self.entry.provider}' if self.entry else ''} {what}")
