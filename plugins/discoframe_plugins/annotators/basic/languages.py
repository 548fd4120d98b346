"""Sentences and tokens for languages other than English."""

import locale
import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import discoframe as df
from discoframe_plugins.annotators.basic.tokens import LETTER

_WINDOW, _MARGIN = 6000, 1000
"""sentencex takes quadratic time on some text, so it sees only so many characters at once."""
_ELIDING = frozenset({"fr", "it", "ca", "oc"})
"""Languages in which an apostrophe ends a word, as in `l'eau`."""
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
"""Chinese and Japanese characters. With no dictionary to find words, each is a token."""


def language_code(name: str) -> str:
    """The language of a code such as `de` or `pt-BR`. sentencex would take any other name for English."""
    code = re.split("[-_]", name.strip().lower())[0]
    known = {"la", "jv", "su", "ceb"} | {alias.partition("_")[0] for alias in locale.locale_alias.values()}
    if code not in known:
        meant = locale.locale_alias.get(code, "").partition("_")[0]
        advice = f'Did you mean "{meant}"?' if meant in known else 'Give its ISO 639-1 code, such as "de" or "es".'
        raise ValueError(f'"{name}" is not the code of a known language. {advice}')
    return code


def split(code: str, paragraphs: list[str]) -> Iterator[list[df.Range]]:
    for paragraph in paragraphs:
        yield list(pairwise([0, *_boundaries(code, paragraph), len(paragraph)]))


def _boundaries(code: str, text: str) -> Iterator[int]:
    from sentencex import get_sentence_boundaries

    at = 0
    while True:
        starts = [at + found["start_index"] for found in get_sentence_boundaries(code, text[at : at + _WINDOW])[1:]]
        if at + _WINDOW >= len(text):
            yield from starts
            return
        # What is found near a window's end may depend on what follows it.
        sure = [start for start in starts if at < start < at + _WINDOW - _MARGIN]
        yield from sure
        at = sure[-1] if sure else at + _WINDOW - 2 * _MARGIN


@cache
def token_pattern(code: str) -> re.Pattern[str]:
    letter = rf"(?:(?![{_UNSPACED}]){LETTER})"
    word = rf"{letter}++(?:\xad{letter}++)*+"
    return re.compile(
        rf"""
          (?:https?://|www\.) [^\s<>"”]* [\w/]
        | (?<![\w.+-]) [\w.+-]{{1,64}} @ \w[\w.-]{{0,250}}\w
        | \d+ (?:[.,:]\d+)+
        | {rf"{word} (?:['’](?={letter}))?" if code in _ELIDING else rf"{word} (?:['’]{word})*"}
        | \.{{2,}} | -{{2,}}
        | [^\s\ufeff\u200b-\u200f\ufe0f]
        """,
        re.VERBOSE,
    )
