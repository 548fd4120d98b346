"""Reading the files of NLTK's WordNet, several times as fast as its own reader walks them."""

import re
from collections.abc import Collection
from typing import NamedTuple

from discoframe_plugins.nltk_packages import WORDNET, find, read

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_KEY_TYPES = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}
"""Type 5, the satellite adjectives, are adjectives."""
_POSITION = re.compile(r"\((?:a|p|ip)\)$")


class Synset(NamedTuple):
    lemma: str
    """The first of its words."""
    pointers: list[tuple[str, int]]
    """WordNet's symbol for each relation, with the number of the synset that it leads to."""
    gloss: str


class Sense(NamedTuple):
    lemma: str
    pos: str
    number: int
    synset: int
    frequency: int
    """How often WordNet's semantic concordance has it."""


def check() -> None:
    find(WORDNET)


def read_synsets(pointers: Collection[str]) -> list[Synset]:
    """Every synset, with its pointers of these kinds. A synset's number is its place in this list."""
    numbers, synsets = _numbers(), []
    for pos in _FILES:
        for line in _lines(pos):
            fields, _, gloss = line.partition(" | ")
            cells = fields.split()
            first = 5 + 2 * int(cells[3], 16)
            targets = [
                (cells[at], numbers[cells[at + 2].replace("s", "a"), cells[at + 1]])
                for at in range(first, first + 4 * int(cells[first - 1]), 4)
                if cells[at] in pointers
            ]
            synsets.append(Synset(_POSITION.sub("", cells[4]).lower(), targets, gloss))
    return synsets


def read_senses() -> list[Sense]:
    """Every sense, by word and then by number."""
    numbers, senses = _numbers(), []
    for line in read(WORDNET, "index.sense").decode().splitlines():
        key, offset, number, frequency = line.split()
        lemma, _, rest = key.partition("%")
        pos = _KEY_TYPES[rest[0]]
        senses.append(Sense(lemma, pos, int(number), numbers[pos, offset], int(frequency)))
    return sorted(senses)


def _numbers() -> dict[tuple[str, str], int]:
    places = [(pos, line[:8]) for pos in _FILES for line in _lines(pos)]
    return {place: number for number, place in enumerate(places)}


def _lines(pos: str) -> list[str]:
    """A data file without its licence, whose lines are indented."""
    return [line for line in read(WORDNET, f"data.{_FILES[pos]}").decode().splitlines() if not line.startswith(" ")]
