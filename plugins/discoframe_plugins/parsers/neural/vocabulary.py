"""What the small network knows of a word before it reads the words around it."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, Self
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

import discoframe as df
from discoframe_plugins.parsers.neural.words import NEW_LINE, SPACED, Words

_COMMON, _MOST_WORDS = 3000, 30000
"""So many words have a vector that is learnt, and so many a fixed one."""
_ENDINGS, _CASES = 1500, 4
IDENTITY = 3
"""The column of a word's features that holds the word itself."""
FIRST_WORD = NEW_LINE + 1 + _CASES + _ENDINGS
_AFFIXES = 3000
VECTOR_WIDTH = 128
_SCALE = 32
"""Fixed vectors are stored as bytes, in steps of one part in so many."""
_DIGIT = re.compile(r"\d")


def _key(form: str) -> str:
    return _DIGIT.sub("0", form.lower())


class Vocabulary:
    """Turns windows into the inputs of `SmallEncoder`. The first word stands for all that are unknown."""

    def __init__(self, words: Sequence[str], vectors: NDArray[np.int8], affixes: bool = False) -> None:
        """With `affixes`, a word is also known by its start and by two shorter endings."""
        self.words, self.vectors, self.affixes = words, vectors, affixes
        self.columns = 7 if affixes else 4
        self.size = FIRST_WORD + _COMMON + affixes * (_AFFIXES + 1)
        """The number of features. With `affixes`, the last stands for one that is hidden."""
        self._positions = {word: position for position, word in enumerate(words)}
        self._features = lru_cache(2**16)(self._find_features)

    @classmethod
    def of(cls, texts: Iterable[Words], encoder: str | None, affixes: bool = False) -> Self:
        """With an `encoder`, each word also gets a fixed vector from that model's embeddings."""
        counts = Counter(_key(form) for words in texts for form in words.forms)
        words = ["", *(word for word, count in counts.most_common(_MOST_WORDS) if count > 1)]
        if encoder is None:
            return cls(words[:_COMMON], np.zeros((len(words[:_COMMON]), 1), np.int8), affixes)
        from discoframe_plugins.parsers.neural.pretrained import word_vectors

        words, vectors = word_vectors(encoder, words[: _MOST_WORDS // 2], _MOST_WORDS, VECTOR_WIDTH)
        return cls(words, (vectors * _SCALE).round().clip(-127, 127).astype(np.int8), affixes)

    @classmethod
    def restore(cls, state: df.State) -> Self:
        return cls(state["words"].decode().split("\n"), state["word_vectors"], "affixes" in state)

    def export(self) -> dict[str, Any]:
        own = {"words": "\n".join(self.words).encode(), "word_vectors": self.vectors}
        return own | ({"affixes": True} if self.affixes else {})

    def __call__(self, windows: Sequence[Words]) -> list[NDArray[Any]]:
        """Each word's fixed vector; and its gap, case, ending, identity and any affixes, as positions of features."""
        columns = self.columns
        found = np.zeros((len(windows), max(map(len, windows)), columns + 1), np.int64)
        for row, words in zip(found, windows, strict=True):
            features = chain.from_iterable(map(self._features, words.forms))
            row[: len(words), 1:] = np.fromiter(features, np.int64, columns * len(words)).reshape(-1, columns)
            row[: len(words), 0] = np.maximum(words.gaps, SPACED)  # so that tokenised text reads the same
        return [self.vectors[found[..., -1]] * np.float32(1 / _SCALE), np.ascontiguousarray(found[..., :-1])]

    def _find_features(self, form: str) -> tuple[int, ...]:
        """After them comes the word's position."""
        key = _key(form)
        position = self._positions.get(key, 0)
        case = 0 if form.islower() else 1 if form.istitle() else 2 if form.isupper() else 3
        ending = NEW_LINE + 1 + _CASES + _hash(key[-3:]) % _ENDINGS
        affixes = (f"<{key[:3]}", f"2{key[-2:]}", f"1{key[-1:]}") if self.affixes else ()
        hashed = [FIRST_WORD + _COMMON + _hash(each) % _AFFIXES for each in affixes]
        return NEW_LINE + 1 + case, ending, FIRST_WORD + (position if position < _COMMON else 0), *hashed, position


def _hash(text: str) -> int:
    return crc32(text.encode(errors="replace"))
