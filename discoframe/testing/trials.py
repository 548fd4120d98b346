"""Trials: each kind of component behind one interface, so that every check is written once."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar

from attrs import define

from discoframe.data.document import Document
from discoframe.data.pair import Drop, Pair
from discoframe.data.record import Record
from discoframe.data.relation import Relation
from discoframe.data.sentence import Sentence
from discoframe.data.table import RecordTable
from discoframe.files.source import Source
from discoframe.plugin.component import Component
from discoframe.plugin.training import ParserTraining
from discoframe.testing import ranges
from discoframe.testing.sample import NAMES, Name, Sample
from discoframe.testing.values import Skip, plain, require


@define(eq=False, slots=False)
class Trial:
    """A component and the samples that it runs on. An input is a sentence, a document, a pair or a file."""

    component: Component[Any]
    samples: Mapping[Name, Sample]
    files: Sequence[Path]
    document_layers: frozenset[str]

    one_by_one: ClassVar[bool] = True
    """Whether the result for an input must not depend on the others."""

    @property
    def layers(self) -> frozenset[str]:
        """All that the component might be given."""
        return frozenset(self.samples["ordinary"].documents[0].layers)

    @property
    def declared(self) -> frozenset[str]:
        """All that it can count on. Any layer of a sentence comes with tokens."""
        requires = self.component.requires
        return self.layers & (requires | {"sentence"} | ({"token"} if requires - self.document_layers else set()))

    def items(self, sample: Sample) -> list[Any]:
        return list(sample.documents)

    def inputs(self, *names: Name, layers: frozenset[str] | None = None) -> list[Any]:
        """Fresh copies, with every layer unless told otherwise."""
        wanted = self.layers if layers is None else layers
        return [item for name in names for item in self.items(self.samples[name].only(wanted))]

    def batch(self, inputs: Sequence[Any]) -> Any:
        """The inputs in the form that the component takes."""
        return list(inputs)

    def fit(self, batches: Sequence[Any]) -> Any:
        return self.component.api

    def apply(self, fitted: Any, batch: Any) -> list[Any]:
        """A result for each input, of a form that the engine accepts."""
        raise NotImplementedError

    def in_bounds(self, given: Any, result: Any) -> None:
        raise NotImplementedError

    def run(self, inputs: Sequence[Any], fitted: Any = None) -> list[Any]:
        """The results as plain values. Unless it is given, the component is first fitted on these inputs."""
        fitted = self.fit([self.batch(inputs)]) if fitted is None else fitted
        return list(plain(self.apply(fitted, self.batch(inputs))))

    @cached_property
    def fitted(self) -> Any:
        return self.fit([self.batch(self.inputs(*NAMES))])

    @cached_property
    def expected(self) -> list[Any]:
        return self.run(self.inputs(*NAMES), self.fitted)


class ReaderTrial(Trial):
    def inputs(self, *names: Name, layers: frozenset[str] | None = None) -> list[Any]:
        if not self.files:
            raise Skip("it needs a file of the reader's format: give one with --sample, or `samples`.")
        return list(self.files)

    def apply(self, fitted: Any, batch: Sequence[Path]) -> list[Any]:
        results = [list(fitted.read(Source(path, "sample"))) for path in batch]
        _only(chain.from_iterable(results), Document, Pair, Record, Drop)
        for path, result in zip(batch, results, strict=True) if "read_in_bulk" in self.component.defined else ():
            items = fitted.read_in_bulk(Source(path, "sample"))
            runs = (each if isinstance(each, RecordTable) else [each] for each in items)
            require(list(chain.from_iterable(runs)) == result, "`read_in_bulk` gave other items than `read`.")
        return results

    def in_bounds(self, given: Path, result: list[Any]) -> None:
        for item in result:
            if isinstance(item, Document):
                ranges.in_document(item)
            elif not isinstance(item, Drop):
                ranges.in_context(Record.from_pair(item) if isinstance(item, Pair) else item)


class AnnotatorTrial(Trial):
    @property
    def layers(self) -> frozenset[str]:
        """Other layers of a sentence count its tokens, and all others count a document's sentences."""
        if "sentence" in self.wanted:
            return frozenset()
        return self.document_layers if "token" in self.wanted else super().layers - self.wanted

    @property
    def wanted(self) -> frozenset[str]:
        raise NotImplementedError


class DocumentAnnotatorTrial(AnnotatorTrial):
    @property
    def wanted(self) -> frozenset[str]:
        return frozenset(name for name, scope in self.component.provides.items() if scope == "document")

    def apply(self, fitted: Any, batch: Sequence[Document]) -> list[Any]:
        results = [_layers(fitted.annotate_document(document, self.wanted), self.wanted) for document in batch]
        for document, found in zip(batch, results, strict=True):
            sizes = set(map(len, [document.with_layers(found).bounds, *found.values()]))
            require(len(sizes) == 1, f"it must give a value for each sentence of {document.text[:60]!r}.")
        return results

    def in_bounds(self, given: Document, result: Mapping[str, Any]) -> None:
        ranges.in_document(given.with_layers(result))


