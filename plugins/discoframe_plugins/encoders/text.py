"""The spans as text, written alike whatever their source."""

import re
import unicodedata
from collections.abc import Iterator
from typing import ClassVar

from attrs import evolve, frozen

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
    context: int = df.option(0, "How many of the pair's neighbouring sentences to give on either side.", minimum=0)
    cue: bool = df.option(False, "Put a cue that was cut out back before its span.")

    @property
    def sees_cue(self) -> bool:
        return self.cue

    def encode(self, pairs: df.PairBatch) -> df.Texts:
        sides = pairs.columns(["left", "right"])
        if self.cue and len(pairs):
            sides = list(zip(*map(_with_cue, *sides, *pairs.columns(["cue", "ranges"])), strict=True))
        spans = [list(map(self.written, side)) for side in sides]
        if not self.context:
            return df.Texts(*spans)
        around, whole = [each or df.Neighbours() for each in pairs.column("neighbours")], evolve(self, same_edges=False)
        before = [whole.written(" ".join(each.before[-self.context :])) for each in around]
        after = [whole.written(" ".join(each.after[: self.context])) for each in around]
        return df.Texts(spans[0], spans[1], before, after)

    def written(self, text: str) -> str:
        if self.same_spacing:
            text = _SPELLING.sub(lambda found: _PLAIN[found[0]], unicodedata.normalize("NFC", text))
        if self.same_edges:
            text = text[slice(*trimmed(text, 0, len(text)))]
        if self.same_spacing:
            text = "".join(_spaced(list(_tokens(text))))
        return text[:1].upper() + text[1:] if self.same_edges else text


def _with_cue(left: str, right: str, cue: str | None, ranges: df.Ranges | None) -> tuple[str, str]:
    """A cue that opened the left span goes back there, and any other before the right one."""
    if not cue:
        return left, right
    if ranges and ranges.cue and ranges.left and ranges.right:
        start, end = ranges.cue[0]
        if any(first <= start and end <= last for first, last in ranges.left + ranges.right):
            return left, right
        if end <= ranges.left[0][0]:
            return f"{cue} {left}", right
    return left, right if f"{right.lower()} ".startswith((f"{cue} ", f"{cue},")) else f"{cue} {right}"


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
