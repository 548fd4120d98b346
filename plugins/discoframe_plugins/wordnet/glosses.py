"""Each concept's extended glosses (Banerjee and Pedersen 2003), as arrays of word ids."""

import re
from collections import defaultdict
from functools import cache
from itertools import count
from typing import NamedTuple

import numpy as np
import Stemmer
from numpy.typing import NDArray

from discoframe_plugins.stop_words import english_stop_words
from discoframe_plugins.wordnet import database, store

_NEIGHBOURS = {
    "hypernyms": ("@", "@i"),
    "hyponyms": ("~", "~i"),
    "holonyms": ("#m", "#s", "#p"),
    "meronyms": ("%m", "%s", "%p"),
    "also-see": ("^",),
    "attribute": ("=",),
    "similar": ("&",),
    "pertainym": ("\\",),
}
_WORD = re.compile(r"[a-z]{2,}|\d+")

BREAK = -1
"""Ends each definition and example, so that no phrase runs on into the next."""


class Glosses(NamedTuple):
    """A concept has up to ten glosses: its definition, its examples, and its neighbours' definitions by relation.

    Those of concept `c` lie end to end, from `starts[c]` to `starts[c + 1]` of the other arrays.
    """

    starts: NDArray[np.int64]
    words: NDArray[np.int32]
    """Stems of content words, and `BREAK`."""
    kinds: NDArray[np.int8]
    """Which of its concept's glosses a word is in."""
    occurrences: NDArray[np.int32]
    """An id for "the nth time that this word occurs in its gloss"."""

    @classmethod
    def of(cls, concepts: list[list[list[int]]]) -> "Glosses":
        """From the words of each gloss of each concept. Every gloss that has any must end with `BREAK`."""
        glosses = [gloss for concept in concepts for gloss in concept]
        lengths = list(map(len, glosses))
        words = np.array([word for gloss in glosses for word in gloss], np.int32)
        kinds = np.repeat(np.array([kind for concept in concepts for kind in range(len(concept))], np.int8), lengths)
        size = int(words.max(initial=0)) + 2
        keys = np.repeat(np.arange(len(glosses)), lengths) * size + words + 1
        order = np.argsort(keys, kind="stable")
        nth = np.empty_like(order)
        nth[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
        # Each word has as many ids as the most times that any gloss has it.
        most = np.zeros(size, np.int64)
        np.maximum.at(most, words + 1, nth + 1)
        occurrences = ((np.cumsum(most) - most)[words + 1] + nth).astype(np.int32)
        return cls(np.cumsum([0, *(sum(map(len, concept)) for concept in concepts)]), words, kinds, occurrences)


def check() -> None:
    store.check("glosses")


@cache
def glosses() -> Glosses:
    return Glosses(**store.stored("glosses", _build))


def _build() -> store.Arrays:
    kinds = {symbol: kind for kind, symbols in enumerate(_NEIGHBOURS.values()) for symbol in symbols}
    synsets = database.read_synsets(kinds)
    stop, stem = english_stop_words(), Stemmer.Stemmer("porter", 0).stemWord
    ids: defaultdict[str, int] = defaultdict(count().__next__)
    word_id = cache(lambda word: ids[stem(word)])

    def encoded(text: str) -> list[int]:
        return [*[word_id(word) for word in _WORD.findall(text.lower()) if word not in stop], BREAK]

    definitions = [encoded(synset.gloss.partition('"')[0]) for synset in synsets]
    concepts = []
    for synset, definition in zip(synsets, definitions, strict=True):
        examples = [word for example in synset.gloss.split('"')[1::2] for word in encoded(example)]
        related: dict[int, list[int]] = {}
        for kind, target in dict.fromkeys((kinds[symbol], target) for symbol, target in synset.pointers):
            related.setdefault(kind, []).extend(definitions[target])
        concepts.append([definition, examples, *related.values()])
    return Glosses.of(concepts)._asdict()
