"""English tags from a model that is small enough to ship."""

from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cache
from pathlib import Path
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.annotators.small_tagger.tagger import Tagger

WEIGHTS = Path(__file__).parents[2] / "english" / "tagger.safetensors"


@frozen(kw_only=True)
class SmallTagger(df.Annotator):
    """Penn tags with no download. It learnt from little text, so `nltk` and `stanza` are right more often."""

    requires: ClassVar = frozenset({"token"})
    provides: ClassVar = frozenset({"pos"})

    def annotate(self, sentences: Sequence[df.Sentence], layers: AbstractSet[str]) -> Iterator[dict[str, list[str]]]:
        return ({"pos": tags} for tags in _tagger().tag([sentence.words for sentence in sentences]))


@cache
def _tagger() -> Tagger:
    return Tagger.load(WEIGHTS)
