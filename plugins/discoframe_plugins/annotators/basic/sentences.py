"""Sentence boundaries, found by regular expressions so that whole corpora pass at the speed of reading."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import groupby

import discoframe as df

TITLES = (  # noqa: SIM905
    "Mr Mrs Ms Messrs Dr Prof Rev Hon Gen Col Lt Maj Capt Cmdr Sgt Adm Gov Sen Rep Pres St Mt Ft Mme Mlle"
).split()
_NEVER_LAST = [*TITLES, "e.g", "i.e", "cf", "Cf", "vs", "v", "viz", "E.g", "I.e"]
_SOMETIMES_LAST = (  # noqa: SIM905
    "Inc Corp Co Ltd Bros Jr Sr Esq Dept Univ Assn Ave Blvd Rd No Nos Fig Figs Eq Vol Ch Sec Art Op Ed Eds "
    "Jan Feb Apr Aug Sep Sept Oct Nov Dec Calif Fla Mass Mich Minn Penn Conn Tenn Ariz Colo Ill Va Ga Md Pa "
    "etc al approx ca pp vol fig figs eq ch ed eds sp spp sq ft lb lbs oz a.m p.m Ph.D"
).split()
_OPENERS = (
    "A An The This That These Those There Then I We You He She It They His Her Its Our Their My In On At For As If "
    "When While After Before And But Yet So Thus Hence However Therefore Although Though Because Nevertheless "
    "Nonetheless Consequently Accordingly Still Some Many Most What Why How By With To"
)


def _not_after(words: Iterable[str]) -> str:
    """Look-behinds must have a fixed width, so there is one for each length."""
    groups = groupby(sorted(words, key=len), len)
    return "".join(rf"(?<!\b(?:{'|'.join(map(re.escape, group))})\.)" for _, group in groups)


# A closing straight quote may stand apart from its stop in tokenised text, and brackets may hold a citation.
_CLOSERS = r"""(?:["'”’»)\]]|\ [”’)\]](?=\s)|\ ["'](?=\ ["']\ )|\ ?\[\ ?\d{1,3}\ ?\]){0,6}+"""
_OPENING = r"""(?:["'“‘«(\[`]{1,3}\ ?)?"""
_CAPITAL = r"""[^\sa-zà-öø-ÿа-яα-ω.,;:!?)\]"'”’“‘«(\[`]"""


@cache
def _boundary(stop: str, cased: bool) -> re.Pattern[str]:
    """The boundaries at one kind of stop. The group is the white space between the two sentences.

    A search for a single character is several times as fast as one for a set, so each stop has its own.
    """
    if stop == "\n":
        return re.compile(r"\n(?=[^\S\n]*\n)(\s*)")
    if not stop.isascii() and stop != "…":
        return re.compile(rf"{stop}[」』”）]*(\s*)")
    usual = rf"{_CLOSERS}(?=\s++{_OPENING}{_CAPITAL if cased else '[^ ]'})"
    spaced = rf"(?<=\ {re.escape(stop)})(?<!\.\ \.)(?=\s++\w)"
    if stop != ".":
        return re.compile(rf"{re.escape(stop)}(?:{usual}|{spaced})(\s*)")
    return re.compile(
        rf"""
        \. (?=[\s"'”’»)\]\[])
        (?:
            (?<=[a-z]{{7}}\.) {usual}
          | {_not_after(_NEVER_LAST)}
            (?:
                (?<!\b[A-Z]\.) {_not_after(_SOMETIMES_LAST)} {usual}
              | {spaced}
              | {_CLOSERS} (?=\s++{_OPENING}(?:{_OPENERS.replace(" ", "|")})[\s,])
            )
        )
        (\s*)
        """,
        re.VERBOSE,
    )


def sentence_bounds(text: str) -> list[df.Range]:
    """Each sentence's range, without the white space around it. A blank line always ends a sentence."""
    cased = not text.islower()
    gaps = [match.span(1) for stop in ".!?…\n。！？" if stop in text for match in _boundary(stop, cased).finditer(text)]
    bounds = []
    start = len(text) - len(text.lstrip("\ufeff").lstrip())
    for end, following in [*sorted(gaps), (len(text), 0)]:
        if start < end:
            bounds.append((start, start + len(text[start:end].rstrip()) if text[end - 1].isspace() else end))
            start = following
    return bounds
