"""A run's signature: runs that have the same one give the same numbers."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
from attrs import asdict
from xxhash import xxh3_64

from discoframe.experiment.cell import Cell
from discoframe.experiment.planning import Plan
from discoframe.plugin.component import Component
from discoframe.plugin.kinds import BaseComponent
from discoframe.plugin.options import file_options, values_of
from discoframe.runtime.keys import ENGINE, contents, installed_version, source_digest, source_of
from discoframe.stages.recipe import Recipe

_LIBRARIES = ("numpy", "numba", "scipy", "scikit-learn", "nltk", "PyStemmer")


def sign(plan: Plan) -> tuple[str, dict[str, str]]:
    """The signature, and the versions that went into it.

    It depends on the contents of files and not on where they are, nor on the run's name or its workers.
    """
    components = list(dict.fromkeys(component for cell in plan.cells for component in _components(cell)))
    sources = {
        (name, source.id, source.path)
        for cell in plan.cells
        for name, data in cell.data.items()
        for source, _ in data.inputs.files
    }
    entries = [component.entry for component in components if component.entry]
    names = {"discoframe", *_LIBRARIES, *(name for entry in entries for name in (entry.provider, *entry.spec.modules))}
    versions = {name: found for name in sorted(names) if (found := installed_version(name))}
    versions["python"] = ".".join(map(str, sys.version_info[:2]))
    versions |= {each.name: str(own) for each in components if (own := each.api.version)}
    code = {ENGINE, *filter(None, map(source_of, components))}
    parts = {
        "config": _digest(_encoded(_settings(cell)) for cell in plan.cells),
        "data": _digest(sorted(_encoded(name, id, path and contents([path])) for name, id, path in sources)),
        "seed": ",".join(dict.fromkeys(str(cell.engine.seed) for cell in plan.cells)),
        "discoframe": versions["discoframe"],
        "code": _digest([_encoded(versions), *sorted(map(source_digest, code))]),
    }
    return "|".join(f"{key}:{value}" for key, value in parts.items()), versions


def _components(cell: Cell) -> Iterator[Component[BaseComponent]]:
    yield from cell.model.components
    yield from cell.annotators()
    for data in cell.data.values():
        yield from dict.fromkeys(reader for _, reader in data.inputs.files)
        yield from (*data.miners, *(step.filter for step in data.filters))


def _settings(cell: Cell) -> list[Any]:
    """What the cell does, with each file that an option names replaced by its contents."""
    data = {
        name: [
            own.table.types,
            own.selection.rules,
            own.table.per_label,
            own.table.borrow,
            own.table.part,
            own.table.weight,
            own.table.neighbours,
            len(own.filters),
        ]
        for name, own in cell.data.items()
    }
    components = []
    for component in _components(cell):
        options = dict(component.options)
        for name in file_options(component.instance):
            paths = values_of(component.instance)[name]
            options[name] = contents(map(Path, [paths] if isinstance(paths, str) else paths))
        components.append([component.kind, component.name, options])
    model = cell.model
    rest = model.prior if isinstance(model, Recipe) else [model.start_key, cell.config.model.threshold]
    return [data, components, rest, asdict(cell.config.evaluation)]


def _encoded(*values: object) -> bytes:
    return msgspec.json.encode(values, enc_hook=repr)


def _digest(parts: Iterable[bytes]) -> str:
    return xxh3_64(b"\0".join(parts)).hexdigest()[:8]
