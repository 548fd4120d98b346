"""English tags and lemmas from NLTK's data."""

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.annotators.nltk.lemmas import load_lemmatiser
from discoframe_plugins.annotators.nltk.tagger import load_tagger
from discoframe_plugins.nltk_packages import TAGGER, WORDNET, find


@frozen(kw_only=True)
class NltkAnnotator(df.Annotator):
    """Tag with NLTK's averaged perceptron, and look each word up in WordNet under its tag.

    Tags that a sentence already has are used for its lemmas. Lemmas are in lower case, except those of names.
    """

    requires: ClassVar = frozenset({"token"})
    provides: ClassVar = frozenset({"pos", "lemma"})

    def check(self) -> None:
        find(TAGGER, WORDNET)

    def annotate(self, sentences: Sequence[df.Sentence], layers: AbstractSet[str]) -> Iterator[dict[str, list[str]]]:
        words = [sentence.words for sentence in sentences]
        given = [sentence.layer("pos") if sentence.has("pos") else None for sentence in sentences]
        untagged = [each for each, tags in zip(words, given, strict=True) if tags is None]
        found = iter(load_tagger().tag(untagged) if untagged else ())
        lemma = load_lemmatiser().lemma if "lemma" in layers else None
        for each, own in zip(words, given, strict=True):
            tags = next(found) if own is None else own
            yield {"pos": tags, "lemma": list(map(lemma, each, tags))} if lemma else {"pos": tags}
