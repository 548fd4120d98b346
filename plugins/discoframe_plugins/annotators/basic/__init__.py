"""Sentences and tokens by rule, with no model and no download."""

import re
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property, partial
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.annotators.basic import languages
from discoframe_plugins.annotators.basic.splitting import english_sentences, sentences_by
from discoframe_plugins.annotators.basic.tokens import split_word, token_ranges

_WORTH_COMPILING = 4_000_000
"""Below this many characters, loading the compiled kernel takes longer than it saves."""


@frozen(kw_only=True)
class BasicAnnotator(df.Annotator):
    """No sentence runs out of a heading, a list item, a turn of a chat or a level of quoted mail. Bullets, speakers'
    names, code blocks and table rows belong to no sentence.

    `can't` in raw text and `ca n't` in a tokenised corpus give the same tokens. In languages other than English,
    sentencex finds the sentences, and a Chinese or Japanese token is one character.
    """

    provides: ClassVar = frozenset({"sentence", "token"})

    language: str = df.option("en", "The language's code, such as `de` or `es`.")

    def __attrs_post_init__(self) -> None:
        self._code  # noqa: B018 (an unknown language is refused at once)

    @cached_property
    def _code(self) -> str:
        return languages.language_code(self.language)

    def tokenise(self, texts: Sequence[str]) -> df.Symbols:
        """The rules run once for each distinct word."""
        if self._code != "en":
            return df.Symbols.from_spans(map(str.split, texts)).expand(languages.token_pattern(self._code).findall)
        if sum(map(len, texts)) < _WORTH_COMPILING:
            return df.Symbols.from_spans(map(str.split, texts)).expand(split_word)
        from discoframe_plugins.annotators.basic.words import intern_words

        words = intern_words(texts)
        return words.substituted(intern_words(list(map(" ".join, map(split_word, words.vocabulary)))))

    def annotate_document(self, document: df.Document, layers: AbstractSet[str]) -> dict[str, list[df.Range]]:
        if self._code == "en":
            return {"sentence": english_sentences(document.text)}
        return {"sentence": sentences_by(partial(languages.split, self._code), document.text)}

    def annotate(
        self, sentences: Sequence[df.Sentence], layers: AbstractSet[str]
    ) -> Iterator[dict[str, list[df.Range]]]:
        if self._code == "en":
            return ({"token": token_ranges(sentence.text)} for sentence in sentences)
        find = languages.token_pattern(self._code).finditer
        return ({"token": list(map(re.Match.span, find(sentence.text)))} for sentence in sentences)
