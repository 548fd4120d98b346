"""Bracketed trees, as in the Penn Treebank."""

import re
from collections.abc import Iterator
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.treebank import Annotated, TreebankReader
from discoframe_plugins.trees import Tree, TreeError, read_trees, unescaped

_NOTICE = re.compile(r"\n(?:\*x\*|#).*")


@frozen(kw_only=True)
class PtbReader(TreebankReader):
    """A file is one document, whose text is the leaves with a space between them. Empty elements are left out."""

    offers: ClassVar = ("pos", "tree")

    def read(self, source: df.Source) -> Iterator[df.Document | df.Drop]:
        text = _NOTICE.sub("\n", "\n" + source.text())
        try:
            sentences = [_sentence(tree) for tree in read_trees(text)]
        except TreeError as error:
            source.line = text.count("\n", 0, error.offset)
            raise
        if sentences:
            yield self.document(source.id, sentences)


def _sentence(tree: Tree) -> Annotated:
    tags, words = zip(*tree.tagged, strict=True)
    text = unescaped(" ".join(words))
    ranges, end = [], -1
    for word in text.split(" "):
        ranges.append((end + 1, end := end + 1 + len(word)))
    return Annotated(text, {"token": ranges, "pos": list(tags), "tree": tree.text})
