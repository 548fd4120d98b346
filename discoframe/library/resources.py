"""Fetching corpora and models, and finding out what an installation lacks."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from attrs import frozen

from discoframe.errors import DiscoFrameError
from discoframe.plugin.component import Choice, Component
from discoframe.plugin.hooks import FILE_KINDS
from discoframe.plugin.kinds import Resource
from discoframe.plugin.registry import Registry
from discoframe.plugin.spec import Entry


@frozen
class Finding:
    """The state of one resource, component or plugin."""

    kind: str
    name: str
    state: Literal["present", "missing", "broken"]
    detail: str
    """Where it is, the command that gets it, or what is wrong with it."""


def fetch(resource: Choice, *, registry: Registry | None = None) -> Path:
    """Download whatever is absent of a resource, and return where it is."""
    component: Component[Resource] = (registry or Registry()).build("resource", resource).checked()
    with component.blamed():
        return Path(component.api.fetch())


def doctor(*, registry: Registry | None = None) -> list[Finding]:
    """A finding for each resource, and for each component or plugin that cannot be used. Nothing is downloaded."""
    registry = registry or Registry()
    findings = [finding for entry in registry.entries() for finding in _examine(registry, entry)]
    return findings + [Finding("plugin", name, "broken", why) for name, why in registry.broken.items()]


def _examine(registry: Registry, entry: Entry) -> Iterator[Finding]:
    kind, name = entry.kind.replace("_", " "), registry.name_of(entry)
    try:
        if missing := entry.missing():
            yield Finding(kind, name, "missing", missing)
        elif entry.kind in FILE_KINDS:
            entry.file()
        elif entry.kind != "resource":
            entry.load()
        else:
            component = registry.build(entry.kind, name)
            with component.blamed():
                location = component.api.location()
            if location is None:
                yield Finding(kind, name, "missing", f"Run: discoframe fetch {name}")
            else:
                yield Finding(kind, name, "present", str(location))
    except DiscoFrameError as error:
        yield Finding(kind, name, "broken", str(error))
