"""Relations as a table for the terminal. It is laid out here, since a book gives tens of thousands of rows."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from discoframe.data.document import Document
from discoframe.data.relation import Relation

COLOURS = {"contingency": 0, "comparison": 1, "temporal": 2, "expansion": 3}
"""The number of each class's colour. Any other class takes one by its spelling."""

_ANSI = ("31", "35", "32", "34", "33", "36")
_BOLD, _DIM = "1", "2"
_UNSAFE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
"""Characters that would command a terminal, reorder its line, or fail to be written."""
_NARROWEST_SPAN = 36


def colour_of(label: str) -> int:
    name = label.partition(".")[0]
    return COLOURS.get(name, sum(map(ord, name)) % len(_ANSI))


def harmless(text: str) -> str:
    return text if text.isprintable() else _UNSAFE.sub("\ufffd", text)


def table(
    document: Document, relations: Sequence[Relation], *, width: int, colour: bool = False, titled: bool = False
) -> Iterator[str]:
    """Two rows for a relation: its label with the left span, and its cue with the right."""

    def painted(text: str, style: str, size: int = 0) -> str:
        padding = " " * (size - len(text))
        return f"\x1b[{style}m{text}\x1b[0m{padding}" if colour and text else text + padding

    if titled:
        yield painted(_one_line(document.id), f"{_BOLD};4")
    if not relations:
        yield "No relations found."
        return
    lines = _places(document, relations)
    unit = "page" if document.pages else "line"
    number = max(len(lines[-1]), len(unit))
    label = max(len("relation / cue"), *(max(len(r.label or ""), len(r.cue or "") + 2) for r in relations))
    role = _role_width(relations)
    room = width - (number + 2 + label + 2 + len("score") + 2 + role)
    if room >= _NARROWEST_SPAN:
        yield painted(f"{unit:>{number}}  {'relation / cue':{label}}  score  {'role' if role else '':{role}}span", _DIM)
    for line, relation in zip(lines, relations, strict=True):
        style, name = _ANSI[colour_of(relation.label or "")], _one_line(relation.label or "")
        cue, cue_style = (_one_line(relation.cue), _BOLD) if relation.cue else ("(no cue)", _DIM)
        start, score = painted(line.rjust(number), _DIM), f"{relation.score:.2f}"
        if room >= _NARROWEST_SPAN:
            heads = [f"{start}  {painted(name, style, label)}  {score:>5}  "]
            heads.append(f"{'':{number + 4}}{painted(cue, cue_style, label + 7)}")
            indent = width - room
        else:
            yield f"{start}  {painted(name, style)} {score} {painted(cue, cue_style)}"
            heads, indent = [" " * (number + 2)] * 2, number + 2 + role
        for head, side, span in zip_longest(heads, relation.roles or (), (relation.left, relation.right), fillvalue=""):
            first, *rest = _wrapped(_one_line(span), max(width - indent, 12))
            yield f"{head}{painted(side or '·' * bool(role), style, role)}{first}"
            yield from (" " * indent + more for more in rest)


def _role_width(relations: Sequence[Relation]) -> int:
    return max([len(name) + 2 for relation in relations for name in relation.roles or ()], default=0)


def _one_line(text: str) -> str:
    return " ".join(harmless(text).split())


def _wrapped(text: str, width: int) -> list[str]:
    lines = []
    while len(text) > width:
        cut = text.rfind(" ", 1, width + 1) % (width + 1)
        lines.append(text[:cut])
        text = text[cut:].lstrip()
    return [*lines, text]


def _places(document: Document, relations: Sequence[Relation]) -> list[str]:
    """Each relation's page, or else its line."""
    if document.pages:
        return [str(document.page_at(relation.anchor)) for relation in relations]
    text = document.text
    numbers, line, done, mark = [], 1, 0, "\n" if "\n" in text else "\r"
    for place in (relation.anchor for relation in relations):
        line, done = line + text.count(mark, done, place), place
        numbers.append(str(line))
    return numbers
