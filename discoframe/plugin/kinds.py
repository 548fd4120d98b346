"""The kinds of component: what each must do, and the defaults of what it may leave out.

A component is a class that derives from its kind. If it is a frozen attrs class, its fields are its options.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from concurrent import futures
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from builtins import property as default

    import numpy as np
    from numpy.typing import NDArray

    from discoframe.data.batch import PairBatch
    from discoframe.data.document import Document
    from discoframe.data.pair import Drop, Pair
    from discoframe.data.record import Record
    from discoframe.data.sentence import Scope, Sentence
    from discoframe.data.table import RecordTable
    from discoframe.data.views import Symbols, View
    from discoframe.files.source import Source
    from discoframe.plugin.training import (
        FittedClassifier,
        FittedEncoder,
        FittedFilter,
        FittedParser,
        ParserTraining,
        State,
        Training,
    )
else:

    class default:
        """A read-only property to a type checker, which a subclass may replace by an attribute of any sort."""

        def __init__(self, get):
            self.get, self.__doc__ = get, get.__doc__

        def __get__(self, instance, owner=None):
            return self if instance is None else self.get(instance)


class BaseComponent:
    """What every kind has."""

    __slots__ = ()

    @default
    def requires(self) -> AbstractSet[str]:
        """The layers that it reads."""
        return frozenset()

    @default
    def version(self) -> str | None:
        """It must change with anything but the options that decides the results. With none, no work is cached."""
        return None

    @default
    def unsaveable(self) -> str | None:
        """The reason why it cannot be part of a saved model, if there is one."""
        return None

    def check(self) -> None:
        """Raise `DiscoFrameError` if something that it needs is missing. It is called before any work."""


class Reader(BaseComponent):
    """Turns a file into documents or pairs."""

    __slots__ = ()

    @default
    def provides(self) -> AbstractSet[str]:
        """The layers that come with its files."""
        return frozenset()

    @default
    def self_contained(self) -> bool:
        """Whether it opens no file but its source. Workers then read for themselves."""
        return False

    def read(self, source: Source) -> Iterable[Document | Pair | Record | Drop]:
        """Yield an item for every row, or a `Drop`. A `DiscoFrameError` is given the file and line."""
        raise NotImplementedError

    def read_parts(self, source: Source) -> Iterable[Document | Pair | Record | Drop]:
        """What mining calls. It may yield a huge document in pieces, each with its `start`."""
        return self.read(source)

    def read_in_bulk(self, source: Source) -> Iterable[Document | Pair | Record | RecordTable | Drop]:
        """What is called to read a set of pairs. It gives the items of `read`, but may put many in a `RecordTable`."""
        return self.read(source)

    def read_documents(self, source: Source) -> Iterable[Document | Pair | Record | Drop]:
        """What is called to train or score a parser. A reader of pairs may give their documents, with `relations`."""
        return self.read(source)

    def relabel(self, sources: Sequence[Source], labels: Iterable[str]) -> Iterable[str]:
        """Optional: the files' lines again, with a label for each item that `read` gave, for `predict` to write."""
        raise NotImplementedError

    def mark(self, source: Source, documents: Sequence[Document | None]) -> Iterable[str]:
        """Optional: the file's lines again, with the units and connectives that a parser found, for `predict` to write.

        There is a document for each item that `read_documents` gave, or None for a `Drop`.
        """
        raise NotImplementedError


class Annotator(BaseComponent):
    """Adds layers. It has `annotate_document` for those of scope `document`, and `annotate` for the others."""

    __slots__ = ()

    @default
    def provides(self) -> AbstractSet[str] | Mapping[str, Scope]:
        """Its layers, each with its scope. A set of names will do for built-in layers."""
        return frozenset()

    def annotate(self, sentences: Sequence[Sentence], layers: AbstractSet[str]) -> Iterable[Mapping[str, Any] | Drop]:
        """Yield each sentence's value of every layer in `layers`, or a `Drop` if it cannot be annotated."""
        raise NotImplementedError

    def annotate_document(self, document: Document, layers: AbstractSet[str]) -> Mapping[str, Sequence[Any]]:
        """Return, for every layer in `layers`, a value for each sentence."""
        raise NotImplementedError

    def tokenise(self, texts: Sequence[str]) -> Symbols:
        """Optional: the tokens of many spans at once, if a span has the same with and without its sentence."""
        raise NotImplementedError


class Miner(BaseComponent):
    """Finds pairs in documents, which always have their `sentence` layer. It has `mine` or `mine_shard`."""

    __slots__ = ()

    @default
    def annotators(self) -> Sequence[Any]:
        """Annotators that it prefers to the defaults, such as `basic:language=de`. The user's choice comes first."""
        return ()

    def mine(self, document: Document, seed: int) -> Iterable[Pair | Drop]:
        """Yield pairs, and a `Drop` for each rejected candidate. `seed` differs by document."""
        raise NotImplementedError

    def mine_shard(self, documents: Sequence[Document], seed: int) -> Iterable[Pair | Drop]:
        """The same, for a miner that pairs spans of different documents."""
        raise NotImplementedError


