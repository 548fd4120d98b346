"""Passages of unannotated text: half of them at random, and half chosen for their rare cues."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from random import Random

from pages import lower_case
from sources import CAUSAL_WORDS, CONFIG, data

import discoframe as df

_PASSAGE_WORDS = 105
_PARTS = 40
_SEARCHED = 12_000
"""The most passages of one file that single sentences are taken from."""
_SENTENCE = re.compile(r"(?:^|(?<=[a-z]{2}\. ))[A-Z][^.?!\n]{25,180}[a-z]{2}\.(?= [A-Z]|$)", re.MULTILINE)
_RARE_CUES = re.compile(
    r"\b(unless|since|once|whereas|otherwise|instead|rather than|so that|as long as|provided|even if|until|nevertheless"
    r"|meanwhile|therefore|thereby|hence|thus|yet|though|although|for example|for instance|in fact|in other words|as if"
    r"|not only|except|despite|whenever|as soon as|now that|given|so|you|had (?:we|i|they|he|it))\b|\?",
    re.IGNORECASE,
)
_CHOSEN_FROM = 6
"""A passage that is chosen for its cues is the best of so many."""


def passages(shares: Mapping[str, float], words: int, random: Random, part: int | None = None) -> list[df.Document]:
    """Different parts share no passage."""
    chosen = []
    for name, share in shares.items():
        pool = _all_passages(name)[:] if part is None else _all_passages(name)[part::_PARTS]
        random.shuffle(pool)
        wanted = words * share
        while wanted > 0 and pool:
            among = range(max(len(pool) - random.choice((1, _CHOSEN_FROM)), 0), len(pool))
            text = pool.pop(max(among, key=lambda index: _richness(pool[index])))
            # The rest go back at random places, so that the same ones are not compared again.
            for index in among[:-1]:
                other = random.randrange(len(pool))
                pool[index], pool[other] = pool[other], pool[index]
            wanted -= len(text.split())
            # Much text comes without its paragraphs, and some without capitals.
            passage = df.Document(name, text.replace("\n\n", " ") if random.random() < 0.4 else text)
            chosen.append(lower_case(passage) if random.random() < 0.04 else passage)
    random.shuffle(chosen)
    return chosen


def causal_sentences(names: Iterable[str]) -> Iterator[df.Document]:
    """Short ones with a word that often states a cause."""
    for name in names:
        for sentence in _SENTENCE.findall("\n".join(_all_passages(name)[:: 1 + len(_all_passages(name)) // _SEARCHED])):
            if (found := CAUSAL_WORDS.search(sentence)) and found[0].lower() != "because":
                yield df.Document(name, sentence)


@cache
def _all_passages(name: str) -> list[str]:
    return [text for document in df.read_documents(data(CONFIG["raw"]["folder"]) / name) for text in _cut(document)]


def _cut(document: df.Document) -> Iterator[str]:
    paragraphs: list[str] = []
    for paragraph in document.text.split("\n\n"):
        paragraphs.append(paragraph)
        if sum(each.count(" ") for each in paragraphs) >= _PASSAGE_WORDS:
            yield "\n\n".join(paragraphs)
            paragraphs = []


def _richness(text: str) -> float:
    return (2 * len(CAUSAL_WORDS.findall(text)) + len(_RARE_CUES.findall(text))) / len(text)
