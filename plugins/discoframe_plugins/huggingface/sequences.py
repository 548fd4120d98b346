"""Spans as sequences of token ids, cut to length and batched."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

_CHUNK = 4096
_SORTED_BATCHES = 50
"""So many training batches are sorted together: enough to leave little padding, few enough to differ by epoch."""


class Tokens(NamedTuple):
    ids: NDArray[np.int32]
    segments: NDArray[np.int8]


class Sequencer:
    """Tokenises one span or two, and puts the model's own separators around them."""

    def __init__(self, description: str) -> None:
        self.description = description
        self._tokenizer = Tokenizer.from_str(description)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # A "[SEP]" in the text is text.
        self._tokenizer.encode_special_tokens = True

    def __call__(self, sides: Sequence[Sequence[str]], length: int) -> list[Tokens]:
        """`sides` is one list of texts, or the left and the right ones. No sequence is longer than `length`."""
        frame = self._frame(len(sides))
        room = length - sum(len(ids) for side, _, ids in frame if side is None)
        sequences = []
        for start in range(0, len(sides[0]), _CHUNK):
            for each in zip(*[self.ids(texts[start : start + _CHUNK]) for texts in sides], strict=True):
                spans = shortened(each, room)
                ids, segments = [], []
                for side, segment, fixed in frame:
                    piece = fixed if side is None else spans[side]
                    ids += piece
                    segments += [segment] * len(piece)
                sequences.append(Tokens(np.array(ids, np.int32), np.array(segments, np.int8)))
        return sequences

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        """The tokens of each text, without separators."""
        return [each.ids for each in self._tokenizer.encode_batch_fast(list(texts), add_special_tokens=False)]

    def is_unknown(self, token: int) -> bool:
        """Whether the token stands for text that the vocabulary lacks."""
        added = self._tokenizer.get_added_tokens_decoder().get(token)
        return bool(added and added.special)

    def edges(self) -> tuple[list[int], list[int]]:
        """The separators before and after a single text."""
        runs = self._frame(1)
        first, last = ([] if side is not None else ids for side, _, ids in (runs[0], runs[-1]))
        return first, last

    def _frame(self, spans: int) -> list[tuple[int | None, int, list[int]]]:
        """Each run of the model's layout: its span, or None for separators; its segment; and its ids."""
        probe = self._tokenizer.encode("a", "a" if spans == 2 else None)
        runs = groupby(zip(probe.sequence_ids, probe.type_ids, probe.ids, strict=True), lambda token: token[:2])
        return [(side, segment, [token[2] for token in run]) for (side, segment), run in runs]


def shortened(spans: Sequence[list[int]], room: int) -> Sequence[list[int]]:
    """The spans cut to `room` tokens in all. The longer one loses its middle, since cues stand at the edges."""
    total = sum(map(len, spans))
    if total <= room:
        return spans
    shares = [max(room // len(spans), room - (total - len(span))) for span in spans]
    return [
        span if len(span) <= share else span[: share - share // 2] + span[len(span) - share // 2 :]
        for span, share in zip(spans, shares, strict=True)
    ]


def lengths_of(sequences: Sequence[Tokens]) -> NDArray[np.int64]:
    return np.array([len(each.ids) for each in sequences], np.int64)


def sorted_batches(lengths: NDArray[np.int64], tokens: int) -> list[NDArray[np.int64]]:
    """Rows of like length, in batches of at most `tokens` once padded."""
    order, batches = np.argsort(-lengths, kind="stable"), []
    while len(order):
        size = max(1, tokens // max(1, int(lengths[order[0]])))
        batches.append(order[:size])
        order = order[size:]
    return batches


def shuffled_batches(lengths: NDArray[np.int64], size: int, random: np.random.Generator) -> list[NDArray[np.int64]]:
    """Every row once, in random batches of `size` rows of like length."""
    order, batches = random.permutation(len(lengths)), []
    for pool in np.split(order, range(size * _SORTED_BATCHES, len(order), size * _SORTED_BATCHES)):
        batches += np.split(pool[np.argsort(lengths[pool], kind="stable")], range(size, len(pool), size))
    return [batches[i] for i in random.permutation(len(batches))]