class Filter(BaseComponent):
    """Drops pairs or narrows their spans. It has `apply`, or `fit` if it learns."""

    __slots__ = ()

    @default
    def replayable(self) -> bool:
        """Whether it only narrows, and needs neither label nor cue. It can then be part of a model."""
        return False

    def applies(self, pair: Pair) -> bool:
        """Optional, and asked before any layer is found. Other pairs pass unchanged, and are never annotated."""
        return True

    def apply(self, pairs: Sequence[Pair]) -> Iterable[Pair | Drop]:
        """Yield one result for each pair, in order."""
        raise NotImplementedError

    def fit(self, data: Training[PairBatch]) -> FittedFilter:
        """Learn from the training pairs, after the split. The result is applied to those pairs alone."""
        raise NotImplementedError


class Encoder(BaseComponent):
    """Turns pairs into a view. It has `encode`, or `fit` and `restore` if it learns. It sees no label."""

    __slots__ = ()

    @default
    def view(self) -> type[View]:
        """The class of its views."""
        from discoframe.data.views import Symbols  # Listing the plugins must not import NumPy.

        return Symbols

    @default
    def sees_cue(self) -> bool:
        """Whether it is shown each pair's cue."""
        return False

    def encode(self, pairs: PairBatch) -> View:
        """A view with an item for each pair."""
        raise NotImplementedError

    def fit(self, data: Training[PairBatch]) -> FittedEncoder:
        """A new object that has learnt from the training pairs."""
        raise NotImplementedError

    def restore(self, state: State) -> FittedEncoder:
        """Rebuild what `fit` returned from its `export()`."""
        raise NotImplementedError


class Classifier(BaseComponent):
    """Labels pairs from their views. It has `fit` and `restore`, or `labels` and `predict` if it needs no training.

    One that has all four is trained only if its `labels` are empty. All the `Symbols` that it learns from one encoder
    have one vocabulary: `UNKNOWN`, then the training symbols from the most frequent down.
    """

    __slots__ = ()

    @default
    def accepts(self) -> Collection[type[View]] | None:
        """The classes of view that it takes, if not all."""
        return None

    @default
    def needs(self) -> Collection[type[View]]:
        """Those that it cannot do without."""
        return ()

    @default
    def encoders(self) -> Sequence[Any]:
        """The encoders that it gets if the user names none, in place of the defaults."""
        return ()

    @default
    def continues(self) -> bool:
        """Whether it goes on from `Training.start`, whose labels may differ."""
        return False

    @default
    def alone(self) -> bool:
        """Whether it uses every core or a GPU. Its models are then fitted in turn, unless an executor is named."""
        return False

    @default
    def labels(self) -> Sequence[str]:
        """The labels of one that needs no training."""
        return ()

    def predict(self, views: Sequence[Any]) -> NDArray[np.floating]:
        """For one that needs no training, a probability for each pair and each of `labels`. Zeros abstain."""
        raise NotImplementedError

    def fit(self, data: Training[Sequence[Any]]) -> FittedClassifier:
        """A new object that has learnt from a view by each encoder."""
        raise NotImplementedError

    def restore(self, state: State) -> FittedClassifier:
        """Rebuild what `fit` returned from its `export()`."""
        raise NotImplementedError


class Parser(BaseComponent):
    """Finds the relations in running text, and perhaps its units.

    It has `fit` and `restore`, or `labels` and `parse` if it needs no training. Its documents have their `sentence`
    layer. A long one comes in overlapping parts, each as a document of its own.
    """

    __slots__ = ()

    @default
    def annotators(self) -> Sequence[Any]:
        """Annotators that it prefers to the defaults. The user's choice comes first."""
        return ()

    @default
    def alone(self) -> bool:
        """Whether it uses every core or a GPU. It then runs in the main process."""
        return False

    @default
    def labels(self) -> Sequence[str]:
        """The labels of one that needs no training."""
        return ()

    @default
    def types(self) -> Sequence[str]:
        """The types of relation that such a one gives."""
        return ("explicit", "altlex", "implicit", "phrasal")

    def parse(self, documents: Sequence[Document], threshold: float | None) -> Iterable[Document | Drop]:
        """For one that needs no training, what `FittedParser.parse` does."""
        raise NotImplementedError

    def fit(self, data: ParserTraining) -> FittedParser:
        """A new object that has learnt from documents with relations or units."""
        raise NotImplementedError

    def restore(self, state: State) -> FittedParser:
        """Rebuild what `fit` returned from its `export()`."""
        raise NotImplementedError


class Executor(BaseComponent):
    """Says where shards and folds run."""

    __slots__ = ()

    def start(self, jobs: int) -> futures.Executor:
        """An executor that can run `jobs` tasks at once.

        If its size is not up to `jobs`, it gives it as `capacity`. A lost worker shows as `BrokenExecutor`.
        """
        raise NotImplementedError


class Resource(BaseComponent):
    """A corpus or a model that `discoframe fetch` downloads."""

    __slots__ = ()

    @default
    def terms(self) -> str | None:
        """The terms of use, which `fetch` shows."""
        return None

    def location(self) -> Path | None:
        """Where it is, or None if it is absent."""
        raise NotImplementedError

    def fetch(self) -> Path:
        """Download it, and return where it is."""
        raise NotImplementedError
