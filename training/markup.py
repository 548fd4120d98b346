"""Short texts with their relations marked in them, as README.md describes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import discoframe as df

Marks = list[tuple[str, df.Range]]

_MARK = re.compile(r"[\[<]([a-z])(\d?) |[\]>]")
_TYPES = {"x": "explicit", "a": "altlex", "p": "phrasal"}
_SENSES: dict[str, tuple[str, tuple[str, str] | None]] = {
    "ce": ("contingency.cause", ("cause", "effect")),
    "io": ("contingency.condition", ("condition", "outcome")),
    "uo": ("contingency.negative-condition", ("exception", "outcome")),
    "ng": ("contingency.purpose", ("action", "goal")),
    "km": ("comparison.concession", ("conceded", "claim")),
    "vv": ("comparison.contrast", None),
    "yy": ("comparison.similarity", None),
    "tl": ("temporal.asynchronous", ("earlier", "later")),
    "ss": ("temporal.synchronous", None),
    "jj": ("expansion.conjunction", None),
    "dd": ("expansion.disjunction", None),
    "qq": ("expansion.equivalence", None),
    "bz": ("expansion.instantiation", ("general", "example")),
    "rh": ("expansion.substitution", ("rejected", "chosen")),
}


def lines(path: Path) -> Iterator[str]:
    for line in path.read_text("utf-8").splitlines():
        if line and not line.startswith("#"):
            yield line.replace("\\n", "\n")


def read(line: str, annotated: tuple[str, ...]) -> df.Document:
    text, done = "", 0
    opened: list[tuple[str, str, int]] = []
    by_number: dict[str, Marks] = defaultdict(list)
    for mark in _MARK.finditer(line):
        text, done = text + line[done : mark.start()], mark.end()
        if mark[1]:
            opened.append((mark[1], mark[2], len(text)))
        else:
            letter, number, start = opened.pop()
            by_number[number].append((letter, (start, len(text))))
    text += line[done:]
    return df.Document(line, text, relations=tuple(map(_relation, by_number.values())), annotated=annotated)


def _relation(marks: Marks) -> df.Relation:
    cues = [mark for mark in marks if mark[0] in _TYPES]
    (one, left), (two, right) = sorted((mark for mark in marks if mark not in cues), key=lambda mark: mark[1])
    label, roles = _SENSES.get(one + two) or _SENSES[two + one]
    if roles and one + two not in _SENSES:
        roles = roles[1], roles[0]
    ranges = df.Ranges((left,), (right,), tuple(at for _, at in cues))
    return df.Relation("", "", label=label, type=_TYPES[cues[0][0]] if cues else "implicit", roles=roles, ranges=ranges)


def cause(type: str, cue: list[df.Range], cause: list[df.Range], effect: list[df.Range]) -> df.Relation:
    """A relation from a corpus of causes."""
    roles = ("cause", "effect") if min(cause) < min(effect) else ("effect", "cause")
    left, right = sorted((tuple(sorted(cause)), tuple(sorted(effect))))
    ranges = df.Ranges(left, right, tuple(sorted(cue)))
    return df.Relation("", "", label="contingency.cause", type=type, roles=roles, ranges=ranges)
