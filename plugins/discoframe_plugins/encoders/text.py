"""The spans as text, written alike whatever their source."""

import re
import unicodedata
from collections.abc import Iterator
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.annotators.basic.tokens import split_word
from discoframe_plugins.miners.edges import trimmed

_PLAIN = {
    **dict.fromkeys(("“", "”", "„", "``", "''"), '"'),
    **dict.fromkeys("‘’`", "'"),
    "–": "-",
    "--": "—",
    "…": "...",
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
}
_SPELLING = re.compile("|".join(map(re.escape, _PLAIN)))
_SIGNED = re.compile(r"[-.]\d")
_JOINS_LEFT = re.compile(r"[,;:!?%)\]}/—-]|\.+|n't|'(?:s|re|ve|ll|d|m)", re.IGNORECASE)
_JOINS_RIGHT = frozenset("([{$£€#/—-")
_FUSED = frozenset({("gon", "na"), ("wan", "na"), ("got", "ta")})


@frozen(kw_only=True)
class TextEncoder(df.Encoder):
    """By default `“ we ca n't , ” she said .` and `We can’t,” she said` both become `We can't," she said`.

    A miner's right span starts in lower case only where a cue was cut out, which gives the label away; and
    labelled corpora come tokenised and with their full stops, which tells them from mined pairs.
    """

    view: ClassVar[type] = df.Texts

    same_edges: bool = df.option(True, "Start every span with a capital, and trim the punctuation at its edges.")
    same_spacing: bool = df.option(True, "Write tokenised and running text alike, with plain quotes.")

    def encode(self, pairs: df.PairBatch) -> df.Texts:
        return df.Texts(*(list(map(self.written, pairs.column(side))) for side in ("left", "right")))

    def written(self, text: str) -> str:
        if self.same_spacing:
            text = _SPELLING.sub(lambda found: _PLAIN[found[0]], unicodedata.normalize("NFC", text))
        if self.same_edges:
            text = text[slice(*trimmed(text, 0, len(text)))]
        if self.same_spacing:
            text = "".join(_spaced(list(_tokens(text))))
        return text[:1].upper() + text[1:] if self.same_edges else text


def _tokens(text: str) -> Iterator[str]:
    for word in text.split():
        if _SIGNED.match(word):
            number, *rest = split_word(word[1:])
            yield from (word[0] + number, *rest)
        else:
            yield from split_word(word)


def _spaced(tokens: list[str]) -> Iterator[str]:
    """The tokens with the spaces of running text. A quote opens if another one follows to close it."""
    quotes_ahead = {quote: tokens.count(quote) for quote in "\"'"}
    previous, joins_right = "", True
    for token in tokens:
        if token in quotes_ahead:
            opens = quotes_ahead[token] % 2 == 0 or not previous
            joins_left = not opens
            quotes_ahead[token] -= 1
        else:
            opens = token in _JOINS_RIGHT
            joins_left = bool(_JOINS_LEFT.fullmatch(token)) or (previous.lower(), token.lower()) in _FUSED
        yield token if joins_left or joins_right else " " + token
        previous, joins_right = token, opens
