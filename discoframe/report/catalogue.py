"""What the registry holds, as tables."""

import inspect
from collections.abc import Iterator

import attrs
import msgspec

from discoframe.errors import DiscoFrameError
from discoframe.plugin.hooks import FILE_KINDS, KINDS
from discoframe.plugin.options import NONE, describe_type, fields_of, types_of
from discoframe.plugin.registry import BUILT_IN, Registry
from discoframe.plugin.secrets import is_secret
from discoframe.plugin.spec import Entry
from discoframe.report.table import Table


def listing(registry: Registry) -> Iterator[Table]:
    """Built-ins are not imported. Other components are, so that one that cannot be is listed as broken."""
    rows, broken = [], [[provider, why] for provider, why in registry.broken.items()]
    for kind in KINDS:
        for entry in registry.entries(kind):
            remarks = [entry.summary]
            if entry.missing():
                remarks.append(f"Needs the {entry.spec.extra} extra." if entry.spec.extra else "Not installed in full.")
            elif entry.provider != BUILT_IN:
                try:
                    entry.file() if kind in FILE_KINDS else entry.load()
                except DiscoFrameError as error:
                    broken.append([entry.provider, str(error)])
                    remarks.append("Broken.")
            if (name := registry.name_of(entry)) != entry.name:
                remarks.append(f'The name "{entry.name}" is taken, so write it in full.')
            rows.append([kind.replace("_", " "), name, entry.provider, " ".join(filter(None, remarks))])
    yield Table("Components", ["kind", "name", "from", "what it does"], rows, range(4))
    if broken:
        yield Table("Broken plugins", ["plugin", "what is wrong"], broken, range(2))


def details(registry: Registry, entry: Entry) -> Table:
    title = f"{entry.kind.replace('_', ' ')} {registry.name_of(entry)} (from {entry.provider}): {entry.summary}"
    if entry.kind in FILE_KINDS:
        return Table(title, ["file"], [[str(entry.file())]])
    cls = entry.load()
    notes = [inspect.cleandoc(cls.__doc__ or ""), *facts(entry), entry.missing() or ""]
    return option_table(cls, title, "option", "\n".join(filter(None, notes)))


def facts(entry: Entry) -> list[str]:
    """The suffixes that a component claims, and the layers that it requires and provides with its default options."""
    cls = entry.load()
    complete = all(field.default is not attrs.NOTHING for field in fields_of(cls).values())
    instance = cls() if complete else None
    found = {"Suffixes": entry.spec.suffixes}
    found |= {name.capitalize(): tuple(sorted(getattr(instance, name, ()))) for name in ("requires", "provides")}
    return [f"{name}: {', '.join(values)}." for name, values in found.items() if values]


def option_table(cls: type, title: str, noun: str, note: str = "") -> Table:
    types = types_of(cls)
    rows = [
        [name, describe_type(types[name]), _default(cls, name), field.metadata.get("help", "")]
        for name, field in fields_of(cls).items()
    ]
    return Table(title, [noun, "takes", "default", "meaning"], rows, range(4), note=note)


def _default(cls: type, name: str) -> str:
    value = fields_of(cls)[name].default
    if value and isinstance(value, str) and is_secret(cls, name):
        return "(secret)"
    if value is attrs.NOTHING:
        return "(required)"
    if factory := getattr(value, "factory", None):
        value = "(computed)" if getattr(value, "takes_self", False) else factory()
    return NONE if value is None else msgspec.json.encode(value, enc_hook=repr).decode()
