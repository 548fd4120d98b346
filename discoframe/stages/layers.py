"""Layer planning: which annotators must run, and in what order, before any data is read."""

from collections.abc import Callable, Iterable, Sequence
from collections.abc import Set as AbstractSet
from typing import Self

from attrs import evolve, field, frozen

from discoframe.data.document import Document
from discoframe.data.sentence import FAILURE, Sentence
from discoframe.data.views import Symbols
from discoframe.errors import DiscoFrameError, naming_document, suggest
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import Annotator, BaseComponent
from discoframe.runtime.workers import Workers
from discoframe.stages.annotate import MISSING, AnnotatorStep
from discoframe.stages.engine import Engine


@frozen
class LayerPlan:
    """Annotators in the order in which they run. Each skips the layers that its input already has."""

    steps: tuple[AnnotatorStep, ...] = ()
    workers: Workers = field(factory=Workers, eq=False)

    @property
    def annotators(self) -> list[Component[Annotator]]:
        return list(dict.fromkeys(step.annotator for step in self.steps))

    @property
    def layers_by_step(self) -> list[list[str]]:
        return [[step.annotator.name, *sorted(step.layers)] for step in self.steps]

    @property
    def sentence_layers(self) -> list[str]:
        """The layers that are found sentence by sentence."""
        return sorted(layer for step in self.steps if not step.whole_documents for layer in step.layers)

    @property
    def token_layers(self) -> list[str]:
        """Those of them that have a value for each token."""
        return sorted(name for each in self.steps for name in each.layers if each.annotator.provides[name] == "token")

    @property
    def tokenise(self) -> Callable[[Sequence[str]], Symbols] | None:
        """With any other layer, tokens must come from whole sentences, to stay in step with it."""
        if self.sentence_layers != ["token"]:
            return None
        tokeniser = providers([self])["token"]
        return tokeniser.api.tokenise if "tokenise" in tokeniser.defined else None

    def on(self, workers: Workers) -> Self:
        return evolve(self, workers=workers)

    def check(self, given: AbstractSet[str] = frozenset()) -> None:
        """Raise if an annotator that will have to run lacks something."""
        for step in self.steps:
            if not step.layers <= given:
                step.annotator.checked()

    def annotate(self, sentences: Sequence[Sentence]) -> tuple[list[Sentence], dict[int, str]]:
        """The sentences with the plan's layers, and by its position, why each that still lacks one does so."""
        annotated = list(sentences)
        for step in self.steps:
            if not step.whole_documents:
                annotated = step.annotate(annotated, self.workers)
        failed = [i for name in self.sentence_layers for i, each in enumerate(annotated) if each.layer(name) is None]
        return annotated, {i: (annotated[i].layers or {}).get(FAILURE) or MISSING for i in failed}

    def annotate_documents(self, documents: Sequence[Document]) -> list[Document]:
        """Every layer of the plan on every sentence."""
        annotated = list(documents)
        for step in self.steps:
            if step.whole_documents:
                annotated = [step.annotate_document(document) for document in annotated]
            else:
                with naming_document((d.id, [s.text for s in d.sentences]) for d in annotated):
                    sentences = iter(step.annotate([s for d in annotated for s in d.sentences], self.workers))
                annotated = [_gathered(d, [next(sentences) for _ in d.bounds], step.layers) for d in annotated]
        return annotated


def plan_layers(engine: Engine, layers: Iterable[str]) -> LayerPlan:
    """Take each layer from its preferred annotator, or else from the default."""
    defaults, document_layers = engine.registry.defaults.layers, engine.document_layers
    steps: list[AnnotatorStep] = []

    def add(layer: str, waiting: tuple[str, ...]) -> None:
        if layer in waiting:
            raise DiscoFrameError(f"the annotators need each other's layers in a circle: {', '.join(waiting)}.")
        if any(layer in step.layers for step in steps):
            return
        if layer not in engine.providers and layer not in defaults:
            raise DiscoFrameError(
                f'no annotator is chosen for the layer "{layer}". {suggest(layer, defaults)} '
                "If a plugin provides it, name its annotator with --annotator or `annotators`."
            )
        annotator = engine.providers.get(layer) or engine.build(Annotator, defaults[layer])
        for needed in sorted(annotator.requires - annotator.provides.keys()):
            add(needed, (*waiting, layer))
        for i, step in enumerate(steps):
            if step.annotator is annotator and step.whole_documents == (layer in document_layers):
                steps[i] = evolve(step, layers=step.layers | {layer})
                return
        steps.append(AnnotatorStep(annotator, frozenset({layer}), layer in document_layers))

    wanted = set(layers)
    if wanted - document_layers:
        wanted.add("token")
    for layer in sorted(wanted, key=lambda name: (name != "sentence", name != "token", name)):
        add(layer, ())
    return LayerPlan(tuple(steps), engine.workers)


def providers(plans: Iterable[LayerPlan]) -> dict[str, Component[Annotator]]:
    """The annotator that the plans take each layer from."""
    return {layer: step.annotator for plan in plans for step in plan.steps for layer in sorted(step.layers)}


def required(components: Iterable[Component[BaseComponent]]) -> frozenset[str]:
    return frozenset().union(*(component.requires for component in components))


def refuse_document_layers(engine: Engine, components: Iterable[Component[BaseComponent]]) -> None:
    for component in components:
        if layers := component.requires & engine.document_layers - {"sentence"}:
            raise DiscoFrameError(
                f'{component} needs the "{min(layers)}" layer, which is found from whole documents, and stored '
                f"pairs no longer have theirs. Use it while mining: discoframe mine TEXT --filter {component.name}"
            )


def _gathered(document: Document, sentences: Sequence[Sentence], layers: AbstractSet[str]) -> Document:
    names = set(layers) | {name for name in (FAILURE, "upos") if any(each.has(name) for each in sentences)}
    return document.with_layers({name: [(s.layers or {}).get(name) for s in sentences] for name in sorted(names)})
