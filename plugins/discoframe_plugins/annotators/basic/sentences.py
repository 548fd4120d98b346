"""Sentence boundaries, found by regular expressions so that whole corpora pass at the speed of reading."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import compress, groupby, repeat
from operator import lt

import discoframe as df
from discoframe_plugins.annotators.basic.markup import EMOJI

TITLES = (  # noqa: SIM905
    "Mr Mrs Ms Messrs Dr Prof Rev Hon Gen Col Lt Maj Capt Cmdr Sgt Adm Gov Sen Rep Pres St Mt Ft Mme Mlle"
).split()
_NEVER_LAST = [*TITLES, "e.g", "i.e", "cf", "Cf", "vs", "v", "viz", "E.g", "I.e"]
_SOMETIMES_LAST = (  # noqa: SIM905
    "Inc Corp Co Ltd Bros Jr Sr Esq Dept Univ Assn Ave Blvd Rd No Nos Fig Figs Eq Vol Ch Sec Art Op Ed Eds "
    "Jan Feb Apr Aug Sep Sept Oct Nov Dec Calif Fla Mass Mich Minn Penn Conn Tenn Ariz Colo Ill Va Ga Md Pa "
    "Acct Fin Govt Intl Natl Mgmt Admin Assoc Inst Div Comm Econ Eng Sci Soc Mfg Bldg Ste Apt Hwy Ext Tel Ref Refs "
    "Eqs Suppl Mar Jun Jul Tues Thurs dept govt acct incl excl avg resp "
    "etc al approx ca pp vol fig figs eq ch ed eds sp spp sq ft lb lbs oz a.m p.m Ph.D"
).split()
_LETTERED = ["[Vv]itamin", "[Hh]epatitis", "[Pp]lan", "[Gg]roup", "[Tt]ype", "[Gg]rade", "Appendix", "Exhibit", "War"]
"""After these, a capital is no initial."""
_OPENERS = (
    "A An The This That These Those There Then I We You He She It They His Her Its Our Their My In On At For As If "
    "When While After Before And But Yet So Thus Hence However Therefore Although Though Because Nevertheless "
    "Nonetheless Consequently Accordingly Still Some Many Most What Why How By With To"
)


def _not_after(words: Iterable[str]) -> str:
    """Look-behinds must have a fixed width, so there is one for each length."""
    groups = groupby(sorted(words, key=len), len)
    return "".join(rf"(?<!\b(?:{'|'.join(map(re.escape, group))})\.)" for _, group in groups)


def _after(patterns: Iterable[str]) -> str:
    return f"(?:{'|'.join(f'(?<={pattern})' for pattern in patterns)})"


# A closing straight quote may stand apart from its stop in tokenised text, and brackets may hold a citation.
_CLOSERS = r"""(?:["'”’»)\]]|\ [”’)\]](?=\s)|\ ["'](?=\ ["']\ )|\ ?\[\ ?\d{1,3}\ ?\]){0,6}+"""
_OPENING = r"""(?:["'“‘«(\[`]{1,3}\ ?)?"""
_CAPITAL = r"""[^\sa-zà-öø-ÿа-яα-ω.,;:!?)\]"'”’“‘«(\[`&=%/×]"""
_OPENER = rf"(?:{_OPENERS.replace(' ', '|')})[\s,'’]"
_NOT_JOINED = "".join(rf"(?<!\.\ &\ [A-Z][a-z]{{{size}}}\.)" for size in range(1, 6))
"""What `&` joins to an abbreviation is one too."""
_UNIT = _after(
    [
        r"\d\s[KVWAJNMLCFTG]\.(?<!\b(?:1[5-9]|20)\d\d...)",
        r"[°º][CFKNSEW]\.",
        r"[°º]\s[CF]\.",
        r"\d\s(?:ft|lb|oz)\.",
        r"\d\slbs\.",
        r"\betc\.",
        *(rf"\b{word}\s[A-Z]\." for word in _LETTERED),
    ]
)
"""What looks like an initial or an abbreviation, but ends a sentence if a capitalised word follows."""
_WHOLE_WORD = _after(rf"\s[a-z]{{{size}}}[.!?]" for size in range(3, 15))
_SHORT_WORD = "|".join(
    rf"(?<=\ {'[a-z]' * size}\.)"
    + _not_after(word for word in _NEVER_LAST + _SOMETIMES_LAST if len(word) == size and word.islower())
    for size in (4, 3, 2)
)
"""A word of two to four small letters that is no abbreviation."""
_NO_SPACE = rf"""(?<=[a-z\d%)][.!?]) [”’]? (?={_OPENER}) | {_WHOLE_WORD} (?=[A-Z][a-z]+(?:,|['’]s)?\s+[a-zI])"""
"""A boundary whose space is missing. In `System.Out` and `java.util.List` there is none."""
_STOPS = f".!?…\n。！？{EMOJI}"


@cache
def _boundary(stop: str, cased: bool) -> re.Pattern[str]:
    """The boundaries at one kind of stop. The group is the white space between the two sentences.

    A search for a single character is several times as fast as one for a set, so each stop has its own.
    """
    if stop == "\n":
        return re.compile(r"(\n[^\S\n]*+\n\s*+)")
    if stop == EMOJI:
        return re.compile(rf"({EMOJI}\s*+)(?![a-z])" if cased else rf"({EMOJI}\s*+)")
    if not stop.isascii() and stop != "…":
        return re.compile(rf"{stop}[」』”）]*(\s*)")
    usual = rf"(?:(?=\s++[A-Z])|{_CLOSERS}(?=\s++{_OPENING}{_CAPITAL if cased else '[^ ]'}))"
    spaced = rf"(?<=\ {re.escape(stop)})(?<!\.\ \.)(?=\s++\w)"
    if stop != ".":
        return re.compile(rf"{re.escape(stop)}(?:{usual}|{spaced}|{_NO_SPACE})(\s*)", re.VERBOSE)
    return re.compile(
        rf"""
        \. (?=[\s"'”’»)\]\[A-Z])
        (?:
            (?: (?<={"[a-z]" * 5}\.)(?<!approx\.|Messrs\.) | (?<=[^A-Za-z]\.) | {_SHORT_WORD} )
            {usual}  # most stops, first for speed
          | {_not_after(_NEVER_LAST)}
            (?:
                (?<!\b[A-Z]\.) {_not_after(_SOMETIMES_LAST)} {_NOT_JOINED} (?!(?<=\b[a-z]\.)\ [A-Z]\.)
                (?: {usual} | {_NO_SPACE} )
              | (?=\s++{_OPENING}[A-Z][a-z]) {_UNIT}
              | {spaced}
              | {_CLOSERS} (?=\s++{_OPENING}{_OPENER})
            )
        )
        (\s*)
        """,
        re.VERBOSE,
    )


def sentence_bounds(text: str, offset: int = 0) -> list[df.Range]:
    """Each sentence's range, from `offset` on, without the white space around it. A blank line always ends one."""
    cased = not text.islower()
    starts, ends = [len(text) - len(text.lstrip("\ufeff").lstrip())], [len(text.rstrip())]
    for stop in filter(text.__contains__, _STOPS):
        boundaries = list(_boundary(stop, cased).finditer(text))
        starts += map(re.Match.end, boundaries)
        gaps = map(re.Match.start, boundaries, repeat(1))
        ends += [_before_space(text, at) if text[at - 1].isspace() else at for at in gaps] if stop.isspace() else gaps
    starts.sort()
    ends.sort()
    # A boundary that is found twice, at a stop and at a blank line, leaves an empty range.
    ranges = compress(zip(starts, ends, strict=True), map(lt, starts, ends))
    return [(offset + start, offset + end) for start, end in ranges] if offset else list(ranges)


def _before_space(text: str, at: int) -> int:
    while at and text[at - 1].isspace():
        at -= 1
    return at
