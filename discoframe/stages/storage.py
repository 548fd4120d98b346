"""A model's components as values that can be stored, and found again by name."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from msgspec import Struct, structs

from discoframe.data.funnel import Stage
from discoframe.errors import DiscoFrameError
from discoframe.files import model_folder
from discoframe.plugin.component import Component
from discoframe.plugin.options import values_of
from discoframe.plugin.registry import BUILT_IN, Registry
from discoframe.plugin.secrets import concealed


class Part(Struct, omit_defaults=True):
    """A component by name, with its options and whatever it learnt."""

    name: str
    provider: str
    options: dict[str, Any]
    state: dict[str, Any] | None = None
    vocabulary: Sequence[str] = ()

    @classmethod
    def of(cls, component: Component[Any], fitted: Any = None, vocabulary: Sequence[str] = ()) -> Self:
        if component.entry is None:
            raise DiscoFrameError(
                f"{component} is offered by no plugin, so a saved model could not find it again. "
                f'Register it first: registry.register("{component.kind}", "a-name", {component.name}).'
            )
        state = None
        if fitted is not None and hasattr(component.instance, "fit"):
            with component.blamed():
                state = dict(fitted.export())
        options = concealed(component.entry.name, type(component.instance), values_of(component.instance))
        for key, value in [*options.items(), *(state or {}).items()]:
            if not _storable(value, array=key not in options):
                raise component.failure(f'cannot be saved: "{key}" is neither a JSON value nor an array of numbers.')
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

    def restore(self, component: Component[Any]) -> Any:
        with component.blamed(" to restore its saved state"):
            return component.instance if self.state is None else component.instance.restore(self.state)


class Saved(Struct):
    labels: tuple[str, ...]
    annotators: list[Part]
    layers: dict[str, str]
    """The qualified name of each layer's annotator."""
    filters: list[Part]
    encoders: list[Part]
    classifier: Part
    funnel: tuple[Any, ...]
    reweighting: tuple[float, ...] = ()

    def learners(self) -> dict[str, Part]:
        return {**{f"encoder{i}": part for i, part in enumerate(self.encoders)}, "classifier": self.classifier}


def write(saved: Saved, path: Path) -> None:
    arrays: dict[str, Any] = {}
    for prefix, part in saved.learners().items():
        for key in [key for key, value in (part.state or {}).items() if isinstance(value, np.ndarray)]:
            arrays[f"{prefix}.{key}"] = np.asarray((part.state or {}).pop(key), order="C")
    body = msgspec.json.decode(msgspec.json.encode(saved, enc_hook=_plain))
    model_folder.write(model_folder.pack(body, arrays), path)


def read(path: Path) -> Saved:
    body, arrays = model_folder.unpack(model_folder.reader(path), path)
    try:
        saved = msgspec.convert(body, Saved)
    except msgspec.ValidationError as error:
        raise model_folder.damaged(path, str(error)) from error
    for name, array in arrays.items():
        prefix, _, key = name.partition(".")
        part = saved.learners()[prefix]
        part.state = {**(part.state or {}), key: array}
    return structs.replace(saved, funnel=tuple([Stage.from_dict(stage) for stage in saved.funnel]))


def _plain(value: object) -> object:
    if isinstance(value, np.generic):
        return value.item()
    raise TypeError(type(value).__name__)


def _storable(value: object, *, array: bool) -> bool:
    if isinstance(value, np.ndarray):
        return array and value.dtype.kind in "biuf"
    try:
        msgspec.json.encode(value, enc_hook=_plain)
    except TypeError:
        return False
    return True
