"""Running one annotator over a document, or over sentences in batches."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import msgspec
from attrs import frozen

from discoframe.data.document import Document
from discoframe.data.pair import Drop
from discoframe.data.sentence import FAILURE, SCOPES, Sentence
from discoframe.errors import PluginError
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import Annotator
from discoframe.runtime.cached_map import Caching, cached_map
from discoframe.runtime.keys import Keys, with_input
from discoframe.runtime.workers import Workers

MISSING = "a layer is missing from the input"

_BATCH = 256

Layers = dict[str, Any]


class _Item(NamedTuple):
    input: bytes
    sentence: Sentence
    cached: Layers


@frozen
class AnnotatorStep:
    """An annotator, and the layers that a plan takes from it."""

    annotator: Component[Annotator]
    layers: frozenset[str]
    whole_documents: bool
    """Whether they are found from a whole document, and not from one sentence."""

    def annotate_document(self, document: Document) -> Document:
        if not (missing := self.layers - document.layers.keys()):
            return document
        with self.annotator.blamed(f' on the document "{document.id}"'):
            found = self.annotator.api.annotate_document(document, missing)
            document = document.with_layers({layer: _storable(layer, found[layer]) for layer in missing})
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
        # An annotator states a version if it is slow enough for its results to be worth keeping.
        found = self._run(inputs) if self.annotator.api.version is None else self._run_cached(inputs, workers)
        wanted = {*self.layers, FAILURE, *["upos"] * ("pos" in self.layers)}
        for i, layers in zip(lacking, found, strict=True):
            given = {name: value for name, value in (sentences[i].layers or {}).items() if value is not None}
            annotated[i] = sentences[i].with_layers({name: layers[name] for name in layers if name in wanted} | given)
        return annotated

    @cached_property
    def _key(self) -> bytes | None:
        return Keys().of([self.annotator])

    @cached_property
    def _requires(self) -> list[str]:
        return sorted(self.annotator.requires - {"sentence"})

    @cached_property
    def _token_layers(self) -> list[str]:
        return [layer for layer in self.layers if self.annotator.provides[layer] == "token"]

    def _run_cached(self, sentences: Sequence[Sentence], workers: Workers) -> list[Layers]:
        """Each distinct sentence is annotated once, in a batch with others of like length.

        Its entry gathers all the layers that the annotator has given it, so that no step undoes the work of another.
        """
        inputs = list(map(self._input, sentences))
        distinct = sorted(dict(zip(inputs, sentences, strict=True)).items(), key=lambda each: len(each[1].text))

        def decode(item: _Item, data: bytes) -> Layers | None:
            item.cached.update(msgspec.msgpack.decode(data))
            return item.cached if self.layers <= item.cached.keys() else None

        caching = Caching(
            part="annotations", key=lambda i: with_input(self._key, i.input), encode=_encoded, decode=decode
        )
        batches = ([_Item(*each, {}) for each in distinct[at : at + _BATCH]] for at in range(0, len(distinct), _BATCH))
        found: dict[bytes, Layers] = {}
        for item, layers in cached_map(workers, self._complete, batches, caching, lambda _: self.annotator.checked()):
            found[item.input] = layers
            if len(found) % _BATCH == 0 or len(found) == len(distinct):
                workers.progress(self.annotator.name, len(found), len(distinct), "sentences")
        return [found[each] for each in inputs]

    def _complete(self, items: Sequence[_Item]) -> list[Layers]:
        return [
            item.cached | new for item, new in zip(items, self._run([each.sentence for each in items]), strict=True)
        ]

    def _input(self, sentence: Sentence) -> bytes:
        return msgspec.json.encode([sentence.text, *map((sentence.layers or {}).get, self._requires)], enc_hook=repr)

    def _run(self, sentences: Sequence[Sentence]) -> list[Layers]:
        try:
            with self.annotator.blamed(f' on the sentence "{sentences[0].text[:60]}"' if len(sentences) == 1 else ""):
                usable = [sentence for sentence in sentences if self._can_take(sentence)]
                results = self.annotator.scrubbed(self.annotator.api.annotate(usable, self.layers) if usable else [])
                found = {id(s): self._checked(s, result) for s, result in zip(usable, results, strict=True)}
        except PluginError as error:
            # Each sentence is tried alone, so that the message can name the one at fault.
            error.sentence = sentences[0].text if len(sentences) == 1 else None
            for sentence in sentences if len(sentences) > 1 else ():
                self._run([sentence])
            raise
        return [found.get(id(s)) or self._failed((s.layers or {}).get(FAILURE) or MISSING) for s in sentences]

    def _can_take(self, sentence: Sentence) -> bool:
        """An annotator may require a layer that it also provides. It then finds that one where it is absent."""
        needed = [layer for layer in self._requires if layer not in self.layers or sentence.has(layer)]
        return all(sentence.layer(layer) is not None for layer in needed)

    def _failed(self, reason: str) -> Layers:
        return {**dict.fromkeys(self.layers), FAILURE: reason}

    def _checked(self, sentence: Sentence, result: Mapping[str, Any] | Drop) -> Layers:
        if isinstance(result, Drop):
            return self._failed(f"{self.annotator.name}: {result.reason}") | dict(result.row or {})
        # Layers that come free with those asked for are kept for the cache.
        layers = {layer: result[layer] for layer in self.layers} | dict(result)
        layers |= {layer: _storable(layer, layers[layer]) for layer in layers.keys() - SCOPES.keys()}
        for layer in self._token_layers:
            if len(layers[layer]) != len(sentence.layer("token") if sentence.has("token") else result["token"]):
                raise self.annotator.failure(f'must give a "{layer}" for each token of "{sentence.text[:60]}".')
        return layers


def _storable(layer: str, value: Any) -> Any:
    """A plugin's own layer as JSON values, so that it is the same in memory and on disk."""
    return value if layer in SCOPES else msgspec.json.decode(msgspec.json.encode(value, enc_hook=lambda a: a.tolist()))


def _encoded(layers: Layers) -> bytes | None:
    return None if FAILURE in layers else msgspec.msgpack.encode(layers)
