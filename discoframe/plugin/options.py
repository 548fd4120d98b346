"""Options: declaring them on an attrs class, and filling them strictly from a config or a command line."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import attrs
import msgspec

from discoframe.errors import DiscoFrameError, located, suggest

T = TypeVar("T")

NONE = "none"
"""How a config says None, which TOML cannot write."""

_NOUNS = {int: "a whole number", float: "a number", bool: "true or false", str: "text", NoneType: '"none"'}


def option(
    default: Any,
    help: str,
    *,
    minimum: float | None = None,
    maximum: float | None = None,
    names: Literal["pattern_pack", "label_map", "file"] | None = None,
    secret: bool | None = None,
) -> Any:
    """Declare a field of a component as an option with help.

    With `names`, the user gives a registered name or a path relative to the config, and the
    component receives the absolute path. A `secret` option is never stored or shown. By default, those
    named like a key, a token or a password are secret.
    """

    def in_range(_: object, field: "attrs.Attribute[Any]", value: object) -> None:
        if isinstance(value, int | float):
            if minimum is not None and not value >= minimum:
                raise DiscoFrameError(f"{field.name} must be at least {minimum}, not {value}.")
            if maximum is not None and not value <= maximum:
                raise DiscoFrameError(f"{field.name} must be at most {maximum}, not {value}.")

    return attrs.field(default=default, validator=in_range, metadata={"help": help, "names": names, "secret": secret})


def fields_of(cls: type) -> dict[str, "attrs.Attribute[Any]"]:
    return {field.alias: field for field in attrs.fields(cls) if field.init} if attrs.has(cls) else {}


def types_of(cls: type) -> dict[str, Any]:
    hints = get_type_hints(cls) if any(isinstance(f.type, str) for f in fields_of(cls).values()) else {}
    return {name: hints.get(field.name, field.type or Any) for name, field in fields_of(cls).items()}


def values_of(instance: object) -> dict[str, Any]:
    return {name: getattr(instance, field.name) for name, field in fields_of(type(instance)).items()}


def file_options(instance: object) -> dict[str, str]:
    """The options that were declared with `names` and have a value, each with what it names."""
    return {
        name: kind
        for name, field in fields_of(type(instance)).items()
        if (kind := field.metadata.get("names")) and getattr(instance, field.name)
    }


def is_path(kind: str, name: str) -> bool:
    """Whether the name of a label map, a pattern pack or a file is a path, and not one that a plugin has registered."""
    return kind == "file" or name.lower().endswith(".toml")


def structure(cls: type[T], values: Mapping[str, Any], owner: str, noun: str = "option") -> T:
    """Build an attrs class, refusing unknown keys and any value of the wrong type."""
    fields, types = fields_of(cls), types_of(cls)
    converted = {}
    for given, value in values.items():
        name = str(given).replace("-", "_")
        if name not in fields:
            advice = suggest(name, fields) if fields else "It takes none."
            raise DiscoFrameError(f'{owner} has no {noun} "{given}". {advice}')
        with located(name):
            converted[name] = convert(value, types[name])
    for name, field in fields.items():
        if field.default is attrs.NOTHING and name not in converted:
            raise DiscoFrameError(f'{owner} needs the {noun} "{name}".')
    try:
        return cls(**converted)
    except (TypeError, ValueError) as error:
        raise DiscoFrameError(f"{owner}: {error.args[0] if error.args else error}") from error


def convert(value: Any, wanted: Any) -> Any:
    """`value` as the type `wanted`, with no casting, except that one item may stand for a list of one."""
    choices = _alternatives(wanted)
    if value is None or (isinstance(value, str) and value == NONE):
        if NoneType in choices or wanted is Any:
            return None
        if wanted == tuple[str, ...]:
            return ()
    given = str(value) if isinstance(value, Path) else value
    for choice in choices:
        if get_origin(choice) is tuple and get_args(choice)[-1] is Ellipsis:
            if isinstance(given, list | tuple):
                return tuple([convert(item, get_args(choice)[0]) for item in given])
            continue
        try:
            return msgspec.convert(given, choice)
        except msgspec.ValidationError:
            continue
    for choice in choices:
        if get_origin(choice) is tuple and get_args(choice)[-1] is Ellipsis:
            return (convert(given, get_args(choice)[0]),)
    shown = msgspec.json.encode(given, enc_hook=repr).decode()
    raise DiscoFrameError(f"expected {describe_type(wanted)}, not {shown}.")


def describe_type(wanted: Any) -> str:
    if len(choices := _alternatives(wanted)) > 1:
        return " or ".join(map(describe_type, choices))
    if get_origin(wanted) is Literal:
        return " or ".join(f'"{value}"' if isinstance(value, str) else str(value) for value in get_args(wanted))
    if get_origin(wanted) in (tuple, list, Sequence):
        return "a list"
    if (get_origin(wanted) or wanted) in (dict, Mapping):
        return "a table"
    return _NOUNS.get(wanted) or str(getattr(wanted, "__name__", wanted))


def parse_value(text: str) -> Any:
    """A value typed on a command line: TOML if it reads as such, else a list of bare words, else text."""
    text = text.strip()
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        if text.startswith("[") and text.endswith("]"):
            return [parse_value(item) for item in _split(text[1:-1])]
        return text


def parse_choice(text: str) -> tuple[str, dict[str, Any]]:
    """Read `name` or `name:option=value,option=value`."""
    name, _, rest = text.partition(":")
    options = {}
    for item in _split(rest):
        key, equals, value = item.partition("=")
        if not equals:
            raise DiscoFrameError(
                f'cannot read "{item}" in the options of "{name}". '
                "Write name:option=value,option=value, and a list as [a,b]."
            )
        options[key.strip()] = parse_value(value)
    return name.strip(), options


def _alternatives(wanted: Any) -> tuple[Any, ...]:
    return get_args(wanted) if get_origin(wanted) in (Union, UnionType) else (wanted,)


def _split(text: str) -> list[str]:
    """Split at the commas outside quotes and brackets."""
    items, start, depth = [], 0, 0
    for mark in re.finditer(r""""[^"]*"|'[^']*'|[\[\]{},]""", text):
        depth += (mark[0] in "[{") - (mark[0] in "]}")
        if mark[0] == "," and depth == 0:
            items.append(text[start : mark.start()])
            start = mark.end()
    return [item.strip() for item in [*items, text[start:]] if item.strip()]
