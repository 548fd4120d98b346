"""Sentences, tokens, tags and lemmas from spaCy."""

import hashlib
import re
import threading
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property, lru_cache
from importlib import metadata
from pathlib import Path
from typing import Any, ClassVar

from attrs import frozen

import discoframe as df
from discoframe_plugins.annotators.basic.splitting import sentences_by

_ONE_AT_A_TIME = threading.Lock()
_SPLITTERS = {"parser", "senter", "sentencizer"}
_UNUSED = ["ner", "entity_ruler", "entity_linker", "textcat", "textcat_multilabel", "spancat", "discoframe"]
_PIECE = re.compile(r".{1,20000}\Z|.{10000,20000}[.!?] |.{10000,20000} |.{1,20000}")
"""spaCy takes a gigabyte for each 100,000 characters that it parses at once."""


@frozen(kw_only=True)
class SpacyAnnotator(df.Annotator):
    """Tokens that a file or another annotator gives are kept. No sentence runs out of a paragraph or a list item.

    `pos` is the treebank's own tag, which is Penn's in English, or the universal tag where there is none. In other
    languages `upos` comes with it.
    """

    requires: ClassVar = frozenset({"token"})
    provides: ClassVar = frozenset({"sentence", "token", "pos", "lemma"})

    model: str = df.option("en_core_web_sm", "The name of an installed spaCy pipeline, or its folder.")

    @cached_property
    def version(self) -> str:
        """Changes with spaCy, and with the pipeline's package or the files of its folder."""
        files = sorted((str(path.absolute()), path.stat().st_mtime_ns) for path in Path(self.model).rglob("*"))
        own = self._package_version() or hashlib.sha256(repr(files).encode()).hexdigest()
        return f"{metadata.version('spacy')} {own}"

    def check(self) -> None:
        if not Path(self.model, "config.cfg").is_file() and not self._package_version():
            raise df.DiscoFrameError(
                f'spaCy has no pipeline "{self.model}". Run: python -m spacy download {self.model}'
            )

    def annotate_document(self, document: df.Document, layers: AbstractSet[str]) -> dict[str, list[df.Range]]:
        with _ONE_AT_A_TIME:
            return {"sentence": sentences_by(self._split, document.text)}

    def annotate(self, sentences: Sequence[df.Sentence], layers: AbstractSet[str]) -> list[dict[str, Any]]:
        from spacy.tokens import Doc

        with _ONE_AT_A_TIME:
            nlp = _load(self)
            tokens = [each.layer("token") if each.has("token") else _tokens(nlp, each.text) for each in sentences]
            if layers <= {"token"}:
                return [{"token": ranges} for ranges in tokens]
            words = ([each.text[a:b] for a, b in ranges] for each, ranges in zip(sentences, tokens, strict=True))
            tagged = nlp.pipe((Doc(nlp.vocab, words=each) for each in words), disable=_SPLITTERS)
            return [{"token": ranges, **self._layers(doc, layers)} for ranges, doc in zip(tokens, tagged, strict=True)]

    def _layers(self, doc: Any, wanted: AbstractSet[str]) -> dict[str, list[str]]:
        layers = {"pos": [token.tag_ or token.pos_ for token in doc], "lemma": [token.lemma_ for token in doc]}
        layers = {name: values for name, values in layers.items() if any(values) or not len(doc)}
        for name in wanted - {"token", *layers}:
            raise df.DiscoFrameError(f'the spaCy pipeline "{self.model}" gives no {name}. Choose another.')
        return layers | ({"upos": [token.pos_ for token in doc]} if doc.lang_ != "en" and "pos" in layers else {})

    def _split(self, paragraphs: list[str]) -> Iterator[list[df.Range]]:
        pieces = [list(_PIECE.finditer(paragraph)) for paragraph in paragraphs]
        docs = _load(self).pipe((piece[0] for own in pieces for piece in own), batch_size=16)
        for own in pieces:
            yield [(p.start() + s.start_char, p.start() + s.end_char) for p in own for s in next(docs).sents]

    def _package_version(self) -> str | None:
        try:
            return metadata.version(self.model)
        except (metadata.PackageNotFoundError, ValueError):
            return None


def _tokens(nlp: Any, text: str) -> list[df.Range]:
    return [(token.idx, token.idx + len(token)) for token in nlp.make_doc(text) if not token.is_space]


@lru_cache(4)
def _load(annotator: SpacyAnnotator) -> Any:
    """Each process loads its own. A pipeline that finds no sentences gets spaCy's rules for them."""
    import spacy

    annotator.check()
    nlp = spacy.load(annotator.model, exclude=_UNUSED)
    if _SPLITTERS.isdisjoint(nlp.pipe_names):
        nlp.add_pipe("sentencizer")
    return nlp
