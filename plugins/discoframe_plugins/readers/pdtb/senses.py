"""From a PDTB sense at any level to the label and roles that a relation shows."""

import tomllib
from collections.abc import Collection
from functools import cache
from importlib.resources import files


@cache
def _roles() -> dict[str, list[str]]:
    table = tomllib.loads(files("discoframe_plugins").joinpath("english/senses.toml").read_text("utf-8"))
    return {**table["roles"], "hypophora": ["question", "answer"]}


def shown(sense: str) -> str:
    """Its first two levels, in lower case."""
    return ".".join(sense.lower().split(".")[:2])


def roles(sense: str, direction: str | None) -> tuple[str, str] | None:
    """Those of the left and the right span."""
    if not (found := _roles().get(sense.lower())):
        return None
    return (found[1], found[0]) if direction == "1>2" else (found[0], found[1])


def with_roles(*names: str) -> str | None:
    """The label whose roles these are."""
    return next((shown(sense) for sense, pair in _roles().items() if set(pair) == set(names)), None)


def known_pair(names: Collection[str]) -> list[str] | None:
    """Two of the names that are some sense's roles."""
    return next((pair for pair in _roles().values() if all(role in names for role in pair)), None)
