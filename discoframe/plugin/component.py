"""A selected component: its instance, its name, and the options that rebuild it."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Generic, Self, TypeAlias, TypeVar, cast, get_args

from attrs import field, frozen

from discoframe.data.document import RESERVED_LAYERS
from discoframe.data.pair import Drop
from discoframe.data.sentence import SCOPES, Scope
from discoframe.errors import DiscoFrameError, PluginError
from discoframe.plugin.contract import adapted, breach, defined_members
from discoframe.plugin.kinds import Annotator, BaseComponent, Classifier
from discoframe.plugin.options import values_of
from discoframe.plugin.secrets import variables, without_secrets
from discoframe.plugin.spec import Entry, describe

T = TypeVar("T", bound=BaseComponent, covariant=True)
Item = TypeVar("Item")

Choice: TypeAlias = str | Mapping[str, Any] | object
"""`"name"`, `"name:option=value"`, `{"use": "name", "option": value}`, or an instance."""


@frozen(eq=False)
class Component(Generic[T]):
    kind: str
    name: str
    instance: Any
    """The object as its plugin made it."""
    options: Mapping[str, Any]
    """Every option, with its default filled in, and a variable in place of any secret."""
    entry: Entry | None
    """None for an instance whose class no plugin offers."""
    given: bool = False
    """Whether the user made the instance, which may then hold more than its options show."""
    api: T = field(init=False)
    """The instance with every member of its kind. All the engine's calls into a plugin go through it."""
    defined: frozenset[str] = field(init=False)
    """The members that the instance has of its own, such as `fit` if it learns."""

    def __attrs_post_init__(self) -> None:
        object.__setattr__(self, "defined", defined_members(self.kind, self.instance))
        object.__setattr__(self, "api", adapted(self.kind, self.instance))
        if fault := breach(self.kind, self.instance, self.defined):
            raise self.failure(fault)

    def __str__(self) -> str:
        return f'the {self.kind} "{self.name}"'

    @property
    def learns(self) -> bool:
        """A classifier that can work either way needs no training when it has its labels."""
        return "fit" in self.defined and not ("predict" in self.defined and cast(Classifier, self.api).labels)

    @property
    def requires(self) -> frozenset[str]:
        return _names(self.api.requires)

    @property
    def provides(self) -> dict[str, Scope]:
        """The layers of an annotator or a reader, each with its scope."""
        declared = cast(Annotator, self.api).provides if "provides" in self.defined else frozenset()
        usual: Scope = "sentence" if "annotate" in self.defined else "document"
        scopes = {name: SCOPES.get(name, usual) for name in sorted(_names(declared))}
        for name in RESERVED_LAYERS.intersection(scopes):
            raise self.failure(f'cannot call a layer "{name}". Choose another name.')
        for name, scope in declared.items() if isinstance(declared, Mapping) else ():
            if scope not in ([SCOPES[name]] if name in SCOPES else get_args(Scope)):
                raise self.failure(f'cannot give the layer "{name}" the scope "{scope}".')
            scopes[name] = scope
        return scopes

    @property
    def config(self) -> dict[str, Any]:
        """The table that selects this component again."""
        return {"use": self.name, **self.options}

    @cached_property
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
            self.api.check()
        return self

    @contextmanager
    def blamed(self, where: str = "") -> Iterator[None]:
        """Report any unexpected exception as this component's."""
        try:
            yield
        except DiscoFrameError as error:
            error.args = (without_secrets(str(error), self.secrets),)
            raise
        except MemoryError:
            raise
        except (Exception, SystemExit) as error:
            # The traceback of the cause could show a secret.
            cause = None if self.secrets else error
            raise self.failure(f"failed{where}: {without_secrets(describe(error), self.secrets)}") from cause

    def scrubbed(self, results: Iterable[Item]) -> Iterable[Item | Drop]:
        """What the component yields, with no secret in the reason of a `Drop`."""
        if not (secrets := self.secrets):
            return results
        return (Drop(without_secrets(r.reason, secrets), r.row) if isinstance(r, Drop) else r for r in results)

    def failure(self, what: str) -> PluginError:
        return PluginError(f"{self}{f' of {self.entry.provider}' if self.entry else ''} {what}")


def _names(layers: Iterable[str]) -> frozenset[str]:
    return frozenset([layers] if isinstance(layers, str) else layers)
