"""The lines of a PDF's page, with their places, in the order in which they were drawn."""

import re
from collections.abc import Iterator
from itertools import pairwise
from math import prod
from statistics import median, median_low
from typing import Any, NamedTuple

from pypdfium2 import raw

from discoframe_plugins.readers.pdf.paragraphs import Line

_WORD = re.compile(r"[^\s\x00\x02\ufffe]+[\x02\ufffe]?")
"""PDFium gives either of those marks for a hyphen at the end of a line."""
_SPELLING = str.maketrans({"\x02": "-", "\ufffe": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
_PRIVATE = re.compile("[\ue000-\uf8ff]")
"""Word draws its bullets with such characters."""
_MARGIN = 0.1
_FEWEST_WORDS = 12


class _Word(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    size: float


def lines_of(page: Any) -> list[Line]:
    """Cells that stand side by side are lines of their own."""
    _, low, _, high = page.get_bbox()
    rows: list[list[_Word]] = []
    for word in _words(page.get_textpage()):
        last = rows[-1][-1] if rows else None
        if last and abs(word.bottom - last.bottom) < 0.6 * max(word.size, last.size) and word.left > last.left:
            rows[-1].append(word)
        else:
            rows.append([word])
    lines = []
    for words in (cell for row in rows for cell in _cells(row)):
        bottom, size = median([word.bottom for word in words]), median([word.size for word in words])
        in_margin = not _MARGIN < (bottom + size / 2 - low) / (high - low or 1) < 1 - _MARGIN
        text = " ".join([word.text for word in words])
        lines.append(
            Line(text, words[0].left, words[-1].right, bottom, size, words[0].right - words[0].left, in_margin)
        )
    return lines


def is_scan(page: Any, lines: list[Line]) -> bool:
    """Whether a picture fills most of the page. A scanner may stamp a few words on it."""
    if sum(len(line.text.split()) for line in lines) >= _FEWEST_WORDS:
        return False
    pictures = [each.get_bounds() for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in pictures)
    return bool(area > prod(page.get_size()) / 2)


def _words(page: Any) -> Iterator[_Word]:
    """Characters are fetched one by one, since the positions in PDFium's whole text are not those of their boxes."""
    codes = [raw.FPDFText_GetUnicode(page.raw, at) for at in range(page.count_chars())]
    for word in _WORD.finditer("".join([chr(min(code, 0x10FFFF)) for code in codes])):
        left, bottom, _, top = page.get_charbox(word.start(), loose=True)
        right = page.get_charbox(word.end() - 1, loose=True)[2]
        text = word[0].translate(_SPELLING).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        yield _Word("•" if _PRIVATE.fullmatch(text) else text, left, right, bottom, max(top - bottom, 1))


def _cells(row: list[_Word]) -> Iterator[list[_Word]]:
    """A row is cut at gaps that are far wider than its spaces, except after a bullet or a number."""
    gaps = [second.left - first.right for first, second in pairwise(row)]
    space, start = median_low(gaps or [0]), 0
    for end, gap in enumerate(gaps, 1):
        after_a_bullet = end == 1 and len(row[0].text) <= 4 and not row[0].text[-1].isalnum()
        # A justified line has wide spaces too, but all alike.
        stands_out = gap > max(2.6 * space, 0.5 * row[end].size)
        is_wide = stands_out or (gap > 2.5 * row[end].size and not row[end].text.islower())
        if is_wide and not after_a_bullet:
            yield row[start:end]
            start = end
    yield row[start:]
