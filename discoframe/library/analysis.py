"""Text in, relations out."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import TYPE_CHECKING, overload

from attrs import evolve, frozen

from discoframe.data.document import DOCUMENT_LAYERS, Document
from discoframe.data.frames import frame
from discoframe.data.funnel import Stage
from discoframe.data.labels import normal
from discoframe.errors import DiscoFrameError, suggest
from discoframe.files.source import Source
from discoframe.library.pairs import Choices, TextInput, open_documents
from discoframe.plugin.component import Choice
from discoframe.plugin.options import structure
from discoframe.plugin.registry import Registry
from discoframe.plugin.spec import package_file
from discoframe.report import marked, relations
from discoframe.stages.engine import Engine
from discoframe.stages.inputs import PathLike
from discoframe.stages.layers import LayerPlan, plan_layers, providers, required
from discoframe.stages.model import Model
from discoframe.stages.parse import Finder, Pipeline, Relation
from discoframe.stages.senses import Hierarchy, Senses
from discoframe.stages.sharding import shards

if TYPE_CHECKING:
    from pandas import DataFrame

TYPES = ("explicit", "implicit")
_MARKDOWN = (".md", ".markdown")
"""Other commands pass these over in a folder, where they are mostly notes about a corpus."""


@frozen(repr=False)
class Analysis(Sequence[Relation]):
    """A document's relations, in the order of its text. It prints as a table, and a notebook shows the text marked."""

    document: Document
    relations: tuple[Relation, ...]

    def __len__(self) -> int:
        return len(self.relations)

    @overload
    def __getitem__(self, index: int) -> Relation: ...
    @overload
    def __getitem__(self, index: slice) -> "Analysis": ...
    def __getitem__(self, index: int | slice) -> "Relation | Analysis":
        return evolve(self, relations=self.relations[index]) if isinstance(index, slice) else self.relations[index]

    def __iter__(self) -> Iterator[Relation]:
        return iter(self.relations)

    def __repr__(self) -> str:
        return "\n".join(relations.table(self.document, self.relations, width=100))

    def _repr_html_(self) -> str:
        return marked.fragment(self.document, self.relations)

    def to_html(self) -> str:
        """A page that marks the relations in the text, and needs no other file."""
        return "".join(marked.page([(self.document, self.relations)]))

    def to_frame(self) -> "DataFrame":
        """A pandas data frame with a line for each relation."""
        return frame([relation.to_dict() for relation in self.relations])


class Analyzer:
    """Finds the relations in running text. It loads its models once and never changes, so threads may share it.

    `model` and `miner` replace those for pairs with no cue, and `cued_model` and `cued_miner` those for pairs with
    one. `labels` keeps only these labels or classes, and `without` leaves them out. `types` is "explicit",
    "implicit" or both. `threshold` is the least score, in place of each type's default.
    """

    def __init__(
        self,
        *,
        model: Model | PathLike | None = None,
        labels: str | Iterable[str] = (),
        without: str | Iterable[str] = (),
        types: str | Iterable[str] = (),
        threshold: float | None = None,
        miner: Choice | None = None,
        cued_model: Model | PathLike | None = None,
        cued_miner: Choice | None = None,
        annotators: Choices = (),
        registry: Registry | None = None,
    ) -> None:
        if threshold is not None and not 0 <= threshold <= 1:
            raise DiscoFrameError(f"threshold must be from 0 to 1, not {threshold}.")
        self._registry, self._types = registry, _names(types) or TYPES
        for name in set(self._types) - set(TYPES):
            raise DiscoFrameError(f'there is no type "{name}". {suggest(name, TYPES)}')
        parts = model, miner, cued_model, cued_miner, annotators, registry
        pipeline = _pipeline(*parts) if any(part is not None and part != () for part in parts) else _default_pipeline()
        finders = [each for each in (pipeline.cued, pipeline.uncued) if each and each.type in self._types]
        self._pipeline = evolve(
            pipeline, uncued=pipeline.uncued if "implicit" in self._types else None, threshold=threshold
        )
        known = {label for finder in finders for label in finder.hierarchy.labels if label}
        self.labels = tuple(sorted((_matching(labels, known) or known) - _matching(without, known)))
        """Those that it can give."""

    def analyze(self, text: str | Document) -> Analysis:
        """The relations in a text. A string is always the text itself, and never a path."""
        if not isinstance(text, str | Document):
            raise DiscoFrameError(
                f"analyze takes text, not {type(text).__name__}. For files, use Analyzer().analyze_all."
            )
        document = Document("text", text) if isinstance(text, str) else text
        return self._chosen(document, self._pipeline.relations([document])[0])

    def analyze_all(
        self, texts: TextInput, *, reader: Choice | None = None, skip_bad_files: bool = False, jobs: int | None = None
    ) -> Iterator[Analysis]:
        """An analysis of each document, in order. A string is a file, a folder or a glob, as for `mine`."""
        engine = Engine(self._registry, jobs=jobs)
        reading, _ = open_documents(engine, texts, reader, skip_bad_files, _MARKDOWN)
        waiting: deque[list[Document]] = deque()

        def tasks() -> Iterator[list[Document]]:
            for shard in shards(reading.documents()):
                waiting.append(shard)
                yield shard

        def analyses() -> Iterator[Analysis]:
            stage = Stage("analyze", unit="documents")
            with engine:
                for found in engine.workers.map(self._pipeline.relations, tasks()):
                    stage.kept = stage.taken = stage.taken + len(found)
                    yield from map(self._chosen, waiting.popleft(), found)
                reading.funnel()
                engine.finish(stage)

        return analyses()

    def _chosen(self, document: Document, found: Sequence[Relation]) -> Analysis:
        labels = set(self.labels)
        return Analysis(document, tuple([r for r in found if r.label in labels and r.type in self._types]))


