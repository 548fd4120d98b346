"""A model's components as values that can be stored, and found again by name."""

import json
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from msgspec import Struct, structs

from discoframe.data.funnel import Stage
from discoframe.errors import DiscoFrameError
from discoframe.files import model_folder
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import BaseComponent, Classifier, Encoder, Parser
from discoframe.plugin.options import values_of
from discoframe.plugin.registry import BUILT_IN, Registry
from discoframe.plugin.secrets import concealed
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.layers import LayerPlan, providers


class SavedComponent(Struct, omit_defaults=True):
    """A component by name, with its options and whatever it learnt."""

    name: str
    provider: str
    options: dict[str, Any]
    state: dict[str, Any] | None = None
    vocabulary: Sequence[str] = ()

    @classmethod
    def of(cls, component: Component[BaseComponent], fitted: Any = None, vocabulary: Sequence[str] = ()) -> Self:
        if component.entry is None:
            raise DiscoFrameError(
                f"{component} is offered by no plugin, so a saved model could not find it again. "
                f'Register it first: registry.register("{component.kind}", "a-name", {component.name}).'
            )
        if reason := component.api.unsaveable:
            raise DiscoFrameError(f"{component} cannot be saved: {reason}")
        with component.blamed():
            state = dict(fitted.export()) if fitted is not None and component.learns else None
        options = concealed(component.entry.name, type(component.instance), values_of(component.instance))
        faults = [key for key, value in options.items() if not _is_json(value)]
        if faults := faults + [key for key, value in (state or {}).items() if not _is_storable(key, value)]:
            raise component.failure(
                f'cannot be saved: "{faults[0]}" is neither a JSON value, an array of numbers, nor the bytes of a file '
                "with a plain name."
            )
        return cls(component.entry.name, component.entry.provider, options, state, vocabulary)

    @property
    def qualified(self) -> str:
        return f"{self.provider}/{self.name}"

    def component(self, kind: str, registry: Registry) -> Component[Any]:
        offered = [entry for entry in registry.entries(kind) if entry.name == self.name]
        same = [entry for entry in offered if entry.provider == self.provider]
        local = self.provider == "code" or self.provider.endswith((".py", ".toml"))
        offered = [entry for entry in offered if entry.provider != BUILT_IN]
        if not same and not (local and len(offered) == 1):
            if self.provider in registry.broken:
                remedy = f"That plugin is broken: {registry.broken[self.provider]}"
            elif local:
                remedy = "Give that plugin again, with --plugin or in a Registry."
            else:
                remedy = f"Install the distribution {self.provider}, or give that plugin in a Registry."
            raise DiscoFrameError(f'the model needs the {kind} "{self.name}" from {self.provider}. {remedy}')
        component = registry.build(kind, {**self.options, "use": (same or offered)[0].qualified}, base=None)
        if kind != "annotator" and component.entry and (missing := component.entry.missing()):
            raise DiscoFrameError(missing)
        return component

    def restore(self, component: Component[Encoder] | Component[Classifier] | Component[Parser]) -> Any:
        with component.blamed(" to restore its saved state"):
            return component.api if self.state is None else component.api.restore(self.state)


class SavedModel(Struct, kw_only=True):
    """A model of pairs has encoders and a classifier, and one of documents has a parser."""

    labels: tuple[str, ...]
    annotators: list[SavedComponent]
    layers: dict[str, str]
    """The qualified name of each layer's annotator."""
    filters: list[SavedComponent] = []
    encoders: list[SavedComponent] = []
    classifier: SavedComponent | None = None
    parser: SavedComponent | None = None
    funnel: tuple[Any, ...] = ()
    reweighting: tuple[float, ...] = ()

    @classmethod
    def of(cls, plans: Iterable[LayerPlan], **fields: Any) -> Self:
        """The model with these fields, and the annotators of these plans."""
        saved = {layer: SavedComponent.of(annotator) for layer, annotator in providers(plans).items()}
        annotators = list({each.qualified: each for each in saved.values()}.values())
        return cls(annotators=annotators, layers={layer: each.qualified for layer, each in saved.items()}, **fields)

    @classmethod
    def unpack(cls, read: Callable[[str], bytes], path: Path) -> Self:
        """The model whose files `read` gives by name. `path` is named in messages."""
        body, blobs = model_folder.unpack(read, path)
        try:
            saved = msgspec.convert(body, cls)
            for name, blob in blobs.items():
                prefix, _, key = name.partition(".")
                learner = saved._learners()[prefix]
                learner.state = {**(learner.state or {}), key: blob}
        except (msgspec.ValidationError, KeyError) as error:
            raise model_folder.damaged(path, str(error)) from error
        return structs.replace(saved, funnel=tuple(map(Stage.from_dict, saved.funnel)))

    def pack(self) -> dict[str, bytes]:
        """The contents of its files, by name. The arrays and files leave the components' states."""
        blobs = {
            f"{prefix}.{key}": learner.state.pop(key)
            for prefix, learner in self._learners().items()
            if learner.state
            for key in [key for key, value in learner.state.items() if isinstance(value, np.ndarray | bytes)]
        }
        return model_folder.pack(msgspec.json.decode(msgspec.json.encode(self, enc_hook=_plain)), blobs)

    def engine(self, registry: Registry | None, preferred: Choices) -> Engine:
        """One that takes each layer from the model's own annotator, unless the user prefers another."""
        engine = Engine(registry, annotators=preferred, jobs=1)
        annotators = {each.qualified: each.component("annotator", engine.registry) for each in self.annotators}
        engine.providers = {layer: annotators[name] for layer, name in self.layers.items()} | engine.providers
        return engine

    def _learners(self) -> dict[str, SavedComponent]:
        named = {"classifier": self.classifier, "parser": self.parser}
        return {f"encoder{i}": each for i, each in enumerate(self.encoders)} | {k: v for k, v in named.items() if v}


def why_unsaveable(components: Iterable[Component[BaseComponent]]) -> str | None:
    """What saving would refuse after training, if anything."""
    try:
        for component in components:
            SavedComponent.of(component)
    except DiscoFrameError as error:
        return str(error)
    return None


def _plain(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(type(value).__name__)


def _is_json(value: object) -> bool:
    """Bytes inside a value are not, since they would come back as text."""
    try:
        json.dumps(msgspec.to_builtins(value, builtin_types=(bytes, bytearray), enc_hook=_plain))
    except TypeError:
        return False
    return True


def _is_storable(key: str, value: object) -> bool:
    if isinstance(value, bytes):
        return re.fullmatch(model_folder.FILE_NAME, f"any.{key}") is not None
    return value.dtype.kind in "biuf" if isinstance(value, np.ndarray) else _is_json(value)
