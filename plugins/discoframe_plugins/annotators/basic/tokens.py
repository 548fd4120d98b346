"""Treebank-style tokens. No rule looks past white space, so a word splits the same wherever it stands."""

import re
from functools import cache

import discoframe as df
from discoframe_plugins.annotators.basic.sentences import TITLES

# Letters and digits, with the combining marks that \w leaves out.
LETTER = r"[\w\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0966-\u0eff]"
_CLITIC = rf"['’](?:s|re|ve|ll|d|m)(?!{LETTER})"
_FUSED = frozenset({"cannot", "gonna", "wanna", "gotta"})


@cache
def _token() -> re.Pattern[str]:
    """It is compiled on first use, since mining needs no tokens."""
    return re.compile(
        rf"""
          (?!cannot|gonna|wanna|gotta) [a-z]++ (?=[,;)"”]|\s|$)  # most words, first for speed
        | [,;()"“”]
        | (?:https?://|www\.) [^\s<>"”]* [\w/]
        | (?<![\w.+-]) [\w.+-]{{1,64}} @ \w[\w.-]{{0,250}}\w
        | [a-z] (?:\.[a-z])+ (?!{LETTER}) \.?
        | (?-i:{"|".join(TITLES)}) \.
        | \d+ (?:[.,:]\d+)+
        | can(?=not\b) | gon(?=na\b) | wan(?=na\b) | got(?=ta\b)
        | n['’]t (?!{LETTER})
        | {_CLITIC}
        | {LETTER}+ (?=n['’]t(?!{LETTER}))
        | {LETTER}+ (?: (?!{_CLITIC}) ['’] {LETTER}+ )*
        | \.{{2,}} | -{{2,}} | `` | ''
        | [^\s\ufeff\u200b-\u200f\ufe0f]
        """,
        re.IGNORECASE | re.VERBOSE,
    )


def token_ranges(text: str) -> list[df.Range]:
    return list(map(re.Match.span, _token().finditer(text)))


def split_word(word: str) -> list[str]:
    """The tokens of a run of non-space characters. Plain words, with or without a comma, need no rules."""
    stem = word.removesuffix(",")
    if stem.isalpha() and stem.lower() not in _FUSED:
        return [word] if stem == word else [stem, ","]
    return _token().findall(word)
