"""A model's folder: `model.json` and `arrays.safetensors`. Nothing in it is code."""

import os
import shutil
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray
from safetensors import SafetensorError
from safetensors.numpy import load_file, save_file
from xxhash import xxh3_64

from discoframe.data.funnel import Stage
from discoframe.errors import DiscoFrameError
from discoframe.files.atomic import check_folder, replacing_folder
from discoframe.plugin.component import Component
from discoframe.plugin.options import values_of
from discoframe.plugin.registry import BUILT_IN, Registry

FORMAT = 1
DESCRIPTION = "model.json"
ARRAYS = "arrays.safetensors"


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
        options = values_of(component.instance)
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


def check_destination(path: Path) -> None:
    check_folder(path, DESCRIPTION, "a model")


def write(saved: Saved, path: Path) -> None:
    check_destination(path)
    arrays: dict[str, Any] = {}
    for prefix, part in saved.learners().items():
        for key in [key for key, value in (part.state or {}).items() if isinstance(value, np.ndarray)]:
            arrays[f"{prefix}.{key}"] = np.asarray((part.state or {}).pop(key), order="C")
    body = msgspec.json.decode(msgspec.json.encode(saved, enc_hook=_plain))
    header = {"format": FORMAT, "discoframe": version("discoframe"), "checksum": _checksum(body, arrays)}
    with replacing_folder(path) as folder:
        try:
            save_file(arrays, folder / ARRAYS)
        except SafetensorError as error:
            raise DiscoFrameError(f"cannot write the model {path}: {error}.") from error
        (folder / DESCRIPTION).write_bytes(msgspec.json.format(msgspec.json.encode(header | {"model": body}), indent=1))
        # safetensors makes its file private, whatever the user's umask.
        shutil.copymode(folder / DESCRIPTION, folder / ARRAYS)


def read(path: Path) -> Saved:
    if not os.path.lexists(path):
        raise DiscoFrameError(f"there is no model at {path}.")
    if not (path / DESCRIPTION).is_file():
        nested = f" Did you mean {path / 'model'}?" if (path / "model" / DESCRIPTION).is_file() else ""
        raise DiscoFrameError(f"{path} is not a model: it has no {DESCRIPTION}.{nested}")
    file = path / DESCRIPTION
    try:
        description = msgspec.json.decode(file.read_bytes(), type=dict[str, Any])
        if description["format"] != FORMAT:
            raise DiscoFrameError(
                f"{path} has model format {description['format']}, and this DiscoFrame reads format {FORMAT}. "
                "Upgrade DiscoFrame."
            )
        saved = msgspec.convert(description["model"], Saved)
        expected = description["checksum"]
        file = path / ARRAYS
        arrays = load_file(file)
    except (
        OSError,
        ValueError,
        KeyError,
        EOFError,
        TypeError,
        RuntimeError,
        SafetensorError,
        msgspec.MsgspecError,
    ) as error:
        raise _damaged(path, f"{file.name} cannot be read ({error})") from error
    if _checksum(description["model"], arrays) != expected:
        raise _damaged(path, f"{DESCRIPTION} and {ARRAYS} do not match their checksum")
    for name, array in arrays.items():
        prefix, _, key = name.partition(".")
        part = saved.learners()[prefix]
        part.state = {**(part.state or {}), key: array}
    return structs.replace(saved, funnel=tuple([Stage.from_dict(stage) for stage in saved.funnel]))


def _damaged(path: Path, what: str) -> DiscoFrameError:
    return DiscoFrameError(f"the model {path} is damaged: {what}. Copy it again, or train it again.")


def _checksum(body: Any, arrays: dict[str, NDArray[Any]]) -> str:
    digest = xxh3_64(msgspec.json.encode(body, order="sorted"))
    for name, array in sorted(arrays.items()):
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode())
        digest.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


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