class SentenceAnnotatorTrial(AnnotatorTrial):
    @property
    def wanted(self) -> frozenset[str]:
        return frozenset(name for name, scope in self.component.provides.items() if scope != "document")

    def items(self, sample: Sample) -> list[Any]:
        sentences = sample.sentences()
        if any(not document.text for document in sample.documents):
            # The context of a pair with an empty cell.
            layers = sentences[0].layers
            empty = layers and {name: type(value)() for name, value in layers.items()}
            sentences.append(Sentence(0, 0, "", empty))
        return sentences

    def apply(self, fitted: Any, batch: Sequence[Sentence]) -> list[Any]:
        results = list(fitted.annotate(batch, self.wanted))
        require(len(results) == len(batch), f"it gave {len(results)} results for {len(batch)} sentences.")
        results = [each if isinstance(each, Drop) else _layers(each, self.wanted) for each in results]
        by_token = [name for name, scope in self.component.provides.items() if scope == "token"]
        for sentence, found in zip(batch, results, strict=True):
            for layer in () if isinstance(found, Drop) else by_token:
                words = sentence.with_layers(found).words
                require(len(found[layer]) == len(words), f'it must give a "{layer}" for each of the tokens {words}.')
        return results

    def in_bounds(self, given: Sentence, result: Mapping[str, Any] | Drop) -> None:
        if not isinstance(result, Drop):
            ranges.in_sentence(given.with_layers(result))


class MinerTrial(Trial):
    def apply(self, fitted: Any, batch: Sequence[Document]) -> list[Any]:
        results = [list(fitted.mine(document, len(document.text))) for document in batch]
        _only(chain.from_iterable(results), Pair, Drop)
        return results

    def in_bounds(self, given: Document, result: list[Pair | Drop]) -> None:
        for pair in result:
            if isinstance(pair, Pair):
                ranges.mined_from(pair, given)


class ShardMinerTrial(Trial):
    """All the pairs count as the first document's result."""

    one_by_one = False

    def apply(self, fitted: Any, batch: Sequence[Document]) -> list[Any]:
        found = list(fitted.mine_shard(batch, 0))
        _only(found, Pair, Drop)
        return [found, *([] for _ in batch[1:])]

    def in_bounds(self, given: Document, result: list[Pair | Drop]) -> None:
        for pair in result:
            if isinstance(pair, Pair):
                ranges.in_context(Record.from_pair(pair))


class ParserTrial(Trial):
    """The documents have their relations and units while it learns, and none while it parses."""

    def fit(self, batches: Sequence[Sequence[Document]]) -> Any:
        api = self.component.api
        return api.fit(ParserTraining(documents=list(chain(*batches)))) if self.component.learns else api

    def items(self, sample: Sample) -> list[Any]:
        return sample.parsed()

    def apply(self, fitted: Any, batch: Sequence[Document]) -> list[Any]:
        results = list(fitted.parse([each.replace(relations=None, units=None) for each in batch], None))
        require(len(results) == len(batch), f"it gave {len(results)} results for {len(batch)} documents.")
        _only(results, Document, Drop)
        found = [each for result in results if isinstance(result, Document) for each in result.relations or ()]
        _only(found, Relation)
        for each in found:
            require(each.label in fitted.labels, f'it gave the label "{each.label}", which is not among its `labels`.')
            require(each.type in fitted.types, f'it gave the type "{each.type}", which is not among its `types`.')
            require(0 <= each.score <= 1, f"it gave the score {each.score}, which is no probability.")
            each.context = ()
        return [result if isinstance(result, Drop) else result.replace(layers={}) for result in results]

    def in_bounds(self, given: Document, result: Document | Drop) -> None:
        if isinstance(result, Document):
            ranges.parsed_from(result, given)


def _only(items: Iterable[object], *types: type) -> None:
    for item in items:
        names = " or ".join(each.__name__ for each in types)
        require(type(item) in types, f"it gave a {type(item).__name__}, not a {names}.")


def _layers(result: object, wanted: frozenset[str]) -> dict[str, Any]:
    require(isinstance(result, Mapping), f"it gave a {type(result).__name__}, not a dict of layers.")
    assert isinstance(result, Mapping)
    require(wanted <= result.keys(), f"it left out the layer {', '.join(sorted(wanted - result.keys()))}.")
    return {layer: result[layer] for layer in sorted(wanted)}
