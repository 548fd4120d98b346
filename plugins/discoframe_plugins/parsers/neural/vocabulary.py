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
FEATURES = NEW_LINE + 1 + _CASES + _ENDINGS + _COMMON
VECTOR_WIDTH = 128
_SCALE = 32
"""Fixed vectors are stored as bytes, in steps of one part in so many."""
_DIGIT = re.compile(r"\d")


def _key(form: str) -> str:
    return _DIGIT.sub("0", form.lower())


class Vocabulary:
    """Turns windows into the inputs of `SmallEncoder`. The first word stands for all that are unknown."""

    def __init__(self, words: Sequence[str], vectors: NDArray[np.int8]) -> None:
        self.words, self.vectors = words, vectors
        self._positions = {word: position for position, word in enumerate(words)}
        self._features = lru_cache(2**16)(self._find_features)

    @classmethod
    def of(cls, texts: Iterable[Words], encoder: str | None) -> Self:
        """With an `encoder`, each word also gets a fixed vector from that model's embeddings."""
        counts = Counter(_key(form) for words in texts for form in words.forms)
        words = ["", *(word for word, count in counts.most_common(_MOST_WORDS) if count > 1)]
        if encoder is None:
            return cls(words[:_COMMON], np.zeros((len(words[:_COMMON]), 1), np.int8))
        from discoframe_plugins.parsers.neural.pretrained import word_vectors

        words, vectors = word_vectors(encoder, words[: _MOST_WORDS // 2], _MOST_WORDS, VECTOR_WIDTH)
        return cls(words, (vectors * _SCALE).round().clip(-127, 127).astype(np.int8))

    @classmethod
    def restore(cls, state: df.State) -> Self:
        return cls(state["words"].decode().split("\n"), state["word_vectors"])

    def export(self) -> dict[str, Any]:
        return {"words": "\n".join(self.words).encode(), "word_vectors": self.vectors}

    def __call__(self, windows: Sequence[Words]) -> list[NDArray[Any]]:
        """Each word's fixed vector, and its gap, case, ending and identity as positions among the `FEATURES`."""
        found = np.zeros((len(windows), max(map(len, windows)), 5), np.int64)
        for row, words in zip(found, windows, strict=True):
            features = chain.from_iterable(map(self._features, words.forms))
            row[: len(words), 1:] = np.fromiter(features, np.int64, 4 * len(words)).reshape(-1, 4)
            row[: len(words), 0] = np.maximum(words.gaps, SPACED)  # so that tokenised text reads the same
        return [self.vectors[found[..., 4]] * np.float32(1 / _SCALE), np.ascontiguousarray(found[..., :4])]

    def _find_features(self, form: str) -> tuple[int, int, int, int]:
        key = _key(form)
        position = self._positions.get(key, 0)
        case = 0 if form.islower() else 1 if form.istitle() else 2 if form.isupper() else 3
        first = NEW_LINE + 1
        ending = first + _CASES + crc32(key[-3:].encode(errors="replace")) % _ENDINGS
        return first + case, ending, first + _CASES + _ENDINGS + (position if position < _COMMON else 0), position
