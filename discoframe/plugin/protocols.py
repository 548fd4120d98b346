"""What each kind of component does. A component is a frozen attrs class whose fields are its options.

Any component may also have:

- `requires`: the layers that it reads, as a class attribute or a property;
- `check()`: raises `DiscoFrameError` when something that it needs is missing. It is called when planning;
- `version`: a string that changes with anything outside its code and options that decides its results, such as a
  model that it downloads. Finished work is kept under it.
"""

from collections.abc import Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet
from concurrent import futures
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from discoframe.data.batch import PairBatch
from discoframe.data.document import Document, Sentence
from discoframe.data.pair import Drop, Pair
from discoframe.data.record import Record
from discoframe.data.views import View
from discoframe.files.source import Source
from discoframe.plugin.training import State, Training


class Reader(Protocol):
    """Turns a file into documents or pairs. It may declare the layers that it `provides`.

    One that has `relabel(sources, labels) -> Iterable[str]` is also an output format of `predict`: it
    gives the files' lines again, with one of `labels` for each item that `read` yielded.

    A reader of documents that opens no file but its source sets `self_contained = True`. Workers then read for
    themselves, and a file that was mined before is not read again. One whose documents may be huge has
    `read_parts(source)`, which mining calls in place of `read`: it yields each in pieces, with their `start`.
    """

    def read(self, source: Source) -> Iterable[Document | Pair | Record | Drop]:
        """Yield an item for every row, or a `Drop`. A `DiscoFrameError` is given the file and line."""


class SentenceAnnotator(Protocol):
    """Provides layers that are found from one sentence: `token`, `pos`, `lemma`, `tree` or `sense`.

    If it has a `version` string, its results are cached under that version and its options.
    A tokeniser that gives a span the same tokens with or without its sentence may add
    `tokenise(texts) -> Symbols`, which encoders then get in one call.
    """

    @property
    def provides(self) -> AbstractSet[str]: ...

    def annotate(self, sentences: Sequence[Sentence], layers: AbstractSet[str]) -> Iterable[Mapping[str, Any] | Drop]:
        """Yield each sentence's value of every layer in `layers`, or a `Drop` if it cannot be annotated."""


class DocumentAnnotator(Protocol):
    """Provides layers that are found from a whole document: `sentence` or `topic`."""

    @property
    def provides(self) -> AbstractSet[str]: ...

    def annotate_document(self, document: Document, layers: AbstractSet[str]) -> Mapping[str, Sequence[Any]]:
        """Return, for every layer in `layers`, a value per sentence."""


class Miner(Protocol):
    """Finds pairs in a document, which always has its `sentence` layer.

    A miner that pairs spans of different documents has `mine_shard(documents, seed)` instead. One that needs its
    text split in a certain way names `annotators`, such as `["basic:language=de"]`; the user's own choice comes first.
    """

    def mine(self, document: Document, seed: int) -> Iterable[Pair | Drop]:
        """Yield pairs, and a `Drop` for each rejected candidate. `seed` differs by document."""


class Filter(Protocol):
    """Drops pairs or narrows their spans.

    One that only narrows, and needs neither label nor cue, sets `replayable = True`: it can then be
    part of a model. One that learns has `fit(Training[PairBatch]) -> Filter` in place of `apply`;
    it is fitted after the split and applied to training pairs only.

    It may have `applies(pair) -> bool`, which is asked before any layer is found. Pairs that it does not
    apply to pass unchanged, and are never annotated.
    """

    def apply(self, pairs: Sequence[Pair]) -> Iterable[Pair | Drop]:
        """Yield one result for each pair, in order."""


class Encoder(Protocol):
    """Turns pairs into a view, whose class it names in `view` (`Symbols` if it does not).

    It sees no label, and no cue unless it sets `sees_cue = True`. This is the whole of an encoder
    that learns nothing; see `LearningEncoder` for one that does.
    """

    def encode(self, pairs: PairBatch) -> View: ...


class FittedEncoder(Encoder, Protocol):
    def export(self) -> State: ...


class LearningEncoder(Protocol):
    """An encoder that is fitted on the training pairs."""

    def fit(self, data: Training[PairBatch]) -> FittedEncoder: ...

    def restore(self, state: State) -> FittedEncoder:
        """Rebuild what `fit` returned from its `export()`."""


class FittedClassifier(Protocol):
    """It may also have `explain(views) -> list[list[Evidence]]`, the evidence in each pair, and
    `features() -> Iterable[Evidence]`, that of the model as a whole.
    """

    def predict(self, views: Sequence[View]) -> NDArray[np.floating]:
        """A probability for each pair and label, in the order of `Training.labels`."""

    def export(self) -> State: ...


class Classifier(Protocol):
    """Learns labels from views. It names the view classes that it `accepts` (all, if it does not), and any that
    it `needs`.

    Every `Symbols` view that it sees from one encoder has the same vocabulary: `UNKNOWN`, then the
    training symbols from the most frequent down. One that goes on from `Training.start`, whose labels
    may differ, sets `continues = True`. One that uses every core or a GPU sets `alone = True`, and its
    models are then fitted one at a time, unless the user names an executor.
    """

    def fit(self, data: Training[Sequence[View]]) -> FittedClassifier: ...

    def restore(self, state: State) -> FittedClassifier:
        """Rebuild what `fit` returned from its `export()`."""


class Executor(Protocol):
    """Says where shards and folds run."""

    def start(self, jobs: int) -> futures.Executor:
        """An executor that can run `jobs` tasks at once.

        If its size is not up to `jobs`, it gives it as `capacity`. A lost worker shows as `BrokenExecutor`.
        """


class Resource(Protocol):
    """A corpus or a model that `discoframe fetch` downloads. Nothing else ever uses the network."""

    def location(self) -> Path | None:
        """Where it is, or None if it is absent."""

    def fetch(self) -> Path:
        """Download it, and return where it is."""
