"""A document's content words, as numbers that are equal where their stems are."""

import re
from functools import cache
from importlib.resources import files
from threading import Lock

import numpy as np
import Stemmer
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

import discoframe as df

NO_TERM = 0
"""Stands for a function word, a number or punctuation."""

_WORD = re.compile(r"[^\W\d_]{2,}")
_REMEMBERED = 500_000


class Lexicon(dict[str, int]):
    """Maps a run of non-space characters to the term of its first content word, and remembers the answer."""

    def __init__(self, stemmer: str, stop_words: frozenset[str]) -> None:
        self._stem = Stemmer.Stemmer(stemmer, 0).stemWord
        self._stemming = Lock()
        self._stop_words = stop_words

    def __missing__(self, run: str) -> int:
        term = NO_TERM
        for word in _WORD.findall(run.lower()):
            if word not in self._stop_words:
                with self._stemming:
                    term = xxh3_64_intdigest(self._stem(word).encode()) >> 1
                break
        if len(self) >= _REMEMBERED:
            self.clear()
        self[run] = term
        return term

    def terms(self, document: df.Document) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The term of every word, and the number of words up to the end of each sentence."""
        text, runs, ends = document.text, [], []
        for start, end in document.bounds:
            runs += text[start:end].split()
            ends.append(len(runs))
        return np.fromiter(map(self.__getitem__, runs), np.int64, len(runs)), np.array(ends, np.int64)


@cache
def lexicon(stemmer: str, stop_words: tuple[str, ...] | None) -> Lexicon:
    """One for each process, so that what it has learnt outlives a shard."""
    english = files(__package__).joinpath("stop_words.txt").read_text("utf-8").split()
    return Lexicon(stemmer, frozenset(map(str.lower, english if stop_words is None else stop_words)))
