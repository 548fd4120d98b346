"""Tags, lemmas and constituency trees from Stanza."""

import hashlib
import logging
import os
import shlex
import threading
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property, lru_cache
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, ClassVar

import msgspec
from attrs import frozen

import discoframe as df
from discoframe_plugins import stanza_catalogue as catalogue
from discoframe_plugins.huggingface import hub
from discoframe_plugins.trees import escaped

_PROCESSORS = {"pos": "pos", "lemma": "lemma", "tree": "constituency"}
_LONGEST_WORD = 200
"""Stanza's own tokeniser has this limit, since the character models pad a batch to its longest word."""
_ONE_AT_A_TIME = threading.Lock()


@frozen(kw_only=True)
class StanzaAnnotator:
    """Stanza works on the document's own tokens, so offsets stay exact. It loads only what the layers need.

    `pos` is the treebank's own tag, which is Penn's in English, or the universal tag where there is none.
    """

    requires: ClassVar = frozenset({"token"})
    provides: ClassVar = frozenset(_PROCESSORS)

    language: str = df.option("en", "Stanza's code or name for the language.")
    package: str = df.option("default", "Stanza's package of models.")
    models: str | None = df.option(None, "The folder of the models, if not Stanza's own.", names="file")
    device: str | None = df.option(None, "A PyTorch device, such as `cpu`. By default, a GPU where there is one.")
    max_tokens: int = df.option(200, "Longer sentences are skipped and counted.", minimum=1)

    @cached_property
    def version(self) -> str:
        """Changes with Stanza, and with the checksums and files of the language's models."""
        code, entry = self._language
        files = sorted((path.parent.name, path.name, path.stat().st_size) for path in self._folder.glob(f"{code}/*/*"))
        return f"{metadata.version('stanza')} {hashlib.sha256(msgspec.json.encode([entry, files])).hexdigest()}"

    def check(self) -> None:
        code, entry = self._language
        catalogue.check_language(entry, self.language)
        if not (self._folder / code).is_dir():
            raise self._missing()
        packages = {*entry.get("packages", ()), *entry.get("pos", ())}
        if self.package not in packages:
            raise df.DiscoFrameError(f'Stanza has no package "{self.package}". {df.suggest(self.package, packages)}')

    def annotate(
        self, sentences: Sequence[df.Sentence], layers: AbstractSet[str]
    ) -> Iterator[dict[str, Any] | df.Drop]:
        words = [sentence.words for sentence in sentences]
        wanted = [each for each in words if 0 < len(each) <= self.max_tokens]
        with _ONE_AT_A_TIME:
            found = iter(_process(_load(self, frozenset({"pos", *layers})), wanted) if wanted else ())
        for each in words:
            if len(each) > self.max_tokens:
                yield df.Drop(f"a sentence has more than {self.max_tokens} tokens")
            else:
                yield next(found) if each else df.Drop("a sentence has no tokens")

    @cached_property
    def _folder(self) -> Path:
        return models_folder(self.models)

    @cached_property
    def _language(self) -> tuple[str, dict[str, Any]]:
        """The language's code, and its entry in Stanza's list of models."""
        try:
            listed = msgspec.json.decode((self._folder / "resources.json").read_bytes(), type=dict[str, Any])
        except (OSError, msgspec.DecodeError):
            raise self._missing() from None
        if not isinstance(entry := listed.get(self.language.lower()), dict):
            raise self._missing()
        code = entry.get("alias", self.language.lower())
        return code, listed[code]

    def _missing(self) -> df.DiscoFrameError:
        own = {name: getattr(self, name) for name in ("language", "package", "models")}
        options = ",".join(f"{name}={value}" for name, value in own.items() if value != getattr(type(self)(), name))
        name = shlex.quote(f"stanza:{options}" if options else "stanza")
        return df.DiscoFrameError(
            f'Stanza\'s models for "{self.language}" are missing from {self._folder}. Run: discoframe fetch {name}'
        )


def models_folder(chosen: str | None) -> Path:
    # With a folder named, a run that finds every sentence in the cache spares the seconds that importing Stanza takes.
    named = chosen or os.environ.get("STANZA_RESOURCES_DIR")
    return Path(named or import_stanza().resources.common.DEFAULT_MODEL_DIR).expanduser().absolute()


def import_stanza() -> Any:
    """Import Stanza, and undo what that does to logging."""
    logger = logging.getLogger("stanza")
    level, handlers = logger.level, list(logger.handlers)
    module = import_module("stanza")
    logger.setLevel(level)
    logger.handlers[:] = handlers
    return module


@lru_cache(2)
def _load(annotator: StanzaAnnotator, layers: frozenset[str]) -> Any:
    """A pipeline cannot be pickled, so each process builds its own."""
    annotator.check()
    stanza = import_stanza()
    code, entry = annotator._language
    processors = ["tokenize", *[name for layer, name in _PROCESSORS.items() if layer in layers]]
    for name in processors[1:]:
        catalogue.check_processor(entry, annotator.language, annotator.package, name)
    models = [catalogue.model_name(entry, annotator.package, name) or "" for name in processors]
    if not all(map(hub.locate, catalogue.encoders(code, models))):
        raise annotator._missing()
    try:
        import_module("torch").empty(0, device=annotator.device)
    except (RuntimeError, AssertionError):
        raise df.DiscoFrameError(f'PyTorch cannot use the device "{annotator.device}". Try cpu or cuda.') from None
    try:
        return stanza.Pipeline(
            annotator.language,
            dir=str(annotator._folder),
            package=annotator.package,
            processors=",".join(processors),
            device=annotator.device,
            download_method=None,
            verbose=False,
            tokenize_pretokenized=True,
        )
    except FileNotFoundError:
        raise annotator._missing() from None


def _process(pipeline: Any, sentences: list[list[str]]) -> list[dict[str, Any] | df.Drop]:
    """One exception loses a whole batch, so a batch that fails is tried again in halves."""
    try:
        document = pipeline([[word[:_LONGEST_WORD] for word in words] for words in sentences])
    except Exception as error:
        if len(sentences) == 1:
            return [df.Drop(f"failed with {type(error).__name__}")]
        middle = len(sentences) // 2
    else:
        return [_layers(pipeline, found, words) for found, words in zip(document.sentences, sentences, strict=True)]
    return _process(pipeline, sentences[:middle]) + _process(pipeline, sentences[middle:])


def _layers(pipeline: Any, sentence: Any, words: list[str]) -> dict[str, Any] | df.Drop:
    layers: dict[str, Any] = {"pos": [word.xpos or word.upos for word in sentence.words]}
    if "lemma" in pipeline.processors:
        layers["lemma"] = [found.lemma or word for found, word in zip(sentence.words, words, strict=True)]
    if "constituency" in pipeline.processors:
        if sentence.constituency is None or len(sentence.constituency.leaf_labels()) != len(words):
            return df.Drop("the parser found no tree")
        layers["tree"] = _bracketed(sentence.constituency, words)
    return layers


def _bracketed(tree: Any, words: list[str]) -> str:
    """The tree with our own words at its leaves."""
    written, waiting, leaves = [], [tree], iter(words)
    while waiting:
        node = waiting.pop()
        if node is None:
            written.append(")")
        elif node.is_leaf():
            written.append(f" {escaped(next(leaves))}")
        else:
            written.append(f" ({escaped(node.label)}")
            waiting += [None, *reversed(node.children)]
    return "".join(written)[1:]
