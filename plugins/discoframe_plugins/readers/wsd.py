"""All-words sense corpora in the unified XML of Raganato et al. (2017)."""

from collections.abc import Iterator
from typing import ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.readers.markup import parse_xml


@frozen(kw_only=True)
class WsdReader(df.Reader):
    """Each `<text>` is a document, with a space between its tokens. Tags are universal, and a compound is one token.

    The gold senses are in a file of their own, which is not read.
    """

    provides: ClassVar = frozenset({"sentence", "token", "pos", "lemma"})

    def read(self, source: df.Source) -> Iterator[df.Document]:
        if not (text := source.text()).strip():
            return
        if (root := parse_xml(text)).tag != "corpus":
            raise df.DiscoFrameError("a sense corpus has <text> and <sentence> inside <corpus>, and this does not.")
        for number, element in enumerate(root.iter("text")):
            sentences = [list(sentence) for sentence in element.iter("sentence") if len(sentence)]
            words = [[(word.text or "").strip() or "_" for word in sentence] for sentence in sentences]
            layers = {name: [[word.get(name) for word in each] for each in sentences] for name in ("pos", "lemma")}
            # Tokens lie in a sentence as sentences lie in a document: one character apart.
            tokens = [df.Document.from_sentences("", each).bounds for each in words]
            id = f"{source.id}/{element.get('id', number)}"
            yield df.Document.from_sentences(id, list(map(" ".join, words)), token=tokens, **layers)
