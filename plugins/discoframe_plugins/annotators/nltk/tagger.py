"""NLTK's perceptron tagger, run on many sentences at once."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import accumulate, chain, pairwise

import msgspec
import numpy as np
from numpy.typing import NDArray

from discoframe_plugins.nltk_packages import TAGGER, read

_BEFORE, _AFTER = ("-START-", "-START2-"), ("-END-", "-END2-")
_SENTENCES = 4096
_TREEBANK = {"“": "``", "‘": "`", "”": "''", '"': "''", "—": "--", "–": "--", "…": "...", "[": "(", "]": ")"}
"""Marks that the tagger never saw in training, and would take for nouns and verbs."""
_PENN = {"(": "-LRB-", ")": "-RRB-"}


class Tagger:
    """Gives the tags that `nltk.pos_tag` gives, but with quotes, dashes and brackets as the Treebank has them.

    Tagging is greedy, so the first words of all sentences are scored together, then the second words, and so on.
    """

    def __init__(self, weights: Mapping[str, Mapping[str, float]], fixed: Mapping[str, str], tags: list[str]) -> None:
        # NLTK breaks a tie for the later tag, and argmax for the earlier column.
        self._tags = sorted(tags, reverse=True)
        history = {tag: number for number, tag in enumerate([*self._tags, *_BEFORE])}
        self._fixed = {word: history[tag] for word, tag in fixed.items()}

        # Row 0 stands for any unknown feature. The weights have three decimals, so thousandths add up exactly.
        self._rows = {feature: row for row, feature in enumerate(weights, 1)}
        self._weights = np.zeros((len(weights) + 1, len(tags)), np.int32)
        rows = np.repeat(np.arange(1, len(weights) + 1), [len(each) for each in weights.values()])
        columns = [history[tag] for each in weights.values() for tag in each]
        self._weights[rows, columns] = np.rint(np.array([w for each in weights.values() for w in each.values()]) * 1000)

        templates = ("bias", "i-1 tag {0}", "i-2 tag {1}", "i tag+i-2 tag {0} {1}")
        by_history = [[[self._rows.get(t.format(a, b), 0) for t in templates] for b in history] for a in history]
        self._after_tags = self._weights[by_history].sum(axis=2, dtype=np.int32)

        joint = {row: name.split(" ", 4)[3:] for name, row in self._rows.items() if name.startswith("i-1 tag+i word ")}
        self._words = {word: number for number, word in enumerate(dict.fromkeys(word for _, word in joint.values()), 1)}
        self._word_after_tag = np.zeros((len(self._words) + 1, len(history)), np.int32)
        for row, (tag, word) in joint.items():
            self._word_after_tag[self._words[word], history[tag]] = row

    def tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        starts = range(0, len(sentences), _SENTENCES)
        return [tags for start in starts for tags in self._tag(sentences[start : start + _SENTENCES])]

    def _tag(self, sentences: Sequence[Sequence[str]]) -> list[list[str]]:
        flat = list(chain.from_iterable(sentences))
        numbers = {word: number for number, word in enumerate(dict.fromkeys(flat), 4)}
        words = [*_BEFORE, *_AFTER, *[_TREEBANK.get(word) or word.replace("’", "'") for word in numbers]]
        plain = [*words[:4], *map(_normalised, words[4:])]

        # Each sentence is laid out between its two start and two end marks.
        lengths = np.array([len(sentence) for sentence in sentences])
        firsts = np.cumsum(lengths + 4) - lengths - 2
        places = np.arange(len(flat)) + np.repeat(4 * np.arange(len(sentences)) + 2, lengths)
        text = np.zeros(len(flat) + 4 * len(sentences), np.intp)
        text[places] = list(map(numbers.__getitem__, flat))
        text[firsts - 1], text[firsts + lengths], text[firsts + lengths + 1] = 1, 2, 3
        tags = np.array([self._fixed.get(word, -1) for word in words])[text]
        tags[firsts - 1], tags[firsts - 2] = len(self._tags), len(self._tags) + 1

        around = self._word_scores(words, plain)
        joint = np.array([self._words.get(word, 0) for word in plain])
        for position in range(lengths.max()):
            at = firsts[lengths > position] + position
            at = at[tags[at] < 0]
            scores = self._after_tags[tags[at - 1], tags[at - 2]]
            scores += self._weights[self._word_after_tag[joint[text[at]], tags[at - 1]]]
            for offset, table in around.items():
                scores += table[text[at + offset]]
            tags[at] = scores.argmax(axis=1)
        names = np.array([_PENN.get(tag, tag) for tag in self._tags], object)[tags[places]].tolist()
        return [names[start:end] for start, end in pairwise([0, *accumulate(map(len, sentences))])]

    def _word_scores(self, words: list[str], plain: list[str]) -> dict[int, NDArray[np.int32]]:
        """For each offset, what every distinct word adds to the scores of the word that far from it."""

        def weights(feature: str, values: list[str]) -> NDArray[np.int32]:
            return self._weights[[self._rows.get(feature + value, 0) for value in values]]

        endings = [word[-3:] for word in plain]
        spelling = weights("i suffix ", [word[-3:] for word in words]) + weights("i pref1 ", [w[:1] for w in words])
        return {
            -2: weights("i-2 word ", plain),
            -1: weights("i-1 word ", plain) + weights("i-1 suffix ", endings),
            0: weights("i word ", plain) + spelling,
            1: weights("i+1 word ", plain) + weights("i+1 suffix ", endings),
            2: weights("i+2 word ", plain),
        }


def _normalised(word: str) -> str:
    if "-" in word and word[0] != "-":
        return "!HYPHEN"
    if word[:1].isdigit():
        return "!YEAR" if len(word) == 4 and word.isdigit() else "!DIGITS"
    return word.lower()


@cache
def load_tagger() -> Tagger:
    names = [f"averaged_perceptron_tagger_eng.{part}.json" for part in ("weights", "tagdict", "classes")]
    return Tagger(*[msgspec.json.decode(read(TAGGER, name)) for name in names])
