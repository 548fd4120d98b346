"""From placed lines to paragraphs. A PDF records only where each letter stands, so the layout must tell."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from discoframe_plugins.annotators.basic.markup import PAD, rejoined

_PAGE_NUMBER = re.compile(r"(?i)\W*(?:(?:page|p\.)\s*)?(?:\d+|[ivx]+)(?:\s*(?:of|/)\s*\d+)?\W*")
_DIGITS = re.compile(r"\d+")
_STOP = re.compile(r"""[.!?:]["”’')\]]*\d{0,3}\Z""")
_BULLET = re.compile(r"[•◦▪‣●○■] ")
_NUMBERED = re.compile(r"(?:[-–*]|\(?(?:\d{1,3}|[a-z]|[ivx]{2,4})\)|\d{1,3}\.) ")
_NEARBY = 6
"""A column's right edge is that of the longest of so many lines on either side."""


class Line(NamedTuple):
    text: str
    left: float
    right: float
    bottom: float
    size: float
    """The height of its type."""
    first_word: float
    """The width of its first word."""
    in_margin: bool
    """Whether it is near the page's top or bottom."""


Page = list[Line]


def without_furniture(pages: Sequence[Page]) -> list[Page]:
    """Without page numbers, and without what stands in the margins of many pages."""

    def key(line: Line) -> tuple[str, int]:
        return line.text if _STOP.search(line.text) else _DIGITS.sub("0", line.text), round(line.bottom / 4)

    counts = Counter(each for page in pages for each in {key(line) for line in page if line.in_margin})
    often = min(max(2, len(pages) // 3), 4)
    return [
        [
            line
            for line in page
            if not (line.in_margin and (_PAGE_NUMBER.fullmatch(line.text) or counts[key(line)] >= often))
            # A page that holds nothing but sentences in its margin has no running head.
            or (_STOP.search(line.text) and all(each.in_margin for each in page))
        ]
        for page in pages
    ]


def joined(pages: Sequence[Page]) -> tuple[str, tuple[int, ...]]:
    """The text, with a blank line between paragraphs, and where each page starts in it."""
    lines = [line for page in pages for line in page]
    separators = _separators(lines)
    parts: list[str] = []
    starts, size = [], 0
    for page in pages:
        starts.append(size)
        for line in page:
            separator = next(separators)
            if separator == " " and parts[-1][-1] in "-\u2010\xad" and parts[-1][-2:-1].isalnum():
                separator = ""
                if PAD in rejoined(f"{parts[-1][-20:]}\n{line.text[:20]}"):
                    parts[-1], size = parts[-1][:-1], size - 1
            parts.append(separator + line.text)
            size += len(parts[-1])
    return "".join(parts), tuple(starts)


def _separators(lines: Sequence[Line]) -> Iterator[str]:
    """What stands before each line."""
    leading, in_list = _leading(lines), False
    for number, line in enumerate(lines):
        above = lines[number - 1]
        is_item = _BULLET.match(line.text) or (_NUMBERED.match(line.text) and (in_list or _STOP.search(above.text)))
        nearby = lines[max(number - _NEARBY, 0) : number + _NEARBY]
        if number and not is_item and _runs_on(above, line, nearby, leading):
            yield " "
        else:
            yield "" if not number else "\n" if is_item and in_list else "\n\n"
            in_list = bool(is_item)


def _leading(lines: Sequence[Line]) -> float:
    """The usual step from a line to the next inside a sentence, in heights of their type."""
    steps = Counter(
        round((above.bottom - below.bottom) / below.size, 1)
        for above, below in pairwise(lines)
        if below.text[0].islower() and 0.5 < (above.bottom - below.bottom) / below.size < 3
    )
    return steps.most_common(1)[0][0] if steps else 1.2


def _runs_on(above: Line, line: Line, nearby: Sequence[Line], leading: float) -> bool:
    step, ended = (above.bottom - line.bottom) / line.size, _STOP.search(above.text)
    # A line of code or of italics is measured a little differently from its paragraph.
    tolerance = 0.3 if not ended and 0.5 < step < leading + 0.3 else 0.12
    if abs(above.size - line.size) > tolerance * line.size:
        return False
    if abs(step) < 0.5:
        return False  # It is the next cell of a table.
    if line.text[0].islower() and not ended:
        return step < leading + 2
    if step > leading + 0.25 or (
        ended and line.left - above.left > 0.7 * line.size and step > 0 and not _is_item(above)
    ):
        return False
    if step < 0 and above.right - above.left < 10 * line.size:
        return False  # It is too narrow for a column of running text.
    edge = max(each.right for each in nearby if (each.left < above.right and each.right > above.left) or each is above)
    room = edge - above.right - line.first_word
    # Lines that were broken by their count of letters end unevenly.
    return room < (line.size if ended else max(line.size, 0.2 * (edge - above.left)))


def _is_item(line: Line) -> bool:
    return bool(_BULLET.match(line.text) or _NUMBERED.match(line.text))
