"""Hiding what is no part of the wording: emphasis, link targets, footnote marks and the hyphens that break words.

Hidden characters become control characters that Python counts as white space. So every offset stays true, and
rules that were written for clean text need know nothing of markup.
"""

import re

import numpy as np

MARK = "\x1f"
"""Stands for markup, which belongs to the sentence that it touches."""
QUOTE = "\x1e"
"""Stands for the `>` of a quoted line, which belongs to no sentence."""
PAD = "\x1d"
"""Fills the room that is left after a broken word once it is joined."""
EMOJI = "\x1c"
"""Stands for emoji that end a sentence."""

FILLER = "\u2063"
"""Unicode's invisible separator. A reader puts it in the place of markup, so that offsets stay those of the file."""

QUOTE_MARKS = re.compile(r"[\r\n][ \t]*+(?:>[ \t]*+)++")
"""A line break inside quoted mail."""

_NUMBERS = r"[1-9]\d{0,2}+(?:[,–-]\d{1,3}){0,9}+"
_NOTE = r"""
    \[ (?<!\b[A-Za-z]\[)
    (?: \ ?[1-9]\d{0,2}(?:\ ?[,;–—-]\ ?\d{1,3}){0,20}\ ? | \^[\w-]{1,30} | (?:[Nn]ote|nb|n|fn)\ ?\d{1,3}
      | (?<=[^\s(\[]\[)[a-z](?=\](?![^\W\d])) | [a-z ]{3,30}\ needed | [a-z ]{3,25}\? | edit | update )
    \] (?: :\u200a?\d{1,4}(?:–\d{1,4})?\u200a? )?
"""
_TARGET = r"""\]\((?:[^\s()]|\([^\s()]{0,100}\)){1,1000}+(?:\ "[^"\n]{0,200}")?\)"""
_UNDERLINED = r"""(?:[^\W_]|["“‘(]) (?:[^_]|_(?=[^\W_])(?<=\w_)){0,1000}+"""
_TAGS = "a|b|i|u|p|br|em|strong|span|code|mark|sup"

# A pattern is tried only if the text has the character that it is listed under.
# All of a match is hidden, except any group named `words`.
_RULES = [
    (first, re.compile(pattern, re.VERBOSE))
    for first, pattern in [
        (FILLER, f"{FILLER}+"),
        ("\x1b", r"\x1b\[[\d;]{0,30}m"),  # a terminal's colours
        ("<", r"<!--(?:(?!<!--)[\s\S]){0,5000}?-->"),
        ("<", rf"<sup>\[?{_NUMBERS}\]?</sup> | </?(?:{_TAGS})(?:\ [\w-]+=[^<>]{{1,500}}|\ ?/)?>"),
        ("[", rf"!\[[^\[\]]{{0,300}}+{_TARGET}"),
        ("[", rf"\[(?P<words>[^\[\]]{{1,300}}+){_TARGET}"),
        ("[", _NOTE),
        ("`", r"`(?<![\w`]`)(?P<words>[^\s`][^`'\n]{0,200}+)`(?![\w`])"),
        ("*", r"\*(?<![\w*]\*)\*{0,2}+(?P<words>[^\s*][^*]{0,1000}+)(?<!\s)\*{1,3}+(?!\w)"),
        ("*", r"\*(?:(?<![\w*]\*)\*(?=[^\s*]) | (?<=[^\s*]\*)\*(?![\w*]) | (?<=[.,;!?]\*)(?![\w*]))"),
        ("_", rf"_(?<!\w_)_{{0,2}}+(?P<words>{_UNDERLINED})(?<!\s)_{{1,3}}+(?!\w)"),
        ("~", r"~~(?P<words>[^\s~][^~]{0,1000}+)~~"),
    ]
]

# Footnote numbers that have lost their raised type, as in text copied from a PDF. The group is the number.
_AFTER_A_STOP = re.compile(
    rf"""
    \. (?=["”’)]?+[1-9]) (?<=[^\W\d]{{2}}\.|.[%)\]”"]\.)
    (?<!\b(?i:no|pp|ch|eq|op|vs|rs)\.) (?<!\b(?i:fig|vol|sec|art|ver|rev|nos)\.)
    ["”’)]? ({_NUMBERS}) (?=\s++["“]?[A-Z]|[ \t]*+(?:[\r\n]|\Z))
    """,
    re.VERBOSE,
)
_AFTER_A_COMMA = re.compile(
    rf",(?=[1-9])(?<=[^\W\d]{{3}},)({_NUMBERS})(?=\s+(?:and|but|or|so|yet|because|(?:al)?though|while|whereas|which)\s)"
)
_SMILEY = re.compile(r":(?<=\s:)-?[()DP]+(?=\s++[A-Z]|[ \t]*+(?:[\r\n]|\Z))")

