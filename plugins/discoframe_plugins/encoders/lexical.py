"""What encoders of words have in common: a vocabulary size and a stop list."""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import ClassVar, Literal

from attrs import frozen

import discoframe as df

_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-"})
_SPELLINGS = {"``": '"', "''": '"', "--": "—", "…": "..."}


def folded(word: str) -> str:
    """The word in lower case and with plain quotes, so that corpora share a vocabulary."""
    word = word.lower()
    return word if word.isalpha() else _SPELLINGS.get(word) or word.translate(_TYPOGRAPHY)


def is_punctuation(word: str) -> bool:
    return not any(map(str.isalnum, word))


@cache
def english_stop_words() -> frozenset[str]:
    return frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())


@frozen(kw_only=True)
class LexicalEncoder:
    """A subclass gives `symbols`, from the words that `words` leaves."""

    requires: ClassVar = frozenset({"token"})

    vocabulary: int | None = df.option(
        None, "Keep this many of the commonest symbols, and make the rest one unknown symbol.", minimum=1
    )
    stop: int | Literal["english"] = df.option(
        0, "Leave out this many of the commonest symbols; or, with `english`, English function words.", minimum=0
    )
    stop_file: str | None = df.option(None, "Leave out the words in this file.", names="file")
    punctuation: bool = df.option(True, "Keep punctuation marks.")

    def symbols(self, pairs: df.PairBatch, words: "WordFilter") -> df.Symbols:
        raise NotImplementedError

    def fit(self, data: df.Training[df.PairBatch]) -> "Lexicon":
        listed = english_stop_words() if self.stop == "english" else frozenset()
        if self.stop_file:
            with df.located(self.stop_file):
                listed |= set(map(folded, df.Source(Path(self.stop_file)).text().split()))
        words = WordFilter(listed, self.punctuation)
        top = self.stop if isinstance(self.stop, int) else 0
        if self.vocabulary is None and not top:
            return Lexicon(self, words, frozenset(), None)
        counts: Counter[str] = Counter()
        for batch in data.batches:
            counts.update(self.symbols(batch.inputs, words).counts())
        ranked = sorted(sorted(counts), key=counts.__getitem__, reverse=True)
        kept = frozenset(ranked[top : top + self.vocabulary]) if self.vocabulary else None
        return Lexicon(self, words, frozenset(ranked[:top]), kept)

    def restore(self, state: df.State) -> "Lexicon":
        kept = None if state["kept"] is None else frozenset(state["kept"])
        return Lexicon(
            self, WordFilter(frozenset(state["listed"]), self.punctuation), frozenset(state["stopped"]), kept
        )


@frozen
class WordFilter:
    """Gives a token folded, or None if the stop list or the punctuation option leaves it out."""

    listed: frozenset[str]
    punctuation: bool

    def __call__(self, token: str) -> str | None:
        word = folded(token)
        return None if word in self.listed or (not self.punctuation and is_punctuation(word)) else word


@frozen
class Lexicon:
    encoder: LexicalEncoder
    words: WordFilter
    stopped: frozenset[str]
    kept: frozenset[str] | None

    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        symbols = self.encoder.symbols(pairs, self.words)
        return symbols.map(self._entry) if self.stopped or self.kept is not None else symbols

    def export(self) -> df.State:
        kept = None if self.kept is None else sorted(self.kept)
        return {"listed": sorted(self.words.listed), "stopped": sorted(self.stopped), "kept": kept}

    def _entry(self, symbol: str) -> str | None:
        if symbol in self.stopped:
            return None
        return symbol if self.kept is None or symbol in self.kept else df.UNKNOWN
