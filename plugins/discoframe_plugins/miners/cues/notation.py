"""The pattern language, in the notation of Blair-Goldensohn et al. (2007): `BOS Because W1 , W2 EOS`.

Besides words and punctuation, a pattern may hold `(one|or another)`, `[something optional]` and `$list`.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum
from itertools import groupby
from typing import NamedTuple

import discoframe as df

_ITEM = re.compile(r"\s*(\([^()\[\]]*\)|\[[^()\[\]]*\]|\$\w+|\w[\w'’-]*|[^\w\s()\[\]|$])")
_WORD = re.compile(r"\w")
_OUTSIDE_A_WORD = r"(?:(?<!\w)|(?!\w))"
_NOT_PART_OF_A_WORD = r"(?!(?<=[^\W_])-?+\w)"
_MARKERS = ("BOS", "EOS", "W1", "W2")


class Shape(Enum):
    """Where the cue stands. `_` is a run of words and punctuation."""

    MEDIAL = "BOS W1 _ W2 EOS"
    FRONTED = "BOS _ W1 _ W2 EOS"
    LINKING = "BOS W1 EOS BOS _ W2 EOS"
    EMBEDDED = "BOS W1 EOS BOS W2 _ W2 EOS"
    TRAILING = "BOS W1 EOS BOS W2 _ EOS"


class Element(NamedTuple):
    """A choice among phrases, each in lower case with single spaces."""

    phrases: tuple[str, ...]
    optional: bool = False


class Notation(NamedTuple):
    """A parsed pattern. The cue is its last required words; what stands around them is cut out too."""

    shape: Shape
    lead: list[Element]
    cues: tuple[str, ...]
    trail: list[Element]
    separator: list[Element]
    """What lies between the spans of a fronted pattern."""


def parse(pattern: str, lists: Mapping[str, Sequence[str]]) -> Notation:
    items = _items(pattern)
    parts = [
        list(run) if literal else [" ".join(run)] for literal, run in groupby(items, lambda item: item not in _MARKERS)
    ]
    runs = [part for part in parts if part[0].split()[0] not in _MARKERS]
    outline = " ".join("_" if part in runs else part[0] for part in parts)
    if outline not in {shape.value for shape in Shape}:
        shapes = "; ".join(shape.value.replace("_", "cue", 1).replace("_", ",") for shape in Shape)
        raise df.DiscoFrameError(f"a pattern must have one of these shapes: {shapes}.")
    elements, separator = _elements(runs[0], lists), _elements(runs[1], lists) if len(runs) > 1 else []
    worded = [i for i, each in enumerate(elements) if not each.optional and all(p[0].isalnum() for p in each.phrases)]
    if not worded:
        raise df.DiscoFrameError("the pattern has no cue word.")
    if separator and all(element.optional for element in separator):
        raise df.DiscoFrameError("something that is not optional, such as a comma, must stand between W1 and W2.")
    cue = worded[-1]
    return Notation(Shape(outline), elements[:cue], elements[cue].phrases, elements[cue + 1 :], separator)


def expand(phrases: Iterable[str], lists: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """The phrases in their normal form, with each `$list` replaced by its own."""
    expanded: list[str] = []
    for phrase in map(str.strip, phrases):
        if not phrase:
            raise df.DiscoFrameError("an alternative is empty.")
        if phrase.startswith("$") and phrase[1:] not in lists:
            raise df.DiscoFrameError(f'there is no list "{phrase[1:]}". {df.suggest(phrase[1:], lists)}')
        expanded += map(normal, lists[phrase[1:]] if phrase.startswith("$") else [phrase])
    return tuple(filter(None, expanded))


def normal(phrase: str) -> str:
    return " ".join(phrase.lower().replace("’", "'").split())


def regex(phrases: Iterable[str], *, backward: bool = False) -> str:
    """Matches any of the phrases as whole words, longest first. `backward` is for reversed text."""
    rests: dict[str, list[str]] = defaultdict(list)
    for phrase in sorted(set(phrases), key=lambda phrase: (-len(phrase), phrase)):
        text = phrase[::-1] if backward else phrase
        # `re` passes over alternatives several times as fast if their first letter is not left to IGNORECASE.
        first = f"(?-i:[{text[0]}{text[0].upper()}{'İ' * (text[0] == 'i')}])" if "a" <= text[0] <= "z" else ""
        rests[first].append("".join(map(_character, text[bool(first) :])))
    return _either([first + _either(group) for first, group in rests.items()]) + _NOT_PART_OF_A_WORD


def sequence(elements: Sequence[Element], *, backward: bool = False) -> str:
    """Matches the elements one after another, starting from the cue and moving away from it."""
    ordered = reversed(elements) if backward else elements
    return "".join(rf"(?:\s*+{regex(each.phrases, backward=backward)}{'|' * each.optional})" for each in ordered)


def to_search_for(elements: Sequence[Element]) -> str:
    """Matches the elements from the first word or mark on, but never from inside a word."""
    source = sequence(elements).replace(r"\s*+", "", 1)
    # With nothing before it, a mark such as a comma is searched for many times as fast.
    at_a_mark = elements and not elements[0].optional and not any(map(_WORD.match, elements[0].phrases))
    return source if at_a_mark else _OUTSIDE_A_WORD + source


def further_on(phrases: Sequence[str]) -> str:
    """Matches up to the end of one of the phrases, which it tries only where one of them might start."""
    firsts = re.escape("".join(sorted({phrase[0] for phrase in phrases})) + "’")
    return rf"[^{firsts}]*+(?:[{firsts}][^{firsts}]*+)*?{_OUTSIDE_A_WORD}{regex(phrases)}"


def _character(character: str) -> str:
    return {" ": r"\s+", "'": r"\s*['’]\s*"}.get(character) or re.escape(character)


def _either(sources: Sequence[str]) -> str:
    return f"(?:{'|'.join(sources or ['(?!)'])})"


def _items(pattern: str) -> list[str]:
    items, at = [], 0
    while at < len(pattern.rstrip()):
        if not (match := _ITEM.match(pattern, at)):
            raise df.DiscoFrameError(
                f'cannot read the pattern from "{pattern[at:].strip()[:20]}". Brackets must close, and cannot nest.'
            )
        items.append(match[1])
        at = match.end()
    return items


def _elements(items: Sequence[str], lists: Mapping[str, Sequence[str]]) -> list[Element]:
    elements = []
    for plain, run in groupby(items, lambda item: item[0].isalnum()):
        for item in [" ".join(run)] if plain else run:
            phrases = expand(item[1:-1].split("|") if item[0] in "([" else [item], lists)
            if not phrases:
                raise df.DiscoFrameError(f"{item} stands for no words.")
            elements.append(Element(phrases, item[0] == "["))
    return elements
