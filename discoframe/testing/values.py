"""Comparing what components take and give."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import msgspec
import numpy as np

from discoframe.data.batch import PairBatch
from discoframe.data.pair import Pair
from discoframe.data.sentence import WORD_LAYERS

_TOLERANCE = 1e-5


class Fault(Exception):
    """A component broke its contract. The message says how."""


class Skip(Exception):
    """A check does not apply. The message says why."""


def require(condition: object, message: str) -> None:
    if not condition:
        raise Fault(message)


def require_same(expected: Any, found: Any, when: str) -> None:
    if difference := _difference(expected, found):
        raise Fault(f"{when}: {difference}")


def plain(value: Any) -> Any:
    """A deep copy made of lists, dicts and scalars. A pair leaves out its sentences, whose layers vary."""
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, PairBatch):
        # Encoders share these symbols, so one that changes them changes the input of the others.
        sentences = [sentence for context in value.column("context") for sentence in context]
        layers = [name for name in ("token", *WORD_LAYERS) if all(each.has(name) for each in sentences)]
        return {"pairs": plain(list(value.records())), **{name: plain(value.symbols(name)) for name in layers}}
    if isinstance(value, Pair):
        sides = {"left": value.left, "right": value.right}
        value = msgspec.structs.asdict(value) | {name: (span.text, span.ranges) for name, span in sides.items()}
    elif isinstance(value, msgspec.Struct):
        value = msgspec.structs.asdict(value)
    elif attrs.has(type(value)):
        value = attrs.asdict(value, recurse=False)
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    return list(map(plain, value)) if isinstance(value, Sequence) and not isinstance(value, str | bytes) else value


def _difference(expected: Any, found: Any) -> str | None:
    """The first place at which two plain values differ. Sums in another order may round differently."""
    if isinstance(expected, dict) and isinstance(found, dict) and expected.keys() == found.keys():
        return next((f"{key}: {why}" for key in expected if (why := _difference(expected[key], found[key]))), None)
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return next(filter(None, map(_difference, expected, found)), None)
    if isinstance(expected, float) and isinstance(found, float):
        both_nan = math.isnan(expected) and math.isnan(found)
        same = both_nan or math.isclose(expected, found, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
    else:
        same = expected == found
    return None if same else f"{expected!r:.100} became {found!r:.100}."
