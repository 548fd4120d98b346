"""Blocks: the stretches of running text that no sentence runs out of."""

import re
from collections.abc import Iterator

from msgspec import Struct

import discoframe as df

_LINE = re.compile(r"([\ufeff> \t\xa0]*+)([^\r\n\u2028\u2029\f]*+)(\r\r?\n|.|\Z)", re.DOTALL)
_TIME = r"\[?(?:[\d/.-]{6,10},?\ )?\d\d?:\d\d(?::\d\d)?(?:\ ?[AaPp][Mm])?\]?"
_NAME = r"(?:[A-Z][\w.'’-]{0,20}+(?:\ [A-Z][\w.'’-]{0,20}+){0,2}|@?\w[\w.-]{0,20}+)"
_LINK = "(?i:but|so|yet|because|however|therefore|thus|hence|consequently|nevertheless):"
_MARKER = re.compile(
    rf"""
      (?P<heading> \#{{1,6}} \s+ )
    | (?P<item> (?: [-*+•◦▪‣–] (?:\ \[[ xX]\])? | \(? (?:\d{{1,3}}|[a-z]|[ivx]{{2,4}}) \) | (?:\d{{1,3}}|[a-z])\.
                  | \d{{1,3}} (?:\.\d{{1,3}}){{1,4}} \.? (?=\s+[A-Z"“(]) ) \s+ )
    | (?= < | [^:]{{0,90}}+: )  # for speed
      (?: (?P<turn> (?: {_TIME} \ (?:-\ )? (?: <{_NAME}> | {_NAME}: ) | <{_NAME}>
                      | {_NAME} \ [(\[] {_TIME} \)? :? ) \s+ )
        | (?P<label> (?!{_LINK}) \*{{0,2}} {_NAME} \*{{0,2}} : \*{{0,2}} \s+ ) )
    """,
    re.VERBOSE,
)
_NOT_TEXT = re.compile(r"\|.*\|$|[-=_*~+#|: ]{2,}$")
_UNFINISHED = re.compile(
    r"\b(?:an?|the|of|to|in|on|at|by|for|from|with|and|or|but|that|because|if|when|as|so|is|was|Mrs?\.|Ms\.|Dr\.)$"
)
_NARROWEST_WRAP, _WIDEST_WRAP = 36, 130
_FULL = 0.75
"""The share of the paragraph's width that a wrapped line and the next word fill, at the least."""

_FRONT_MATTER = re.compile(r"\ufeff?---\r?\n[\w-]+:.*\n(?:.*\S.*\n){0,100}?---\r?\n")

_FULL_LINE = r"(?: (?<=.{62}\n) | (?<=.{55}\n)(?=\S{7}) ) (?<!.{81}\n) (?!.{81})"
_LAID_OUT = re.compile(
    rf"""
    \n (?!
        \n | [a-z] (?<=..\n.) [a-z]++ [,.;]?+ \ \w | [A-Z] (?<=\n\n.) [a-z]*+ \ [a-z]  # most lines, first for speed
      | \r?(?:\n|\Z)
      | (?: (?:(?<=\n\n)|(?<=\n\r\n)) (?![a-z]) | (?<!\n\n)(?<!\n\r\n) (?: (?=[a-z]) | {_FULL_LINE} ) )
        (?: [A-Za-z][a-z]*+,?\ [a-z] | (?=[\w"“‘'(]) (?!_|{_MARKER.pattern}) )
    )
    """,
    re.VERBOSE,
)
"""The break before a line that neither opens a plain paragraph nor plainly goes on with one."""
_BLANK_LINE = re.compile(r"\n\r?\n")


class _Line(Struct, frozen=True, gc=False):
    start: int
    text: str
    depth: int
    """How many times it has been quoted."""


def blocks(text: str) -> Iterator[df.Range]:
    """A run of plain paragraphs is one block: reading it line by line would take most of the time of mining."""
    at = front.end() if (front := _FRONT_MATTER.match(text)) else 0
    other_breaks = any(map(text.__contains__, "\f\u2028\u2029")) or ("\r" in text and "\r\n" not in text)
    if other_breaks or ("`" in text and "```" in text):
        yield from blocks_by_line(text, at, len(text))
        return
    padded = f"\n\n{text}"
    while found := _LAID_OUT.search(padded, at + 1):
        line = found.end() - 2
        start = max(at, text.rfind("\n\n", at, line))
        start = max(start, text.rfind("\n\r\n", start, line))
        if at < start:
            yield at, start
        at = blank.end() if (blank := _BLANK_LINE.search(text, line)) else len(text)
        yield from blocks_by_line(text, start, at)
    if at < len(text):
        yield at, len(text)


def blocks_by_line(text: str, first: int, last: int) -> Iterator[df.Range]:
    for lines in _paragraphs(text, first, last):
        width = max([len(line.text) for line in lines])
        start, end, kind, before = 0, 0, None, ""
        markers = [_MARKER.match(line.text) for line in lines]
        is_list = sum([marker.lastgroup == "item" for marker in markers if marker]) > 1
        for line, found in zip(lines, markers, strict=True):
            marker = found
            # A lone number or dash that wrapping has brought to the start of a line is no bullet.
            if marker and marker.lastgroup == "item" and not is_list and _runs_on(before, line.text, width):
                marker = None
            # "word:" at the start of a wrapped line is no speaker.
            if marker and marker.lastgroup == "label" and not (kind == "label" or _may_end(before, width)):
                marker = None
            if marker or not before or kind == "heading" or _stands_alone(before, line.text, width):
                if before:
                    yield start, end
                start, kind = (line.start + marker.end(), marker.lastgroup) if marker else (line.start, None)
            end, before = line.start + len(line.text), line.text
        yield start, end


def _paragraphs(text: str, first: int, last: int) -> Iterator[list[_Line]]:
    """Runs of lines at one depth of quotation, without blank lines, rules, table rows or fenced code."""
    lines: list[_Line] = []
    in_code = False
    for match in _LINE.finditer(text, first, last):
        line = _Line(match.start(2), match[2].rstrip(), match[1].count(">"))
        if fence := line.text.startswith("```") and "`" not in line.text.lstrip("`"):
            # A fence that is never closed hides nothing.
            in_code = not in_code and text.find("```", match.end()) >= 0
        wanted = line.text and not (fence or in_code or _NOT_TEXT.match(line.text))
        if lines and not (wanted and line.depth == lines[-1].depth):
            yield lines
            lines = []
        if wanted:
            lines.append(line)
        if lines and match[3] == "\u2029":
            yield lines
            lines = []
    if lines:
        yield lines


def _may_end(line: str, width: int) -> bool:
    return len(line) < _FULL * width or line.endswith((".", "!", "?"))


def _runs_on(line: str, following: str, width: int) -> bool:
    filled = len(line) + len(following.partition(" ")[0]) >= max(_FULL * width, _NARROWEST_WRAP)
    return filled and width <= _WIDEST_WRAP and not line.endswith((".", "!", "?", ":"))


def _stands_alone(line: str, following: str, width: int) -> bool:
    """Whether the writer ended the line, as after a heading or a greeting, and did not just run out of room."""
    if following[0].islower():
        return False
    had_room = width > _WIDEST_WRAP or len(line) + len(following.partition(" ")[0]) < _FULL * width
    return had_room and not _UNFINISHED.search(line[-10:])
