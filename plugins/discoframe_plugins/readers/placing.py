"""Where the units of `.rels` rows lie in their sentences, from the numbers of their tokens."""

from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from discoframe_plugins.readers import arrays
from discoframe_plugins.readers.arrays import Array, Integers, Mask

UNITS = [(f"s{unit}_toks", f"unit{unit}_sent", f"unit{unit}_toks") for unit in "12"]
"""For each unit, the columns of its sentence's tokens, its sentence's text, and its own tokens."""

_MOST_DIGITS = 15
_COMMA, _DASH, _SPACE = b",- "


class TokenRanges(NamedTuple):
    """The ranges in cells such as `2-8,12`, end to end. Each cell has at least one."""

    low: Integers
    high: Integers
    starts: Integers
    """The first range of each cell, and the end of the last."""
    valid: Mask
    """Which cells hold nothing but ranges."""

    @classmethod
    def of(cls, cells: Array) -> Self:
        data, offsets = arrays.to_bytes(cells)
        # With a comma after each cell and no spaces, every number ends at a comma or a dash.
        data, offsets = np.insert(data, offsets[1:], _COMMA), offsets[1:] + np.arange(len(cells))
        offsets, data = offsets - np.flatnonzero(data == _SPACE).searchsorted(offsets), data[data != _SPACE]
        ends = np.flatnonzero((data == _COMMA) | (data == _DASH))
        sizes, digits = np.diff(ends, prepend=-1) - 1, data - np.uint8(ord("0"))
        numbers, fit = np.zeros(len(ends), np.int64), sizes <= _MOST_DIGITS
        for place in range(min(sizes.max(), _MOST_DIGITS)):
            digit = digits.take(ends - 1 - place, mode="clip") * (place < sizes)
            numbers, fit = numbers + digit.astype(np.int64) * 10**place, fit & (digit < 10)
        high = np.flatnonzero(data[ends] == _COMMA)
        low, starts = np.concatenate(([0], high[:-1] + 1)), np.concatenate(([0], ends[high].searchsorted(offsets) + 1))
        valid = np.logical_and.reduceat(fit[low] & fit[high] & (sizes[low] > 0) & (high - low < 2), starts[:-1])
        return cls(numbers[low], numbers[np.where(sizes[high] > 0, high, low)], starts, valid)

    @property
    def first(self) -> Integers:
        return self.low[self.starts[:-1]]

    @property
    def last(self) -> Integers:
        return self.high[self.starts[1:] - 1]


def places(cells: Callable[[str], Array]) -> dict[str, Array]:
    """The columns `ranges` and `context` of a `RecordTable`, from a function that gives those of `UNITS`.

    Token numbers that do not fit the words, as with multiword tokens, leave the pair its own context.
    """
    # Each array has all the first units, and then all the second.
    tokens, texts, units = (pa.concat_arrays(list(map(cells, names))) for names in zip(*UNITS, strict=True))
    sentence, unit, size = TokenRanges.of(tokens), TokenRanges.of(units), len(texts) // 2
    ranges, lengths, fits = _in_sentences(sentence, unit, texts)
    fits = fits[:size] & fits[size:]
    first, last, counts = sentence.first, sentence.last, np.diff(unit.starts)
    apart = (first[:size] != first[size:]) | (last[:size] != last[size:])
    starts = np.concatenate((np.zeros(size, np.int64), np.where(apart, lengths[:size] + 1, 0)))
    ranges += starts.repeat(counts)[:, None]
    bounds = arrays.lists(arrays.from_integers(ranges.ravel()), np.full(len(ranges), 2))
    sides = arrays.lists(bounds, np.concatenate((counts, np.zeros(size, np.int64))))
    sides = [sides[:size], sides[size : 2 * size], sides[2 * size :]]
    rows, is_second = np.nonzero(np.column_stack((fits, fits & apart)))
    chosen = rows + size * is_second
    fields = [arrays.from_integers(each[chosen]) for each in (starts, starts + lengths)]
    fields += [texts.take(arrays.from_integers(chosen)), pa.nulls(len(rows), pa.string())]
    sentences = pa.StructArray.from_arrays(fields, ["start", "end", "text", "layers"])
    return {
        "ranges": pa.StructArray.from_arrays(sides, ["left", "right", "cue"], mask=arrays.from_mask(~fits)),
        "context": arrays.lists(sentences, np.bincount(rows, minlength=size)),
    }


def _in_sentences(sentence: TokenRanges, unit: TokenRanges, texts: Array) -> tuple[Integers, Integers, Mask]:
    """The characters at which each range starts and ends, the length of each sentence, and which units fit."""
    first, wanted = sentence.first, sentence.last - sentence.first + 1
    words = _Words.of(texts)
    if (words.counts != wanted).any():
        # A no-break space may lie inside a token, or stand between two.
        parted = pc.replace_substring(texts, "\xa0", " ")
        words = _Words.of(pc.if_else(arrays.from_mask(words.counts == wanted), texts, parted))
    rows = np.arange(len(texts)).repeat(np.diff(unit.starts))
    low, high = unit.low - first[rows], unit.high - first[rows]
    inside = np.logical_and.reduceat((low >= 0) & (low <= high) & (high < wanted[rows]), unit.starts[:-1])
    fits = sentence.valid & (np.diff(sentence.starts) == 1) & unit.valid & inside & (words.counts == wanted)
    ranges = np.column_stack((words.start(rows, low), words.start(rows, high + 1) - 1))
    return ranges, np.diff(words.characters(words.starts)), fits


class _Words(NamedTuple):
    """The spaces in some texts. Positions count the bytes of all the texts."""

    starts: Integers
    spaces: Integers
    firsts: Integers
    """The number of spaces before each text."""
    counts: Integers
    """The number of words in each text."""
    continuations: Integers
    """The bytes that start no character."""

    @classmethod
    def of(cls, texts: Array) -> Self:
        data, starts = arrays.to_bytes(texts)
        firsts = (spaces := np.flatnonzero(data == _SPACE)).searchsorted(starts)
        return cls(starts, spaces, firsts, np.diff(firsts) + 1, np.flatnonzero(data.view(np.int8) < -64))

    def characters(self, positions: Integers) -> Integers:
        return positions - self.continuations.searchsorted(positions)

    def start(self, rows: Integers, words: Integers) -> Integers:
        """The character at which a word of each of these texts starts. One more would start after a final space."""
        before = self.spaces.take(self.firsts[rows] + words - 1, mode="clip") if len(self.spaces) else rows
        before = np.where(words < self.counts[rows], before, self.starts[rows + 1])
        return np.where(words > 0, self.characters(before) + 1 - self.characters(self.starts[rows]), 0)
