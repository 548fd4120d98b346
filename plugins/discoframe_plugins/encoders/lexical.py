"""What encoders of words have in common: a vocabulary size, a stop list and the back-off of rare symbols."""

from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import ClassVar, Literal, TypeAlias
from unicodedata import normalize

from attrs import evolve, frozen

import discoframe as df
from discoframe_plugins.stop_words import english_stop_words

INFREQUENT = "INFR"

Learnt: TypeAlias = Mapping[str, frozenset[str]]
"""Named sets of symbols, which are saved with the model."""

_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "'", "“": '"', "”": '"', "–": "-"})
_SPELLINGS = {"``": '"', "''": '"', "--": "—", "…": "..."}


def folded(word: str) -> str:
    """The word in lower case and with plain quotes, so that corpora share a vocabulary."""
    word = word.lower() if word.isascii() else normalize("NFC", word.lower())
    return word if word.isalpha() else _SPELLINGS.get(word) or word.translate(_TYPOGRAPHY)


def is_punctuation(word: str) -> bool:
    return not word[:1].isalnum() and not any(map(str.isalnum, word))


@frozen(kw_only=True)
class LexicalEncoder(df.Encoder):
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
    rare: int | None = df.option(
        None, "Make each symbol `INFR` that training has no more than this many times: 1 for hapaxes.", minimum=0
    )

    def symbols(self, pairs: df.PairBatch, words: "WordFilter") -> df.Symbols:
        raise NotImplementedError

    def learn(self, data: df.Training[df.PairBatch], words: "WordFilter") -> Learnt:
        """What `back_off` needs to know of the training pairs."""
        if self.rare is None:
            return {}
        counts = _counts(self.symbols(batch.inputs, words) for batch in data.batches)
        return {"common": frozenset([symbol for symbol, count in counts.items() if count > self.rare])}

    def back_off(self, symbols: df.Symbols, learnt: Learnt) -> df.Symbols:
        """The symbols, with a more general one in place of any that is too specific."""
        if self.rare is None:
            return symbols
        common = learnt["common"]
        return symbols.map(lambda symbol: symbol if symbol in common else INFREQUENT)

    def fit(self, data: df.Training[df.PairBatch]) -> "Lexicon":
        listed = english_stop_words() if self.stop == "english" else frozenset()
        if self.stop_file:
            with df.located(self.stop_file):
                listed |= set(map(folded, df.Source(Path(self.stop_file)).text().split()))
        words = WordFilter(listed, self.punctuation)
        whole = Lexicon(self, words, self.learn(data, words), frozenset(), None)
        top = self.stop if isinstance(self.stop, int) else 0
        if self.vocabulary is None and not top:
            return whole
        counts = _counts(whole.encode(batch.inputs) for batch in data.batches)
        ranked = _commonest(counts, top + (self.vocabulary or 0))
        kept = frozenset(ranked[top:]) if self.vocabulary else None
        return evolve(whole, stopped=frozenset(ranked[:top]), kept=kept)

    def restore(self, state: df.State) -> "Lexicon":
        return Lexicon(
            self,
            WordFilter(frozenset(state["listed"]), self.punctuation),
            {name: frozenset(symbols) for name, symbols in state["learnt"].items()},
            frozenset(state["stopped"]),
            None if state["kept"] is None else frozenset(state["kept"]),
        )


@frozen
class WordFilter:
    """Gives a token folded, or None if the stop list or the punctuation option leaves it out."""

    listed: frozenset[str]
    punctuation: bool

    def __call__(self, token: str) -> str | None:
        word = token.lower() if token.isalpha() else folded(token)
        return None if word in self.listed or (not self.punctuation and is_punctuation(word)) else word


@frozen
class Lexicon:
    encoder: LexicalEncoder
    words: WordFilter
    learnt: Learnt
    stopped: frozenset[str]
    kept: frozenset[str] | None

    def encode(self, pairs: df.PairBatch) -> df.Symbols:
        symbols = self.encoder.back_off(self.encoder.symbols(pairs, self.words), self.learnt)
        return symbols.map(self._entry) if self.stopped or self.kept is not None else symbols

    def export(self) -> df.State:
        return {
            "listed": sorted(self.words.listed),
            "learnt": {name: sorted(symbols) for name, symbols in self.learnt.items()},
            "stopped": sorted(self.stopped),
            "kept": None if self.kept is None else sorted(self.kept),
        }

    def _entry(self, symbol: str) -> str | None:
        if symbol in self.stopped:
            return None
        return symbol if self.kept is None or symbol in self.kept else df.UNKNOWN


def _commonest(counts: Counter[str], size: int) -> list[str]:
    """Ties go by the alphabet, so the order of the pairs plays no part."""
    least = min(sorted(counts.values())[-size:], default=0)
    candidates = sorted([symbol for symbol, count in counts.items() if count >= least])
    return sorted(candidates, key=counts.__getitem__, reverse=True)[:size]


def _counts(views: Iterable[df.Symbols]) -> Counter[str]:
    each = (view.counts() for view in views)
    counts = next(each, Counter())
    for more in each:
        counts.update(more)
    return counts
