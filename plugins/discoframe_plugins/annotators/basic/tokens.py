"""Treebank-style tokens. No rule looks past white space, so a word splits the same wherever it stands."""

import re
from functools import cache

import discoframe as df
from discoframe_plugins.annotators.basic.sentences import TITLES

# Letters and digits, with the combining marks that \w leaves out.
LETTER = r"[\w\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u0610-\u061a\u064b-\u065f\u0900-\u0963\u0966-\u0eff]"
_CLITIC = rf"['’](?:s|re|ve|ll|d|m)(?!{LETTER})"
_SPECIAL = frozenset({"cannot", "gonna", "wanna", "gotta", *map(str.lower, TITLES)})
_OPENING, _CLOSING = '("“[', ',.;:?!)"”]'


@cache
def _token() -> re.Pattern[str]:
    """It is compiled on first use, since mining needs no tokens."""
    return re.compile(
        rf"""
          (?!cannot|gonna|wanna|gotta) [a-z]++ (?=[,;)"”]|\s|$)  # most words, first for speed
        | [,;()"“”]
        | (?:https?://|www\.) [^\s<>"”]* [\w/]
        | (?<![\w.+-]) [\w.+-]{{1,64}}+ @ \w[\w.-]{{0,250}}\w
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
    """The tokens of a run of non-space characters. Letters and digits among the usual marks need no rules."""
    if word.isalpha() and word.lower() not in _SPECIAL:
        return [word]
    stem = (closed := word.rstrip(_CLOSING)).lstrip(_OPENING)
    if stem.isalnum() and stem.lower() not in _SPECIAL and ".." not in word:
        return [*closed[: -len(stem)], stem, *word[len(closed) :]]
    return _token().findall(word)
