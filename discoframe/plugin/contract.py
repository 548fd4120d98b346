"""Checking an object against its kind, once, so that the engine can then use it without asking what it has."""

from difflib import get_close_matches
from inspect import getattr_static
from typing import Any

from discoframe.plugin import kinds
from discoframe.plugin.options import fields_of

CONTRACTS: dict[str, tuple[type[kinds.BaseComponent], list[tuple[str, ...]]]] = {
    "reader": (kinds.Reader, [("read",)]),
    "annotator": (kinds.Annotator, [("provides", "annotate"), ("provides", "annotate_document")]),
    "miner": (kinds.Miner, [("mine",), ("mine_shard",)]),
    "filter": (kinds.Filter, [("apply",), ("fit",)]),
    "encoder": (kinds.Encoder, [("encode",), ("fit", "restore")]),
    "classifier": (kinds.Classifier, [("fit", "restore"), ("labels", "predict")]),
    "parser": (kinds.Parser, [("fit", "restore"), ("labels", "parse")]),
    "executor": (kinds.Executor, [("start",)]),
    "resource": (kinds.Resource, [("fetch", "location")]),
}
"""Each kind's class, and the sets of its members of which a component must define one in full."""


def defined_members(kind: str, instance: object) -> frozenset[str]:
    """The members of the kind that the object has of its own."""
    cls = CONTRACTS[kind][0]

    def is_own(name: str) -> bool:
        found = getattr_static(instance, name, None)
        return hasattr(instance, name) if found is None else found is not getattr_static(cls, name)

    return frozenset(filter(is_own, _public(cls)))


def breach(kind: str, instance: object, defined: frozenset[str]) -> str | None:
    """The end of a sentence that says how the object breaks its kind's contract, if it does."""
    cls, alternatives = CONTRACTS[kind]
    unused = sorted(_public(cls) - defined)
    for name in sorted(_public(type(instance)) - _public(cls) - fields_of(type(instance)).keys()):
        transposed = [each for each in unused if sorted(each) == sorted(name.lower())]
        if close := transposed or get_close_matches(name.lower(), unused, 1, 0.85):
            return (
                f'has `{name}`, which DiscoFrame does not know. Did you mean "{close[0]}"? '
                "If it is for the class's own use, start its name with an underscore."
            )
    if not any(map(defined.issuperset, alternatives)):
        return f"must have {', or '.join(' and '.join(f'`{name}`' for name in names) for names in alternatives)}."
    return None


def adapted(kind: str, instance: object) -> Any:
    """The object, with its kind's defaults if it does not derive from its kind."""
    cls = CONTRACTS[kind][0]
    return instance if isinstance(instance, cls) else _Adapter(cls, instance)


class _Adapter:
    def __init__(self, cls: type, instance: object) -> None:
        self._cls, self._instance = cls, instance

    def __getattr__(self, name: str) -> Any:
        try:
            return getattr(self._instance, name)
        except AttributeError:
            return getattr_static(self._cls, name).__get__(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Adapter, (self._cls, self._instance)


def _public(cls: type) -> set[str]:
    return {name for name in dir(cls) if not name.startswith("_")}
