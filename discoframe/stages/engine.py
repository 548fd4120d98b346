"""What every stage of one job shares: the registry, the preferred annotators, the workers and the seed."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Self, TypeAlias, TypeVar

from discoframe.data.funnel import Stage
from discoframe.data.sentence import SCOPES
from discoframe.errors import DiscoFrameError
from discoframe.plugin.component import Choice, Component
from discoframe.plugin.events import StageFinished
from discoframe.plugin.kinds import Annotator, BaseComponent, Executor, Miner, Parser
from discoframe.plugin.registry import Registry
from discoframe.plugin.secrets import scrubbed
from discoframe.runtime.keys import Keys
from discoframe.runtime.workers import Workers, available_cores

Kind = TypeVar("Kind", bound=BaseComponent)
Choices: TypeAlias = Choice | Iterable[Choice]


class Engine:
    """Use it as a context manager, so that its workers stop. `base` is where relative paths start.

    With `cache`, stages keep their finished work, and use what earlier jobs kept.
    """

    def __init__(
        self,
        registry: Registry | None = None,
        *,
        annotators: Choices = (),
        jobs: int | None = None,
        executor: Choice | None = None,
        seed: int = 0,
        base: Path = Path(),
        cache: bool = False,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise DiscoFrameError(f"jobs must be at least 1, not {jobs}.")
        if not 0 <= seed < 2**32:
            raise DiscoFrameError(f"seed must be from 0 to {2**32 - 1}, not {seed}.")
        self.registry, self.seed, self.base = registry or Registry(), seed, base
        self.keys = Keys() if cache else None
        self._built: dict[type, list[Component[Any]]] = {}
        self._variants: dict[object, Self] = {}
        self._prefer(self.build_all(Annotator, annotators))
        jobs = jobs or available_cores()
        chosen = executor or (self.registry.defaults.executor if jobs > 1 else None)
        start = self.build(Executor, chosen).checked().api.start if chosen else None
        self.workers = Workers(jobs, start, partial(self.registry.notify, "progress"), executor is not None)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.workers.close(abandon=failure is not None)

    def build(self, kind: type[Kind], choice: Choice) -> Component[Kind]:
        """Equal choices give one object, so that the cells of a sweep can tell what they share."""
        component = self.registry.build(kind.__name__.lower(), choice, self.base)
        earlier = self._built.setdefault(type(component.instance), [])
        if not (same := next((each for each in earlier if each.same_as(component)), None)):
            earlier.append(component)
        return same or component

    def build_all(self, kind: type[Kind], choices: Choices) -> tuple[Component[Kind], ...]:
        several = choices if isinstance(choices, Iterable) and not isinstance(choices, str | Mapping) else [choices]
        return tuple([self.build(kind, choice) for choice in several])

    def variant(self, annotators: Choices, seed: int) -> Self:
        """An engine with other annotators and another seed, on the same workers. Equal choices give one object."""
        other = copy(self)
        other.seed = seed
        other._prefer(self.build_all(Annotator, annotators))
        return self._variants.setdefault((other.annotators, seed), other)

    def suiting(self, components: Iterable[Component[Miner] | Component[Parser]]) -> Self:
        """An engine that takes each layer for which the user chose no annotator from one that the components name."""
        named: dict[str, Component[Annotator]] = {}
        for component in components:
            for annotator in self.build_all(Annotator, component.api.annotators):
                for layer in sorted(annotator.provides.keys() - self.providers.keys()):
                    if named.setdefault(layer, annotator).config != annotator.config:
                        raise DiscoFrameError(
                            f'{component} and an earlier one want different annotators for the "{layer}" layer. '
                            "Use each separately, or choose one with --annotator or `annotators`."
                        )
        other = copy(self)
        other.providers = named | self.providers
        return other

    @property
    def document_layers(self) -> frozenset[str]:
        """The layers that are found from whole documents."""
        scopes = SCOPES | {layer: annotator.provides[layer] for layer, annotator in self.providers.items()}
        return frozenset(layer for layer, scope in scopes.items() if scope == "document")

    def without_secrets(self, settings: Any) -> Any:
        """Settings as the user wrote them, with a variable in place of each secret of the components built so far."""
        built = chain.from_iterable(self._built.values())
        return scrubbed(settings, {secret: name for each in built for secret, name in each.secrets.items()})

    def finish(self, *stages: Stage) -> tuple[Stage, ...]:
        for stage in stages:
            self.registry.notify("stage_finished", StageFinished(stage))
        return stages

    def _prefer(self, annotators: tuple[Component[Annotator], ...]) -> None:
        self.annotators = annotators
        self.providers = {layer: each for each in reversed(annotators) for layer in each.provides}
        """The preferred annotator of each layer that has one: the first that provides it."""
