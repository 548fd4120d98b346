"""Running one annotator over sentences: once for each distinct sentence, in batches, through the cache."""

import os
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import msgspec
from attrs import frozen
from xxhash import xxh3_128_digest

from discoframe.data.document import WORD_LAYERS, Document, Sentence
from discoframe.data.pair import Drop
from discoframe.errors import PluginError
from discoframe.plugin.component import Component
from discoframe.plugin.registry import BUILT_IN
from discoframe.runtime.cache import Cache
from discoframe.runtime.keys import Identities
from discoframe.runtime.workers import Workers

FAILURE = "failure"
"""The pseudo-layer that holds the reason why a sentence could not be annotated."""

_BATCH = 256
_CACHE = Cache("annotations.sqlite", "the annotation cache")


@frozen(eq=False)
class Step:
    """An annotator, and the layers that a plan takes from it."""

    annotator: Component[Any]
    layers: frozenset[str]

    def annotate_document(self, document: Document) -> Document:
        if not (missing := self.layers - document.layers.keys()):
            return document
        with self.annotator.blamed(f' on the document "{document.id}"'):
            found = self.annotator.instance.annotate_document(document, missing)
            document = document.with_layers({layer: found[layer] for layer in missing})
        if any(len(document.layers[layer]) != len(document.bounds) for layer in missing):
            raise self.annotator.failure(f'must give a value for each sentence of the document "{document.id}".')
        return document

    def annotate(self, sentences: Sequence[Sentence], workers: Workers) -> list[Sentence]:
        """The sentences, with whichever of this step's layers they lacked."""
        lacking = [i for i, sentence in enumerate(sentences) if not all(map(sentence.has, self.layers))]
        annotated = list(sentences)
        if not lacking:
            return annotated
        inputs = [sentences[i] for i in lacking]
        version = getattr(self.annotator.instance, "version", None)
        found = self._run(inputs) if version is None else self._through_cache(inputs, version, workers)
        kept = self.layers | {FAILURE} | ({"upos"} if "pos" in self.layers else set())
        for i, layers in zip(lacking, found, strict=True):
            given = {name: value for name, value in (sentences[i].layers or {}).items() if value is not None}
            wanted = {name: value for name, value in layers.items() if name in kept}
            annotated[i] = sentences[i].with_layers(wanted | given)
        return annotated

    @cached_property
    def _code(self) -> bytes:
        """A built-in's `version` covers its code, so that parses outlast an upgrade."""
        if self.annotator.entry and self.annotator.entry.provider == BUILT_IN:
            return b""
        return Identities().of(self.annotator) or os.urandom(16)

    def _through_cache(self, sentences: Sequence[Sentence], version: str, workers: Workers) -> list[dict[str, Any]]:
        identity = msgspec.json.encode([self.annotator.config, version], enc_hook=repr) + self._code
        requires = sorted(self.annotator.requires)
        keys = [
            xxh3_128_digest(identity + msgspec.json.encode([s.text, *map((s.layers or {}).get, requires)]))
            for s in sentences
        ]
        known: dict[bytes, dict[str, Any]] = {
            key: msgspec.msgpack.decode(value) for key, value in _CACHE.lookup(set(keys)).items()
        }
        new = {key: s for key, s in zip(keys, sentences, strict=True) if not self.layers <= known.get(key, {}).keys()}
        if new:
            self.annotator.checked()
        order = sorted(new, key=lambda key: len(new[key].text))
        batches = [order[start : start + _BATCH] for start in range(0, len(order), _BATCH)]
        results = workers.map(self._run, ([new[key] for key in batch] for batch in batches))
        for number, (batch, found) in enumerate(zip(batches, results, strict=True), 1):
            merged = {key: known.get(key, {}) | layers for key, layers in zip(batch, found, strict=True)}
            _CACHE.store(
                {key: msgspec.msgpack.encode(layers) for key, layers in merged.items() if FAILURE not in layers}
            )
            known |= merged
            workers.progress(self.annotator.name, min(number * _BATCH, len(order)), len(order), "sentences")
        return [known[key] for key in keys]

    def _run(self, sentences: Sequence[Sentence]) -> list[dict[str, Any]]:
        try:
            with self.annotator.blamed(f' on the sentence "{sentences[0].text[:60]}"' if len(sentences) == 1 else ""):
                usable = [sentence for sentence in sentences if self._can_take(sentence)]
                results = list(self.annotator.instance.annotate(usable, self.layers)) if usable else []
                found = {id(s): self._checked(s, result) for s, result in zip(usable, results, strict=True)}
        except PluginError as error:
            error.sentence = sentences[0].text if len(sentences) == 1 else None
            for sentence in sentences if len(sentences) > 1 else ():
                self._run([sentence])
            raise
        return [found.get(id(s)) or {**dict.fromkeys(self.layers), FAILURE: _reason(s)} for s in sentences]

    def _can_take(self, sentence: Sentence) -> bool:
        """An annotator may require a layer that it also provides. It then finds that one where it is absent."""
        needed = [layer for layer in self.annotator.requires if layer not in self.layers or sentence.has(layer)]
        return all(sentence.layer(layer) is not None for layer in needed)

    def _checked(self, sentence: Sentence, result: Mapping[str, Any] | Drop) -> dict[str, Any]:
        if isinstance(result, Drop):
            return {
                **dict.fromkeys(self.layers),
                **(result.row or {}),
                FAILURE: f"{self.annotator.name}: {result.reason}",
            }
        # Layers that come free with those asked for are cached too.
        free = result.keys() & (self.annotator.layers("provides") | {"upos"})
        layers = {layer: result[layer] for layer in self.layers | free}
        for layer in self.layers.intersection(WORD_LAYERS):
            if len(layers[layer]) != len(sentence.layer("token") if sentence.has("token") else result["token"]):
                raise self.annotator.failure(f'must give a "{layer}" for each token of "{sentence.text[:60]}".')
        return layers


def _reason(sentence: Sentence) -> str:
    return str(sentence.layer(FAILURE)) if sentence.has(FAILURE) else "a layer is missing from the input"
