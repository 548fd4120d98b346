"""Sentences, tokens, tags, lemmas and constituency trees from Stanza."""

import hashlib
import logging
import os
import shlex
import threading
from collections.abc import Iterator, Sequence
from collections.abc import Set as AbstractSet
from functools import cached_property, lru_cache, partial
from importlib import import_module, metadata
from pathlib import Path
from typing import Any, ClassVar

import msgspec
from attrs import frozen

import discoframe as df
from discoframe_plugins import stanza_catalogue as catalogue
from discoframe_plugins.annotators import stanza_layers
from discoframe_plugins.annotators.basic.splitting import sentences_by
from discoframe_plugins.annotators.stanza_layers import Token
from discoframe_plugins.huggingface import hub

_PROCESSORS = {"pos": "pos", "lemma": "lemma", "tree": "constituency"}
_ONE_AT_A_TIME = threading.Lock()


@frozen(kw_only=True)
class StanzaAnnotator(df.Annotator):
    """Tokens that a file or another annotator gives are kept. Stanza loads only what the layers need.

    A multi-word token is split if its words spell it, as in `don't`. One like French `du` stays one token, whose tags
    and lemmas are joined by `+`. `pos` is the treebank's own tag, which is Penn's in English, or the universal tag
    where there is none. In other languages `upos` comes with it.
    """

    requires: ClassVar = frozenset({"token"})
    provides: ClassVar = frozenset({"sentence", "token", *_PROCESSORS})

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

    def annotate_document(self, document: df.Document, layers: AbstractSet[str]) -> dict[str, list[df.Range]]:
        with _ONE_AT_A_TIME:
            splitter = partial(stanza_layers.sentences, _load(self, frozenset({"sentence"})))
            return {"sentence": sentences_by(splitter, document.text)}

    def annotate(
        self, sentences: Sequence[df.Sentence], layers: AbstractSet[str]
    ) -> Iterator[dict[str, Any] | df.Drop]:
        tokens = self._tokens(sentences)
        wanted = [each for each in tokens if 0 < len(each) <= self.max_tokens] if layers - {"token"} else []
        with _ONE_AT_A_TIME:
            processors = frozenset({"pos", *layers} - {"token"})
            found = iter(stanza_layers.annotated(_load(self, processors), wanted) if wanted else ())
        for each in tokens:
            ranges = {"token": [token.place for token in each]} if "token" in layers else {}
            if layers == {"token"}:
                yield ranges
            elif len(each) > self.max_tokens:
                yield df.Drop(f"a sentence has more than {self.max_tokens} tokens", ranges)
            else:
                result = next(found) if each else df.Drop("a sentence has no tokens")
                yield df.Drop(result.reason, ranges) if isinstance(result, df.Drop) else ranges | result

    def _tokens(self, sentences: Sequence[df.Sentence]) -> list[list[Token]]:
        """Each sentence's own tokens, or Stanza's where it has none."""
        texts = [sentence.text for sentence in sentences if not sentence.has("token")]
        with _ONE_AT_A_TIME:
            found = iter(stanza_layers.tokens(_load(self, frozenset({"token"})), texts) if texts else ())
        return [stanza_layers.given_tokens(each) if each.has("token") else next(found) for each in sentences]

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


@lru_cache(4)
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
            tokenize_pretokenized=layers.isdisjoint({"sentence", "token"}),
            tokenize_no_ssplit="token" in layers,
        )
    except FileNotFoundError:
        raise annotator._missing() from None