_RAISED = "⁰¹²³⁴-⁹"
_PICTURES = "\u2600-\u266c\u2670-\u27bf\u2b50\u2b55\U0001f1e6-\U0001f1ff\U0001f300-\U0001faff"
_RAISED_DIGIT, _PICTURE = re.compile(f"[{_RAISED}]"), re.compile(f"[{_PICTURES}]")
_RAISED_NOTE = re.compile(rf"""[{_RAISED}](?:(?<=[.,;:!?”"].)|(?<=[a-zà-ÿ]{{4}}.))[{_RAISED}˒⁻,]*(?<!,)(?!\w)""")
_DAGGER = re.compile(r"[†‡](?<=[^\s(].)(?!\w)")
_EMOJI_RUN = re.compile(f"[{_PICTURES}](?:[\ufe0f\u200d]| ?[{_PICTURES}])*+")
_AFTER_A_SENTENCE = re.compile(r"""\s++["“]?[A-ZÀ-Þ]|[ \t]*+(?:\Z|\r?\n(?![a-z]))""")
_NO_SENTENCE_YET = re.compile(r"\b(?:I|[Ww]e|[Tt]he|[Aa]n?|to|of|in|and|my) ?\Z")

_LINE_END = r"[ \t]*+(?:\r\n?|\n)[ \t\x1e]*+"
# A hyphen before one of these words is a dash, or is left hanging as in "pre- and post-war".
_REST = r"(?!(?:and|or|but|because)\b)[^\W\d_]++"
_FIRST_PARTS = "well self non long short high low half full part so ill all anti cross".split()  # noqa: SIM905
_NO_COMPOUND = "".join(rf"(?<!\b(?i:{part}).)" for part in _FIRST_PARTS)
_BREAKS = {
    "\xad": re.compile(rf"\xad(?<=\w\xad)(?:{_LINE_END})?\w++(?:\xad(?:{_LINE_END})?\w++)*+"),
    **{
        hyphen: re.compile(
            rf"{hyphen}(?=[ \t]*+[\r\n]){_NO_COMPOUND}"
            rf"(?:(?<=[^\W\d_].){_LINE_END}(?=[a-zß-ÿа-я])|(?<=[A-Z]{{2}}.){_LINE_END}(?=[A-Z]{{2}})){_REST}"
        )
        for hyphen in "-\u2010"
    },
}

_SHORT = 1000
"""In longer text, a glance takes more time than it saves."""
_SUSPECT = re.compile(
    r"""
    [^A-Za-z0-9\ "'();?!$%&/=+°À-ÿ“”‘’–—-]
    (?: (?<![.,:\r\n]) | (?<=\D[.,])["”’)]?\d | (?<=\s:) | (?<=[- \t][\r\n]) )
    """,
    re.VERBOSE,
)


def is_plain(text: str) -> bool:
    """Whether a glance shows that `unmarked` and `rejoined` would change nothing, as it does for most sentences."""
    return len(text) < _SHORT and not _SUSPECT.search(text)


def unmarked(text: str) -> str:
    """The text with its markup, footnote marks and sentence-final emoji hidden."""
    if ">" in text:
        text = QUOTE_MARKS.sub(lambda marks: marks[0].replace(">", QUOTE), text)
    for first, pattern in _RULES:
        if first in text:
            text = pattern.sub(_all_but_the_words, text)
    text = _AFTER_A_COMMA.sub(_the_number, _AFTER_A_STOP.sub(_the_number, text))
    text = _SMILEY.sub(lambda smiley: EMOJI * len(smiley[0]), text)
    if text.isascii():
        return text
    rare = _not_ascii(text)
    if "†" in rare or "‡" in rare:
        text = _DAGGER.sub(MARK, text)
    if _RAISED_DIGIT.search(rare):
        text = _RAISED_NOTE.sub(_all_but_the_words, text)
    return _EMOJI_RUN.sub(_if_final, text) if _PICTURE.search(rare) else text


def rejoined(text: str) -> str:
    """The text with each word whole that a soft hyphen, or a hyphen at a line's end, had broken."""
    for hyphen, pattern in _BREAKS.items():
        if hyphen in text:
            text = pattern.sub(lambda rest: "".join(filter(str.isalnum, rest[0])).ljust(len(rest[0]), PAD), text)
    return text


def past_padding(text: str, end: int) -> int:
    """Where a word that ends here in `rejoined` text ends in the original."""
    while text[end : end + 1] == PAD:
        end += 1
    return end


def _all_but_the_words(match: re.Match[str]) -> str:
    if not match.lastgroup:
        return MARK * len(match[0])
    return (MARK * (match.start("words") - match.start()) + match["words"]).ljust(len(match[0]), MARK)


def _the_number(match: re.Match[str]) -> str:
    return match[0].removesuffix(match[1]).ljust(len(match[0]), MARK)


def _if_final(run: re.Match[str]) -> str:
    """Emoji in mid-sentence may stand for words, as in "I ❤ Leeds", so they stay."""
    text, start = run.string, run.start()
    after_a_stop = text[max(start - 2, 0) : start].rstrip().endswith((".", "!", "?"))
    final = _AFTER_A_SENTENCE.match(text, run.end()) and not _NO_SENTENCE_YET.search(text, max(start - 5, 0), start)
    return EMOJI * len(run[0]) if after_a_stop or final else run[0]


def _not_ascii(text: str) -> str:
    codes = np.frombuffer(text.encode("utf-16-le", "surrogatepass"), "<u2")
    return codes[codes > 127].tobytes().decode("utf-16-le", "ignore")
