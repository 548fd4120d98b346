"""What every stage of one job shares: the registry, the preferred annotators, the workers and the seed."""

from collections.abc import Iterable, Mapping
from copy import copy
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, Self

from discoframe.data.funnel import Stage
from discoframe.errors import DiscoFrameError
from discoframe.plugin.component import Choice, Component
from discoframe.plugin.events import StageFinished
from discoframe.plugin.registry import Registry
from discoframe.plugin.secrets import scrubbed
from discoframe.runtime.finished import Finished
from discoframe.runtime.workers import Workers, available_cores


class Engine:
    """Use it as a context manager, so that its workers stop. `base` is where relative paths start.

    With `cache`, stages keep their finished work, and use what earlier jobs kept.
    """

    def __init__(
        self,
        registry: Registry | None = None,
        *,
        annotators: Choice | Iterable[Choice] = (),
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
        self.registry = registry or Registry()
        self.seed = seed
        self.base = base
        self._built: dict[type, list[Component[Any]]] = {}
        self._prefer(annotators)
        jobs = jobs or available_cores()
        chosen = executor or (self.registry.defaults.executor if jobs > 1 else None)
        start = self.build("executor", chosen).checked().instance.start if chosen else None
        self.workers = Workers(jobs, start, partial(self.registry.notify, "progress"), executor is not None)
        self.finished = Finished.in_cache() if cache else Finished()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        self.workers.close(abandon=failure is not None)
        self.finished.trim()

    def variant(self, annotators: Iterable[Choice], seed: int) -> Self:
        """An engine with other annotators and another seed, on the same workers."""
        other = copy(self)
        other.seed = seed
        other._prefer(annotators)
        return other

    def for_miners(self, miners: Iterable[Component[Any]]) -> Self:
        """An engine that takes each layer for which the user chose no annotator from the one that the miners name."""
        named: dict[str, Component[Any]] = {}
        for miner in miners:
            for annotator in self.build_all("annotator", getattr(miner.instance, "annotators", ())):
                for layer in sorted(annotator.layers("provides") - self.providers.keys()):
                    if named.setdefault(layer, annotator).config != annotator.config:
                        raise DiscoFrameError(
                            f'{miner} and an earlier miner want different annotators for the "{layer}" layer. '
                            "Mine with each separately, or choose one with --annotator or `annotators`."
                        )
        other = copy(self)
        other.providers = named | self.providers
        return other

    def _prefer(self, annotators: Choice | Iterable[Choice]) -> None:
        self.annotators: tuple[Component[Any], ...] = self.build_all("annotator", annotators)
        self.providers: dict[str, Component[Any]] = {
            layer: each for each in reversed(self.annotators) for layer in each.layers("provides")
        }
        """The preferred annotator of each layer that has one: the first that provides it."""

    def build(self, kind: str, choice: Choice) -> Component[Any]:
        """Equal choices give one object, so that the cells of a sweep can tell what they share."""
        component = self.registry.build(kind, choice, self.base)
        earlier = self._built.setdefault(type(component.instance), [])
        if not (same := next((each for each in earlier if each.same_as(component)), None)):
            earlier.append(component)
        return same or component

    def without_secrets(self, settings: Any) -> Any:
        """Settings as the user wrote them, with a variable in place of each secret of the components built so far."""
        built = chain.from_iterable(self._built.values())
        return scrubbed(settings, {secret: name for each in built for secret, name in each.secrets.items()})

    def build_all(self, kind: str, choices: Choice | Iterable[Choice]) -> tuple[Component[Any], ...]:
        several = isinstance(choices, Iterable) and not isinstance(choices, str | Mapping)
        return tuple([self.build(kind, choice) for choice in (choices if several else [choices])])  # type: ignore[attr-defined]

    def finish(self, *stages: Stage) -> tuple[Stage, ...]:
        for stage in stages:
            self.registry.notify("stage_finished", StageFinished(stage))
        return stages
