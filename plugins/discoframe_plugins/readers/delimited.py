"""Splitting delimited text into Arrow columns, for as long as the text is regular.

It is regular while it is UTF-8, every row has as many cells as the header, and each quote opens a cell, closes one or
is doubled. Any other text is left to the readers of single rows. Arrow's own reader would silently mend a stray quote,
and gives no line numbers. The search that finds those two gives the cells as well.
"""

import csv
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import Self, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from attrs import frozen

import discoframe as df
from discoframe_plugins.readers import arrays
from discoframe_plugins.readers.arrays import Array, Integers

T = TypeVar("T")

_LF, _CR, _QUOTE = b'\n\r"'


@frozen(eq=False)
class Cells:
    """Some rows, none of whose cells is a Python string."""

    _texts: Array
    _places: Integers
    """For each row and column, the position of the cell among the texts."""
    lines: Integers
    """The line on which each row starts."""

    @classmethod
    def of(cls, rows: Sequence[tuple[int, list[str]]], width: int) -> Self:
        """From the line and the cells of each row, which has so many or more."""
        texts = arrays.from_texts(list(chain.from_iterable(cells[:width] for _, cells in rows)))
        return cls(texts, np.arange(len(texts)).reshape(-1, width), np.array([line for line, _ in rows]))

    def column(self, number: int) -> Array:
        return self._texts.take(arrays.from_integers(self._places[:, number]))

    def rows(self, chosen: Integers) -> Iterator[tuple[int, list[str]]]:
        """The line and the cells of some rows."""
        cells = self._texts.take(arrays.from_integers(self._places[chosen].ravel())).to_pylist()
        width = self._places.shape[1]
        return ((line, cells[n * width : (n + 1) * width]) for n, line in enumerate(self.lines[chosen].tolist()))


def regular_cells(
    source: df.Source, start: int, delimiter: str, width: int, quoted: bool, rest: Callable[[int], Iterator[T]]
) -> Iterator[Cells | T]:
    """The rows after line `start`. Where they cease to be regular, `rest` is told how many lines are done."""
    skipped, waiting = 0, b""
    for block in source.byte_blocks():
        at = 0
        while skipped < start and at < len(block):
            at, skipped = block.find(b"\n", at) + 1 or len(block), skipped + 1
        if block.count(b"\r", 0, at) != block.count(b"\r\n", 0, at):
            break
        data = waiting + block[at:].removeprefix(BOM_UTF8)
        if not (found := _split(data if data[-1:] in b"\n" else data + b"\n", start, delimiter, width, quoted)):
            break
        cells, size, lines = found
        if len(cells.lines):
            yield cells
        start, skipped, waiting = start + lines, skipped + lines, data[size:]
    else:
        if not waiting:
            return
    yield from rest(start)


def _split(data: bytes, start: int, delimiter: str, width: int, quoted: bool) -> tuple[Cells, int, int] | None:
    """The whole rows in some lines, with the numbers of bytes and of lines that they take; or None if irregular."""
    codes, comma = np.frombuffer(data, np.uint8), ord(delimiter)
    is_mark = codes <= _CR
    for code in {comma, *[_QUOTE] * quoted} - {*range(_CR)}:
        is_mark |= codes == code
    kinds = codes.take(marks := np.flatnonzero(is_mark))
    is_quote = kinds == _QUOTE
    quotes, inside = marks[is_quote], np.logical_xor.accumulate(is_quote)
    # The byte before the first is the last, which is a line feed.
    before, after = codes[quotes[::2] - 1], codes[quotes[1::2] + 1]
    stray = np.concatenate((before, after)).tobytes().translate(None, bytes([_LF, _CR, _QUOTE, comma]))
    if stray or not kinds.all() or (codes[marks[kinds == _CR] + 1] != _LF).any() or not arrays.is_utf8(data):
        return None

    is_feed = kinds == _LF
    lines = np.concatenate(([0], np.flatnonzero(~inside[is_feed]) + 1))
    size = int(marks[is_feed][lines[-1] - 1]) + 1 if lines[-1] else 0
    ends = marks[(is_feed | (kinds == comma)) & ~inside & (marks < size)]
    starts, lasts = np.concatenate(([0], ends + 1))[:-1], np.flatnonzero(codes[ends] == _LF)
    ends = ends - (codes[ends - 1] == _CR)
    counts = np.diff(lasts, prepend=-1)
    filled = (counts > 1) | (starts[lasts] < ends[lasts])
    longest = (ends - starts).max(initial=len(data) - size)
    if (counts[filled] != width).any() or (quoted and longest > csv.field_size_limit()):
        return None

    enclosed = (codes[starts] == _QUOTE) & quoted
    texts = arrays.from_bytes(data, np.column_stack((starts + enclosed, ends - enclosed)).ravel())
    places = np.arange(0, 2 * len(starts), 2)
    escapes = np.concatenate((quotes[1::2][after == _QUOTE], marks[inside & (kinds == _CR)]))
    if len(escaped := np.unique(ends.searchsorted(escapes[escapes < size]))):
        mended = texts.take(arrays.from_integers(places[escaped]))
        mended = pc.replace_substring(pc.replace_substring(mended, '""', '"'), "\r\n", "\n")
        places[escaped] = len(texts) + np.arange(len(escaped))
        texts = pa.concat_arrays([texts, mended])
    cells = Cells(texts, places[filled.repeat(counts)].reshape(-1, width), start + 1 + lines[:-1][filled])
    return cells, size, int(lines[-1])
