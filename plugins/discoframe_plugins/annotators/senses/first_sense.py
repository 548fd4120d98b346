"""The baseline of word sense disambiguation."""

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import lru_cache
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.wordnet import taxonomy


@frozen(kw_only=True)
class FirstSenseAnnotator(df.Annotator):
    """Each noun, verb, adjective and adverb gets the sense that WordNet lists first, which is its commonest."""

    requires: ClassVar = frozenset({"token", "pos", "lemma"})
    provides: ClassVar = frozenset({"sense"})

    def check(self) -> None:
        taxonomy.check()

    def annotate(
        self, sentences: Sequence[df.Sentence], layers: AbstractSet[str]
    ) -> Iterator[dict[str, list[str | None]]]:
        names = taxonomy.taxonomy().names
        for senses in self.choose([_first_senses(sentence) for sentence in sentences]):
            yield {"sense": [None if sense is None else names[sense] for sense in senses]}

    def choose(self, sentences: list[list[int | None]]) -> list[list[int | None]]:
        """Each token's sense, given the number of its first."""
        return sentences


@lru_cache(1 << 16)
def _first_sense(word: str, lemma: str | None, tag: str | None) -> int | None:
    return taxonomy.taxonomy().first_sense(word, lemma, tag)


def _first_senses(sentence: df.Sentence) -> list[int | None]:
    return list(map(_first_sense, sentence.words, sentence.layer("lemma"), sentence.layer("pos")))
