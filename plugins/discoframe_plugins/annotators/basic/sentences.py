"""Sentence boundaries, found by one regular expression so that whole corpora pass at the speed of reading."""

import re
from collections.abc import Iterable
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


def _boundary(next_letter: str) -> re.Pattern[str]:
    """The group is the white space between two sentences."""
    return re.compile(
        rf"""
        [.!?…\n。！？]
        (?:
            (?<=\n) (?=[^\S\n]*\n)
          | (?<=[。！？]) [」』”）]*
          | (?<=[.!?…]) (?=[\s"'”’»)\]\[])
            (?:
                (?<=\w\w\w\w\w\w\w\w\w\.) {_CLOSERS} (?=\s+{_OPENING}{next_letter})
              | {_not_after(_NEVER_LAST)}
                (?:
                    (?<!\b[A-Z]\.) {_not_after(_SOMETIMES_LAST)} {_CLOSERS} (?=\s+{_OPENING}{next_letter})
                  | (?<=\ [.!?]) (?<!\.\ \.) (?=\s+\w)
                  | {_CLOSERS} (?=\s+{_OPENING}(?:{_OPENERS.replace(" ", "|")})[\s,])
                )
            )
        )
        (\s*)
        """,
        re.VERBOSE,
    )


_CASED = _boundary(r"""[^\sa-zà-öø-ÿа-яα-ω.,;:!?)\]"'”’“‘«(\[`]""")
_UNCASED = _boundary(r"\w")


def sentence_bounds(text: str) -> list[df.Range]:
    """Each sentence's range, without the white space around it. A blank line always ends a sentence."""
    boundary = _UNCASED if text.islower() else _CASED
    bounds = []
    start = len(text) - len(text.lstrip("\ufeff \t\r\n"))
    for end, following in [*[match.span(1) for match in boundary.finditer(text, start)], (len(text), 0)]:
        if start < end and text[end - 1].isspace():
            end = start + len(text[start:end].rstrip())
        if start < end:
            bounds.append((start, end))
        start = following
    return bounds
