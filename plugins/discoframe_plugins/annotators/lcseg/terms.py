"""A document's content words, as numbers that are equal where their stems are."""

from functools import cache
from pathlib import Path
from threading import Lock
from unicodedata import category

import numpy as np
import Stemmer
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

import discoframe as df
from discoframe_plugins.compiling import compiled

NO_TERM = 0
"""Stands for a function word."""

_SLOTS = 1 << 20


class Lexicon:
    """Only words that it has not met lately become strings and are stemmed. The rest are found by their hash."""

    def __init__(self, stemmer: str, stop_words: frozenset[str]) -> None:
        self._stem = Stemmer.Stemmer(stemmer, 0).stemWord
        self._stop_words = stop_words
        self._known = np.zeros((_SLOTS, 2), np.int64)
        """A word's hash and its term. A word takes the place of any other that has its slot."""
        self._lock = Lock()

    def terms(self, document: df.Document) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The term of every word, and the number of words up to the end of each sentence."""
        text = document.text
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)
        found, ends = _words(codes, np.array(document.bounds, np.int64), _letters())
        hashes = found[:, 2]
        with self._lock:
            known = self._known.take(hashes & (_SLOTS - 1), axis=0)
            if len(unknown := np.flatnonzero(known[:, 0] != hashes)):
                new, first, places = np.unique(hashes[unknown], return_index=True, return_inverse=True)
                terms = np.array([self._term(text[start:end]) for start, end, _ in found[unknown[first]].tolist()])
                self._known[new & (_SLOTS - 1)] = np.column_stack([new, terms])
                known[unknown, 1] = terms[places]
        return known[:, 1].copy(), ends

    def _term(self, word: str) -> int:
        word = word.lower()
        return NO_TERM if word in self._stop_words else xxh3_64_intdigest(self._stem(word).encode()) >> 1


@cache
def lexicon(stemmer: str, stop_words: tuple[str, ...] | None) -> Lexicon:
    """One for each process, so that what it has learnt outlives a shard."""
    english = Path(__file__).with_name("stop_words.txt").read_text("utf-8").split()
    return Lexicon(stemmer, frozenset(map(str.lower, english if stop_words is None else stop_words)))


@cache
def _letters() -> NDArray[np.bool_]:
    """Which characters of the basic plane are letters, or marks on letters."""
    return np.array([category(chr(code))[0] in "LM" for code in range(1 << 16)])


@compiled
def _words(
    codes: NDArray[np.uint32], bounds: NDArray[np.int64], letters: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """The start, end and FNV hash of each run of two or more letters; and how many there are by each sentence's end."""
    found, ends = np.empty(((bounds[:, 1] - bounds[:, 0]).sum() // 2, 3), np.int64), np.empty(len(bounds), np.int64)
    count = 0
    for sentence in range(len(bounds)):
        at, end = bounds[sentence, 0], min(bounds[sentence, 1], len(codes))
        while at < end:
            start, hashed = at, np.uint64(0xCBF29CE484222325)
            while at < end and codes[at] < len(letters) and letters[codes[at]]:
                hashed = (hashed ^ codes[at]) * np.uint64(0x100000001B3)
                at += 1
            if at - start > 1:
                found[count, 0], found[count, 1], found[count, 2] = start, at, hashed
                count += 1
            at += 1
        ends[sentence] = count
    return found[:count], ends
