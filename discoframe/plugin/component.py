"""A selected component: its instance, its name, and the options that rebuild it."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Generic, Self, TypeAlias, TypeVar

from attrs import frozen

from discoframe.errors import DiscoFrameError, PluginError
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
    """Every option, with its default filled in."""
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
        except (DiscoFrameError, MemoryError):
            raise
        except (Exception, SystemExit) as error:
            raise self.failure(f"failed{where}: {describe(error)}") from error

    def failure(self, what: str) -> PluginError:
        return PluginError(f"{self}{f' of {self.entry.provider}' if self.entry else ''} {what}")
