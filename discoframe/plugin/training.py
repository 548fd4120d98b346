"""What every `fit` takes, and what it returns."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar, runtime_checkable

import numpy as np
from attrs import field, frozen
from numpy.typing import NDArray

from discoframe.data.batch import PairBatch
from discoframe.data.document import Document
from discoframe.data.pair import Drop, Pair
from discoframe.data.views import View

Inputs = TypeVar("Inputs", covariant=True)
Other = TypeVar("Other")

State: TypeAlias = Mapping[str, Any]
"""What a fitted component exports: each value is a JSON value, a numeric array, or the bytes of a file."""


@frozen(eq=False, kw_only=True)
class Examples(Generic[Inputs]):
    """A batch of training examples. Each array has an item per pair."""

    inputs: Inputs
    """For a classifier, a view from each encoder, which a large set reads from disk at each access. For an encoder
    or a filter, a `PairBatch`."""
    labels: NDArray[np.int64]
    """Positions in `Training.labels`."""
    weights: NDArray[np.float64]
    groups: NDArray[np.uint64]
    """Pairs with the same key, such as those of one document, belong on one side of any inner split."""
    cues: Sequence[str | None]
    """Each pair's cue or supplied connective: a target to learn from, never an input."""

    def of(self, inputs: Other) -> "Examples[Other]":
        """The same examples with other inputs."""
        return Examples(inputs=inputs, labels=self.labels, weights=self.weights, groups=self.groups, cues=self.cues)


@frozen(eq=False, kw_only=True)
class Training(Generic[Inputs]):
    """Everything that a component may learn from. `batches` can be read any number of times."""

    batches: Sequence[Examples[Inputs]]
    labels: tuple[str, ...]
    """The label names, sorted. A classifier gives its probabilities in this order."""
    seed: int = 0
    dev: Sequence[Examples[Inputs]] = ()
    """A development part for early stopping and the like. It may be empty."""
    start: Any = None
    """An earlier result of the same component's `fit`, to go on from; or None."""
    progress: Callable[[int, int, str], None] = field(default=lambda done, total, unit: None)
    """A long fit calls it with the work done, the total and their unit. It is over when the two are equal."""
    once: Callable[[Hashable, Callable[[], Any]], Any] = field(default=lambda key, compute: compute())
    """`once(key, compute)` gives `compute()`, for work that follows from the batches and the seed alone, as counting
    does. Sweep cells that differ only in their classifier share the result, so none may change it."""

    def label_weights(self) -> NDArray[np.float64]:
        """The total weight of each label."""
        totals = np.zeros(len(self.labels))
        for batch in self.batches:
            totals += np.bincount(batch.labels, batch.weights, len(self.labels))
        return totals


@frozen(eq=False, kw_only=True)
class ParserTraining:
    """Everything that a parser may learn from. The documents have the layers that it `requires`."""

    documents: Sequence[Document]
    dev: Sequence[Document] = ()
    """Documents for early stopping and the like. There may be none."""
    seed: int = 0
    start: Any = None
    """An earlier result of the same parser's `fit`, to go on from; or None."""
    progress: Callable[[int, int, str], None] = field(default=lambda done, total, unit: None)
    """A long fit calls it with the work done, the total and their unit. It is over when the two are equal."""


class FittedFilter(Protocol):
    """What a filter's `fit` returns."""

    def apply(self, pairs: Sequence[Pair]) -> Iterable[Pair | Drop]:
        """Yield one result for each pair, in order."""


class FittedEncoder(Protocol):
    """What an encoder's `fit` returns."""

    def encode(self, pairs: PairBatch) -> View:
        """A view with an item for each pair."""

    def export(self) -> State:
        """All that `restore` needs."""


class FittedClassifier(Protocol):
    """What a classifier's `fit` returns. It may also be `Explaining` and `HasFeatures`."""

    def predict(self, views: Sequence[Any]) -> NDArray[np.floating]:
        """A probability for each pair and label, in the order of `Training.labels`. A row of zeros abstains."""

    def export(self) -> State:
        """All that `restore` needs."""


class FittedParser(Protocol):
    """What a parser's `fit` returns."""

    @property
    def labels(self) -> Sequence[str]:
        """The labels that it can give."""

    @property
    def types(self) -> Sequence[str]:
        """The types of relation that it can give."""

    def parse(self, documents: Sequence[Document], threshold: float | None) -> Iterable[Document | Drop]:
        """Yield each document with its `relations` and any `units`, or a `Drop` that says why it is not parsed.

        A relation is given if its score reaches the threshold. With None, that is up to the parser.
        """

    def export(self) -> State:
        """All that `restore` needs."""


class Evidence(NamedTuple):
    """A feature, and how much its presence moves each label's score."""

    feature: str
    """Readable text, such as `left: dow jones * sank`."""
    weights: tuple[float, ...] | NDArray[np.floating]
    """In the order of `Training.labels`. Only the differences among them matter."""
    view: int = 0
    """The position of the encoder that it comes from."""


@runtime_checkable
class Explaining(Protocol):
    """A fitted classifier that `predict --explain` can ask why."""

    def explain(self, views: Sequence[Any]) -> Sequence[Iterable[Evidence]]:
        """The evidence in each pair."""


@runtime_checkable
class HasFeatures(Protocol):
    """A fitted classifier whose features the report can show."""

    def features(self) -> Iterable[Evidence]:
        """The evidence of the model as a whole."""
