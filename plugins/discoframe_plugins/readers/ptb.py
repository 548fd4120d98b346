"""Bracketed trees, as in the Penn Treebank."""

import re
from collections.abc import Iterator
from itertools import accumulate
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.treebank import Annotated, TreebankReader
from discoframe_plugins.trees import Tree, TreeError, read_trees, unescaped

_NOTICE = re.compile(r"^(?:\*x\*|#).*", re.MULTILINE)


@frozen(kw_only=True)
class PtbReader(TreebankReader):
    """A file is one document, whose text is the leaves with a space between them. Empty elements are left out."""

    offers: ClassVar = ("pos", "tree")

    def read(self, source: df.Source) -> Iterator[df.Document | df.Drop]:
        text = _NOTICE.sub("", source.text())
        try:
            sentences = [_sentence(tree) for tree in read_trees(text)]
        except TreeError as error:
            source.line = text.count("\n", 0, error.offset) + 1
            raise
        if sentences:
            yield self.document(source.id, sentences)


def _sentence(tree: Tree) -> Annotated:
    words = [unescaped(leaf.word) for leaf in tree.leaves]
    starts = accumulate([len(word) + 1 for word in words], initial=0)
    ranges = [(start, start + len(word)) for word, start in zip(words, starts, strict=False)]
    return Annotated(" ".join(words), {"token": ranges, "pos": [leaf.label for leaf in tree.leaves], "tree": tree.text})
