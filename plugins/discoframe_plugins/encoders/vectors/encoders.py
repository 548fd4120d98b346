"""The two encoders, which let a rare word share what is learnt of the words that are like it."""

from collections.abc import Iterable, Mapping
from hashlib import file_digest
from pathlib import Path
from typing import ClassVar

import msgspec
import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from xxhash import xxh3_128

import discoframe as df
from discoframe_plugins.encoders.lexical import folded

_VERSION = 1
_STEPS = np.iinfo(np.int8).max
_FUNCTION_WORDS = 100
"""So many of the commonest words are each a class of their own."""
_FULL_WEIGHT = 300
"""A word counts less in a mean if its rank is under this."""


@frozen(kw_only=True)
class _FromText(df.Encoder):
    requires: ClassVar = frozenset({"token"})

    corpus: str | None = df.option(
        None, "A file or folder of raw text to learn from, in place of the training spans.", names="file"
    )
    vocabulary: int = df.option(30_000, "How many of the commonest words get a vector.", minimum=2)
    size: int = df.option(128, "The numbers in a word's vector.", minimum=1, maximum=1024)

    @property
    def version(self) -> str:
        digest, paths = xxh3_128(), [Path(self.corpus), *Path(self.corpus).rglob("*")] if self.corpus else []
        for path in sorted(filter(Path.is_file, paths)):
            with path.open("rb") as file:
                digest.update(file_digest(file, xxh3_128).digest())
        return f"{_VERSION}-{digest.hexdigest()}"

    def _learnt(self, data: df.Training[df.PairBatch]) -> tuple[list[str], NDArray[np.int8]]:
        if not self.corpus:
            return self._learnt_from(batch.inputs.symbols("token", folded) for batch in data.batches)
        cache = df.Cache("word-vectors", "the cache of word vectors")
        key = f"{self.version} {self.vocabulary} {self.size}".encode()
        if not (stored := cache.lookup([key]).get(key)):
            from discoframe_plugins.encoders.vectors.learning import tokenised

            words, vectors = self._learnt_from(tokenised(each.text for each in df.read_documents(self.corpus)))
            if not vectors.any():
                raise df.DiscoFrameError(f"{self.corpus} has too little text to learn word vectors from. Give more.")
            cache.store({key: (stored := msgspec.msgpack.encode([words, vectors.tobytes()]))})
        words, numbers = msgspec.msgpack.decode(stored)
        return words, np.frombuffer(numbers, np.int8).reshape(-1, self.size)

    def _learnt_from(self, parts: Iterable[df.Symbols]) -> tuple[list[str], NDArray[np.int8]]:
        # Only training needs SciPy and scikit-learn, which are slow to import.
        from discoframe_plugins.encoders.vectors.learning import learn

        words, vectors = learn(parts, self.vocabulary, self.size)
        return words, np.rint(vectors * _STEPS).astype(np.int8)


@frozen(kw_only=True)
class WordVectorEncoder(_FromText):
    """With u and v for the mean vectors of the spans' words, at unit length, a pair's row is u, v, u × v and u · v.

    The vectors are saved with the model. A `corpus` must not hold text that test pairs are mined from: a word's
    vector would tell which cues stood beside it.
    """

    view: ClassVar = df.Dense

    def fit(self, data: df.Training[df.PairBatch]) -> "Vectors":
        words, vectors = self._learnt(data)
        return self.restore({"words": words, "vectors": vectors})

    def restore(self, state: df.State) -> "Vectors":
        return Vectors({word: rank for rank, word in enumerate(state["words"])}, state["vectors"])


@frozen(eq=False)
class Vectors:
    ranks: Mapping[str, int]
    vectors: NDArray[np.int8]

    def encode(self, pairs: df.PairBatch) -> df.Dense:
        words = pairs.symbols("token", folded).map(lambda word: word if word in self.ranks else None)
        ranks = np.array([self.ranks[word] for word in words.vocabulary], np.int64)
        # Whole numbers add up exactly, so a pair's row does not depend on its batch.
        weights = np.rint(16 * np.sqrt(np.minimum(1, (ranks + 20) / _FULL_WEIGHT))).astype(np.int16)
        table, lengths = self.vectors[ranks] * weights[:, None], words.lengths.ravel()
        sums = np.zeros((len(lengths), self.vectors.shape[1]), np.float32)
        for length in np.unique(lengths[lengths > 0]):
            spans = np.flatnonzero(lengths == length)
            sums[spans] = table[words.ids[words.offsets[spans, None] + np.arange(length)]].sum(axis=1)
        sums /= np.linalg.norm(sums, axis=1, keepdims=True).clip(1)
        left, right = sums[::2], sums[1::2]
        return df.Dense(np.hstack([left, right, product := left * right, product.sum(axis=1, keepdims=True)]))

    def export(self) -> df.State:
        return {"words": list(self.ranks), "vectors": self.vectors}


@frozen(kw_only=True)
class WordClassEncoder(_FromText):
    """Each word as its class of like words, which is named after its commonest member: `fell` may be `~rose`.

    The classes are clusters of the vectors of `word-vectors`. The hundred commonest words stay as they are.
    """

    classes: int = df.option(100, "The number of classes.", minimum=1)

    def fit(self, data: df.Training[df.PairBatch]) -> "Classes":
        from discoframe_plugins.encoders.vectors.learning import clustered

        words, vectors = self._learnt(data)
        numbers = clustered(vectors[_FUNCTION_WORDS:].astype(np.float32), self.classes).tolist()
        names: dict[int, str] = {}
        classes = [names.setdefault(n, f"~{word}") for word, n in zip(words[_FUNCTION_WORDS:], numbers, strict=True)]
        return self.restore({"words": words, "classes": words[:_FUNCTION_WORDS] + classes})

    def restore(self, state: df.State) -> "Classes":
        return Classes(dict(zip(state["words"], state["classes"], strict=True)))


@frozen(eq=False)
class Classes:
    by_word: Mapping[str, str]

    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        return pairs.symbols("token", folded).map(lambda word: self.by_word.get(word, df.UNKNOWN))

    def export(self) -> df.State:
        return {"words": list(self.by_word), "classes": list(self.by_word.values())}
