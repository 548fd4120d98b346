"""Numbers in tables: set for people to read, and kept as numbers for CSV."""

from collections.abc import Mapping
from typing import Any, Self


class Number(str):
    """A cell's text, with the plain numbers behind it."""

    parts: dict[str, str]
    """Each number, by what it adds to the heading of its column, such as ` low`."""

    @classmethod
    def of(cls, text: str, value: str, **others: str) -> Self:
        cell = cls(text)
        cell.parts = {"": value} | {f" {name}": each for name, each in others.items()}
        return cell


def count(number: int) -> Number:
    return Number.of(f"{number:,}", str(number))


def percent(share: float) -> Number:
    return Number.of(f"{100 * share:.1f}", _exact(share))


def difference(share: float) -> Number:
    return Number.of(f"{100 * share:+.1f}", _exact(share))


def with_interval(row: Mapping[str, Any], name: str) -> Number:
    """A row's score, with its standard deviation over seeds and its interval, where it has them."""
    text, others = str(percent(row[name])), {}
    if (deviation := row.get(f"{name}_sd")) is not None:
        text, others = f"{text} ± {percent(deviation)}", {"SD": _exact(deviation)}
    if interval := row.get(f"{name}_interval"):
        text += f" ({percent(interval[0])}–{percent(interval[1])})"
        others |= {"low": _exact(interval[0]), "high": _exact(interval[1])}
    return Number.of(text, _exact(row[name]), **others)


def p_value(p: float | None, otherwise: str = "") -> Number:
    return Number.of(otherwise, "") if p is None else Number.of("<0.001" if p < 0.001 else f"{p:.3f}", f"{p:.4g}")


def _exact(share: float) -> str:
    return f"{100 * share:.2f}"
