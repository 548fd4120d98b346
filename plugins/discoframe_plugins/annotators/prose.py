"""Sentences and tokens for a model to read."""

import re
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.annotators.basic.markup import QUOTE_MARKS
from discoframe_plugins.annotators.basic.splitting import english_sentences
from discoframe_plugins.annotators.basic.tokens import token_ranges

_LONGEST = 2000
_PIECE = re.compile(r"\S(?:.{0,1998}\S(?=\s*\Z)|.{1000,1998}\S(?=[\r\n])|.{0,1998}\S(?=\s)|\S{0,1999})", re.DOTALL)
"""At most 2,000 characters, up to a line's end if there is one, or else a word's."""


@frozen(kw_only=True)
class ProseAnnotator(df.Annotator):
    """The sentences of `basic`, except that one of over 2,000 characters is cut into pieces.

    The `>` of quoted lines and Markdown's stars are no tokens.
    """

    provides: ClassVar = frozenset({"sentence", "token"})

    def annotate_document(self, document: df.Document, layers: AbstractSet[str]) -> dict[str, list[df.Range]]:
        bounds: list[df.Range] = []
        for start, end in english_sentences(document.text):
            if end - start <= _LONGEST:
                bounds.append((start, end))
            else:
                bounds += map(re.Match.span, _PIECE.finditer(document.text, start, end))
        return {"sentence": bounds}

    def annotate(
        self, sentences: Sequence[df.Sentence], layers: AbstractSet[str]
    ) -> Iterator[dict[str, list[df.Range]]]:
        return ({"token": token_ranges(_unquoted(sentence.text).replace("*", " "))} for sentence in sentences)


def _unquoted(text: str) -> str:
    return QUOTE_MARKS.sub(lambda marks: marks[0].replace(">", " "), text) if ">" in text else text
