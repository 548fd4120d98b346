"""Text as the miners read it, and the spans that they take from it."""

import re
from collections.abc import Sequence

import discoframe as df
from discoframe_plugins.annotators.basic.markup import EMOJI, MARK, QUOTE, is_plain, past_padding, rejoined, unmarked

_SHOWN = re.compile(rf"\S[^{MARK}{QUOTE}{EMOJI}]*")


class Wording:
    """A text whose `plain` form has no markup and no broken words. Offsets are the same in both."""

    def __init__(self, text: str, offset: int = 0, hidden: str | None = None) -> None:
        """`hidden` is the text with its markup hidden, if that is already known."""
        self._text, self._offset = text, offset
        self.plain = self._unmarked = text
        if not is_plain(text):
            self._unmarked = hidden or unmarked(text)
            # Spanish opens a question with a mark of its own, which is trimmed like the one that closes it.
            self.plain = rejoined(self._unmarked).replace("¿", " ").replace("¡", " ")

    def place(self, start: int, end: int) -> df.Range:
        """The range in the document of some words of `plain`."""
        return self._offset + start, self._offset + past_padding(self.plain, end)

    def span(self, ranges: Sequence[df.Range], sentence: df.Sentence) -> df.Span:
        """The span at trimmed ranges of `plain`, less the markup inside them."""
        start, end = ranges[0]
        plain, own, text = self.plain, self._text, self._text[start:end]
        unchanged = plain is own or (plain[start:end] == text and plain[end : end + 1] == own[end : end + 1])
        if unchanged and len(ranges) == 1:  # most spans, for speed
            return df.Span(text, ((self._offset + start, self._offset + end),), (sentence,))
        places: list[df.Range] = []
        for start, end in ranges:
            pieces = _SHOWN.finditer(self._unmarked, start, past_padding(self.plain, end))
            places += [(piece.start(), piece.start() + len(piece[0].rstrip())) for piece in pieces]
        text = " ".join([self._text[start:end] for start, end in places])
        return df.Span(text, tuple([(self._offset + a, self._offset + b) for a, b in places]), (sentence,))
