"""Setting dotted keys in a config, and expanding its sweep into cells."""

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from typing import Any, NamedTuple

from discoframe.errors import DiscoFrameError, located, suggest
from discoframe.plugin.options import NONE, parse_choice

MOST_CELLS = 10_000

_FIXED = (
    *("name", "jobs", "executor", "cache", "plugins", "sweep", "suite"),
    *("evaluation.folds", "evaluation.metric", "evaluation.seeds"),
)
"""The keys that are the same for a whole run."""
_ONE_COMPONENT = ("classifier", "parser", "reader", "executor")
_COMPONENTS = ("encoders", "filters", "miners", "annotators")


class Combination(NamedTuple):
    settings: dict[str, Any]
    positions: tuple[int, ...]
    """The place of each setting but the seeds in its list. Cells that differ only in their seeds have the same."""
    tables: dict[str, Any]
    """The config with the settings applied."""


def axes(tables: Mapping[str, Any]) -> dict[str, list[Any]]:
    """The sweep's lists by dotted key, whether or not the keys were quoted."""

    def walk(table: Any, prefix: str) -> Iterator[tuple[str, list[Any]]]:
        if isinstance(table, Mapping):
            for key, value in table.items():
                yield from walk(value, f"{prefix}.{key}" if prefix else key)
        elif not isinstance(table, list | tuple) or not table:
            raise DiscoFrameError(f'sweep: "{prefix}" must have a list of one or more values.')
        elif prefix == "evaluation" or is_fixed(prefix):
            raise DiscoFrameError(f'sweep: "{prefix}" is the same for a whole run, and cannot be swept.')
        else:
            yield prefix, list(table)

    return dict(walk(tables.get("sweep", {}), ""))


def overridden(tables: Mapping[str, Any], settings: Mapping[str, Any]) -> dict[str, Any]:
    """The config with some keys set. A key that is set is no longer swept; `sweep.KEY` sets its list."""
    sweep, changed = axes(tables), copied(dict(tables))
    for key, value in settings.items():
        if key.startswith("sweep."):
            sweep[key.removeprefix("sweep.").strip("\"'")] = value
        elif key == "sweep":
            sweep = axes({"sweep": value})
        elif any(key.startswith(f"{swept}.") for swept in sweep):
            # It must be set after each cell's own value, which would otherwise replace it.
            sweep[key] = [value]
        else:
            sweep = {swept: values for swept, values in sweep.items() if swept != key}
            set_key(changed, key, value)
    return {**changed, "sweep": sweep}


def cells(tables: Mapping[str, Any]) -> Iterator[Combination]:
    """Each combination of the swept values. The last key varies fastest."""
    sweep = axes(tables)
    if (size := prod(map(len, sweep.values()))) > MOST_CELLS:
        raise DiscoFrameError(f"sweep: it has {size:,} cells, and the limit is {MOST_CELLS:,}.")
    for places in product(*map(range, map(len, sweep.values()))):
        settings = {key: sweep[key][place] for key, place in zip(sweep, places, strict=True)}
        cell = copied({key: value for key, value in tables.items() if key != "sweep"})
        with located("sweep"):
            for key in sorted(settings, key=lambda key: key.count(".")):
                set_key(cell, key, copied(settings[key]))
        yield Combination(
            settings, tuple([at for key, at in zip(sweep, places, strict=True) if not is_seed(key)]), cell
        )


def is_fixed(key: str) -> bool:
    return any(f"{key}.".startswith(f"{fixed}.") for fixed in _FIXED)


def is_seed(key: str) -> bool:
    return key.rpartition(".")[2] in ("seed", "random_state")


def set_key(tables: dict[str, Any], key: str, value: Any) -> None:
    """A component in a list is reached by its name or position, or directly if it is the only one."""
    *path, last = key.split(".")
    table = tables
    with located(key):
        while path:
            step = path.pop(0)
            if step in _COMPONENTS:
                items = table.get(step, [])
                table[step] = items = list(items) if isinstance(items, list | tuple) else [items]
                names = [_as_table(item).get("use") for item in items]
                selector = path[0] if path else last
                position = names.index(selector) if selector in names else int(selector) if selector.isdigit() else None
                if not items or (position is None and len(items) > 1) or (position or 0) >= len(items):
                    raise DiscoFrameError(f"say which of the {step} is meant. {suggest(selector, map(str, names))}")
                if position is not None and not path:
                    items[position] = value
                    return
                path = path[position is not None :]
                table = items[position or 0] = _as_table(items[position or 0])
            else:
                table[step] = (
                    _as_table(table[step]) if step in _ONE_COMPONENT and step in table else table.get(step, {})
                )
                table = table[step]
                if not isinstance(table, dict):
                    raise DiscoFrameError(f'"{step}" is not a table, so it has no keys.')
        table[last] = value


def show(value: Any) -> str:
    """A setting in the short form of the command line."""
    if isinstance(value, Mapping):
        options = ",".join(f"{key}={show(item)}" for key, item in value.items() if key != "use")
        return f"{value['use']}{':' if options else ''}{options}" if "use" in value else f"{{{options}}}"
    if isinstance(value, list | tuple):
        return " + ".join(map(show, value)) or NONE
    return str(value).lower() if isinstance(value, bool) or value is None else str(value)


def _as_table(choice: Any) -> dict[str, Any]:
    if isinstance(choice, str):
        name, options = parse_choice(choice)
        return {"use": name, **options}
    if not isinstance(choice, dict):
        raise DiscoFrameError("only a component given by name or table has keys to set.")
    return choice


def copied(value: Any) -> Any:
    """New tables and lists around the same components."""
    if isinstance(value, Mapping):
        return {key: copied(item) for key, item in value.items()}
    return list(map(copied, value)) if isinstance(value, list) else value
