"""Secret options. What is stored or shown in their place is `$NAME`, the environment variable that supplies them."""

import os
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any
from urllib.parse import quote, quote_plus

from discoframe.errors import DiscoFrameError
from discoframe.plugin.options import fields_of, types_of

_SECRET_NAME = re.compile(
    r"(^|_)(key|token|((api|access|auth|secret)_?(key|token)|passw(or)?d|passphrase|secret|credential|authorization)s?)$"
)
_ORDINARY_NAME = re.compile(r"(mask|pad|unk|sep|cls|bos|eos|start|end|sort|text|label|id|group|cache)_(key|token)")


def concealed(owner: str, cls: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with a variable in place of each secret. One that is left at its class's default is left out."""
    fields, hidden = fields_of(cls), _changed(cls, options, partial(_variable, owner))
    return {
        name: value
        for name, value in hidden.items()
        if not _secrets(cls, {name: options[name]}) or options[name] != fields[name].default
    }


def revealed(owner: str, cls: type, options: Mapping[str, Any]) -> dict[str, Any]:
    """The options with each secret that names its variable taken from the environment."""

    for name, value in options.items():
        if is_secret(cls, name) and isinstance(value, int | float) and _must_be_text(cls, name):
            raise DiscoFrameError(f'the secret option "{name}" of {owner} must be text. Put it in quotes.')

    def reveal(path: str, value: str) -> str:
        # No other variable is read, or a stranger's model could send any of them to a server of its choice.
        if value != _variable(owner, path, value):
            return value
        if value[1:] not in os.environ:
            raise DiscoFrameError(f'{owner} takes its secret option "{path}" from the environment. Set {value[1:]}.')
        return os.environ[value[1:]]

    return _changed(cls, options, reveal)


def variables(owner: str, cls: type, options: Mapping[str, Any]) -> dict[str, str]:
    """Each secret among the options, with the variable that stands for it."""
    return {value: _variable(owner, path, value) for path, value in _secrets(cls, options)}


def scrubbed(value: Any, replacements: Mapping[str, str]) -> Any:
    """Tables, lists and text as the user wrote them, less each secret that stands alone or after an equals sign."""
    if isinstance(value, Mapping):
        return {key: scrubbed(item, replacements) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [scrubbed(item, replacements) for item in value]
    for secret, variable in replacements.items() if isinstance(value, str) else ():
        value = re.sub(rf"""(^|=\s*["']?){re.escape(secret)}(?=["']?\s*($|[,}}]))""", rf"\g<1>{variable}", value)
    return value


def without_secrets(message: str, replacements: Mapping[str, str]) -> str:
    """A message with the variable in place of each secret, also where it is part of a URL."""
    for secret, variable in replacements.items():
        forms = "|".join(map(re.escape, (secret, quote(secret), quote(secret, safe=""), quote_plus(secret))))
        message = re.sub(rf"(?<!\w)({forms})(?!\w)", variable, message)
    return message


def is_secret(cls: type, name: str) -> bool:
    """An option is secret if it is declared so, and by default if it is named like a key, a token or a password."""
    field = fields_of(cls).get(name.replace("-", "_"))
    declared: bool | None = field.metadata.get("secret") if field else None
    return _named_like_a_secret(name) if declared is None else declared


def _must_be_text(cls: type, name: str) -> bool:
    """A number that is only named like a secret, such as `max_token`, is none."""
    name = name.replace("-", "_")
    field = fields_of(cls).get(name)
    return field is not None and bool(field.metadata.get("secret") or types_of(cls)[name] in (str, str | None))


def _variable(owner: str, path: str, _: str) -> str:
    return "$" + re.sub(r"\W", "_", f"DISCOFRAME_{owner}_{path}").upper()


def _secrets(cls: type, options: Mapping[str, Any]) -> list[tuple[str, str]]:
    found = []

    def note(path: str, value: str) -> str:
        found.append((path, value))
        return value

    _changed(cls, options, note)
    return found


def _named_like_a_secret(name: str) -> bool:
    name = name.replace("-", "_").lower()
    return bool(_SECRET_NAME.search(name)) and not _ORDINARY_NAME.fullmatch(name)


def _changed(cls: type, options: Mapping[str, Any], change: Callable[[str, str], str]) -> dict[str, Any]:
    """The options with `change(path, text)` applied to each secret text, in tables and lists too."""

    def walk(path: str, value: Any, secret: bool) -> Any:
        if isinstance(value, str) and value and secret:
            return change(path, value)
        if type(value) is dict:
            return {k: walk(f"{path}.{k}", each, secret or _named_like_a_secret(str(k))) for k, each in value.items()}
        if type(value) in (list, tuple):
            return type(value)(walk(f"{path}.{i}", each, secret) for i, each in enumerate(value))
        return value

    return {name: walk(name.replace("-", "_"), value, is_secret(cls, name)) for name, value in options.items()}