def analyze(
    text: str | Document,
    *,
    model: Model | PathLike | None = None,
    labels: str | Iterable[str] = (),
    without: str | Iterable[str] = (),
    types: str | Iterable[str] = (),
    threshold: float | None = None,
    registry: Registry | None = None,
) -> Analysis:
    """The relations in a text, found by the packaged models, which are loaded once. `Analyzer` explains the options."""
    analyzer = Analyzer(
        model=model, labels=labels, without=without, types=types, threshold=threshold, registry=registry
    )
    return analyzer.analyze(text)


@cache
def _default_pipeline() -> Pipeline:
    return _pipeline(None, None, None, None, (), None)


def _pipeline(
    model: Model | PathLike | None,
    miner: Choice | None,
    cued_model: Model | PathLike | None,
    cued_miner: Choice | None,
    annotators: Choices,
    registry: Registry | None,
) -> Pipeline:
    engine = Engine(registry, jobs=1)
    if (defaults := engine.registry.defaults.analysis) is None:
        raise DiscoFrameError("registry.toml has no [defaults.analysis]. Install DiscoFrame again.")
    preferred = engine.build_all("annotator", annotators)
    engine = engine.variant([*preferred, *defaults.annotators], 0)
    senses = structure(Senses, Source(package_file(defaults.senses)).toml(), defaults.senses, "key")
    searches = (defaults.explicit, defaults.implicit)
    miners = [
        engine.build("miner", own or each.miner).checked()
        for own, each in zip((cued_miner, miner), searches, strict=True)
    ]
    plan = plan_layers(engine, {"sentence"} | required(miners))
    plan.check()
    given = {layer: annotator.config for layer, annotator in providers([plan]).items()}
    finders = []
    for kind, search, built, own in zip(TYPES, searches, miners, (cued_model, model), strict=True):
        if not hasattr(built.instance, "mine"):
            raise DiscoFrameError(f"{built} pairs spans of different documents. Choose one that works on each alone.")
        calibration = search.calibration if own is None else ()
        if not isinstance(own, Model):
            own = Model.load(package_file(search.model) if own is None else own, engine.registry, preferred)
        shares = all(given.get(layer) in (None, each.config) for layer, each in providers(own.recipe.plans).items())
        hierarchy = Hierarchy.of(own.labels, senses, calibration)
        finders.append(Finder(kind, built, own, hierarchy, search.threshold, search.most_doubt, shares))
    whole = max(i for i, step in enumerate(plan.steps, 1) if step.layers <= DOCUMENT_LAYERS)
    return Pipeline(LayerPlan(plan.steps[:whole]), LayerPlan(plan.steps[whole:]), finders[0], finders[1])


def _names(given: str | Iterable[str]) -> tuple[str, ...]:
    return tuple([normal(name) for each in ([given] if isinstance(given, str) else given) for name in each.split(",")])


def _matching(given: str | Iterable[str], known: set[str]) -> set[str]:
    """The labels that are named in full, or by any one of their levels."""
    found: set[str] = set()
    for name in _names(given):
        if not (labels := {label for label in known if name in (label, *label.split("."))}):
            choices = {part for label in known for part in (label, *label.split("."))}
            raise DiscoFrameError(f'no model in use gives the label "{name}". {suggest(name, choices)}')
        found |= labels
    return found
