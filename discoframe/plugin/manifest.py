"""Manifests: `registry.toml` files, which become plugins like any other."""

from collections.abc import Callable, Mapping
from pathlib import Path
from tomllib import TOMLDecodeError, loads
from types import ModuleType
from typing import Any

from attrs import field, frozen

from discoframe.errors import PluginError, located, suggest
from discoframe.plugin.hooks import API_VERSION, KINDS, hookimpl
from discoframe.plugin.options import structure
from discoframe.plugin.spec import Spec


@frozen(kw_only=True)
class Search:
    """How `analyze` finds one type of relation: a miner proposes pairs, and a model judges them."""

    miner: Any
    model: str
    """`package:folder`."""
    threshold: float
    most_doubt: float = 1.0
    """Where no relation is likelier than this, that is the answer, whatever the threshold."""
    calibration: tuple[tuple[float, float], ...] = ()
    """Points of the line from that model's probability to its score. A user's model keeps its own probabilities."""


@frozen(kw_only=True)
class AnalysisDefaults:
    annotators: tuple[Any, ...]
    explicit: Search
    implicit: Search
    senses: str
    """`package:file.toml`: the labels that mean no relation, and each sense's roles."""


@frozen(kw_only=True)
class Defaults:
    """The built-in manifest's choices for whatever the user leaves open."""

    miners: tuple[Any, ...] = ()
    encoders: dict[str, list[Any]] = field(factory=dict)
    """By the classifier's name, and under `*` for any other."""
    classifier: Any = None
    executor: Any = None
    audit: dict[str, Any] = field(factory=dict)
    """The `encoders` and `classifier` with which the leak audit looks at the spans' shape."""
    layers: dict[str, str] = field(factory=dict)
    """The annotator for each layer."""
    readers: dict[str, str] = field(factory=dict)
    """The reader of `documents` and of `pairs` for a file that no reader claims."""
    analysis: AnalysisDefaults | None = None

    def encoders_for(self, classifier: str) -> list[Any]:
        return self.encoders.get(classifier) or self.encoders.get("*", [])


def builtin_manifest() -> Path:
    """It is inside the package in a wheel, and beside `pyproject.toml` in an editable install."""
    package = Path(__file__).parent.parent
    packaged = package / "registry.toml"
    return packaged if packaged.exists() else package.parent / "registry.toml"


def check_api(version: object) -> None:
    if version != API_VERSION:
        raise PluginError(f"it is written for plugin API {version!r}, and this DiscoFrame has API {API_VERSION}.")


def load_manifest(path: Path) -> ModuleType:
    """A plugin with a hook implementation for each table of the manifest."""
    plugin = ModuleType(path.stem)
    with located(str(path)):
        try:
            tables = loads(path.read_text("utf-8-sig"))
        except (OSError, TOMLDecodeError, UnicodeError) as error:
            raise PluginError(str(error)) from None
        if "api" not in tables:
            raise PluginError("it must start with the plugin API version, such as `api = 1`.")
        check_api(tables.pop("api"))
        vars(plugin)["defaults"] = structure(Defaults, tables.pop("defaults", {}), "[defaults]", "key")
        for table, entries in tables.items():
            if table not in (known := [f"{kind}s" for kind in KINDS]):
                raise PluginError(f'there is no table "{table}". {suggest(table, known)}')
            specs = {name: structure(Spec, entry, f"[{table}.{name}]", "key") for name, entry in entries.items()}
            setattr(plugin, f"discoframe_{table}", _offering(specs))
    return plugin


def _offering(specs: Mapping[str, Spec]) -> Callable[[], Mapping[str, Spec]]:
    return hookimpl(lambda: specs)
