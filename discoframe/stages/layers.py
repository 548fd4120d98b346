"""Layer planning: which annotators must run, and in what order, before any data is read."""

from collections.abc import Callable, Iterable, Sequence
from collections.abc import Set as AbstractSet
from typing import Any, Self

from attrs import evolve, field, frozen

from discoframe.data.document import DOCUMENT_LAYERS, Document, Sentence
from discoframe.data.views import Symbols
from discoframe.errors import DiscoFrameError, naming_document, suggest
from discoframe.plugin.component import Component
from discoframe.runtime.workers import Workers
from discoframe.stages.annotate import FAILURE, Step
from discoframe.stages.engine import Engine


@frozen(eq=False)
class LayerPlan:
    """Annotators in the order in which they run. Each skips the layers that its input already has."""

    steps: tuple[Step, ...] = ()
    workers: Workers = field(factory=Workers)
    failures: set[str] = field(factory=set)
    """The reasons for which `annotate` has failed on sentences so far. A copy in a worker has its own."""

    @property
    def layers(self) -> frozenset[str]:
        return frozenset().union(*(step.layers for step in self.steps))

    @property
    def annotators(self) -> list[Component[Any]]:
        return list(dict.fromkeys(step.annotator for step in self.steps))

    @property
    def division(self) -> list[list[str]]:
        """The layers that each step's annotator gives."""
        return [[step.annotator.name, *sorted(step.layers)] for step in self.steps]

    @property
    def tokenise(self) -> Callable[[Sequence[str]], Symbols] | None:
        if self.layers - DOCUMENT_LAYERS != {"token"}:
            # Tokens must then come from whole sentences, to stay in step with the other layers.
            return None
        tokeniser = next((step.annotator for step in self.steps if "token" in step.layers), None)
        return getattr(tokeniser.instance, "tokenise", None) if tokeniser else None

    def on(self, workers: Workers) -> Self:
        return evolve(self, workers=workers)

    def check(self, given: AbstractSet[str] = frozenset()) -> None:
        """Raise if an annotator that will have to run lacks something."""
        for step in self.steps:
            if not step.layers <= given:
                step.annotator.checked()

    def annotate(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        annotated = list(sentences)
        for step in self.steps:
            if not step.layers <= DOCUMENT_LAYERS:
                annotated = step.annotate(annotated, self.workers)
        self.failures.update(filter(None, [s.layers.get(FAILURE) for s in annotated if s.layers]))
        return annotated

    def annotate_documents(self, documents: Sequence[Document]) -> list[Document]:
        """Every layer of the plan on every sentence."""
        annotated = list(documents)
        for step in self.steps:
            if step.layers <= DOCUMENT_LAYERS:
                annotated = [step.annotate_document(document) for document in annotated]
            else:
                with naming_document((d.id, [s.text for s in d.sentences]) for d in annotated):
                    sentences = iter(step.annotate([s for d in annotated for s in d.sentences], self.workers))
                annotated = [_gathered(d, [next(sentences) for _ in d.bounds], step.layers) for d in annotated]
        return annotated


def plan_layers(engine: Engine, layers: Iterable[str]) -> LayerPlan:
    """Take each layer from its preferred annotator, or else from the default."""
    defaults = engine.registry.defaults.layers
    built: dict[str, Component[Any]] = {}
    steps: list[Step] = []

    def provider(layer: str) -> Component[Any]:
        if layer in engine.providers:
            return engine.providers[layer]
        if layer not in defaults:
            raise DiscoFrameError(
                f'no annotator is chosen for the layer "{layer}". {suggest(layer, defaults)} '
                "If a plugin provides it, name its annotator with --annotator or `annotators`."
            )
        if defaults[layer] not in built:
            built[defaults[layer]] = engine.build("annotator", defaults[layer])
        return built[defaults[layer]]

    def add(layer: str, waiting: tuple[str, ...]) -> None:
        if layer in waiting:
            raise DiscoFrameError(f"the annotators need each other's layers in a circle: {', '.join(waiting)}.")
        if any(layer in step.layers for step in steps):
            return
        annotator = provider(layer)
        for needed in sorted(annotator.requires - annotator.layers("provides")):
            add(needed, (*waiting, layer))
        for i, step in enumerate(steps):
            if step.annotator is annotator and (step.layers <= DOCUMENT_LAYERS) == (layer in DOCUMENT_LAYERS):
                steps[i] = Step(annotator, step.layers | {layer})
                return
        steps.append(Step(annotator, frozenset({layer})))

    wanted = set(layers)
    if wanted - DOCUMENT_LAYERS:
        wanted.add("token")
    for layer in sorted(wanted, key=lambda name: (name != "sentence", name != "token", name)):
        add(layer, ())
    return LayerPlan(tuple(steps), engine.workers)


def providers(plans: Iterable[LayerPlan]) -> dict[str, Component[Any]]:
    """The annotator that the plans take each layer from."""
    return {layer: step.annotator for plan in plans for step in plan.steps for layer in sorted(step.layers)}


def required(components: Iterable[Component[Any]]) -> frozenset[str]:
    return frozenset().union(*(component.requires for component in components))


def refuse_document_layers(components: Iterable[Component[Any]]) -> None:
    for component in components:
        if layers := component.requires & DOCUMENT_LAYERS - {"sentence"}:
            raise DiscoFrameError(
                f'{component} needs the "{min(layers)}" layer, which is found from whole documents, and stored '
                f"pairs no longer have theirs. Use it while mining: discoframe mine TEXT --filter {component.name}"
            )


def _gathered(document: Document, sentences: Sequence[Sentence], layers: AbstractSet[str]) -> Document:
    names = set(layers) | {name for name in (FAILURE, "upos") if any(each.has(name) for each in sentences)}
    return document.with_layers({name: [(s.layers or {}).get(name) for s in sentences] for name in sorted(names)})
