"""Naming systems by their settings."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from discoframe.experiment.sweep import show

Tables = Mapping[str, Any]
"""A config with every default filled in."""


def differences(configs: Sequence[Tables]) -> list[dict[str, str]]:
    """For each config, the settings that they do not all share. A component shows only the options that vary."""
    settings = [dict(_settings(config)) for config in configs]
    shown: list[dict[str, str]] = [{} for _ in configs]
    for key in settings[0]:
        values = [each[key] for each in settings if key in each]
        if len(values) == len(configs) and any(value != values[0] for value in values):
            components = [each for value in values for each in _as_list(value) if _is_component(each)]
            namesakes = {each["use"]: [c for c in components if c["use"] == each["use"]] for each in components}
            for own, value in zip(shown, values, strict=True):
                own[key] = show([_varying(each, namesakes) for each in _as_list(value)])
    return shown


def implied_settings(configs: Sequence[Tables], swept: Sequence[str]) -> list[dict[str, str]]:
    """The differences that follow from a sweep without being in it, such as each classifier's usual encoders."""

    def is_swept(key: str) -> bool:
        return any(f"{key}.".startswith(f"{each}.") or each.startswith(f"{key}.") for each in swept)

    return [{key: value for key, value in own.items() if not is_swept(key)} for own in differences(configs)]


def system_name(settings: Mapping[str, Any]) -> str:
    """Components stand for themselves, and any other value comes with its key."""
    names = []
    for (key, value), short in zip(settings.items(), short_keys(list(settings)), strict=True):
        if key == "model" and isinstance(value, Mapping) and value.keys() == {"encoders", "classifier"}:
            names.append(f"{show(value['encoders'])} → {show(value['classifier'])}")
        else:
            plain = key in ("model.classifier", "model.encoders", "model.parser")
            names.append(show(value) if plain else f"{short}={show(value)}")
    return ", ".join(names)


def model_name(model: Tables) -> str:
    if "parser" in model:
        return str(model["parser"]["use"])
    return f"{show([each['use'] for each in model['encoders']])} → {model['classifier']['use']}"


def short_keys(keys: Sequence[str]) -> list[str]:
    """The last part of each dotted key, or all of it where two would be alike."""
    last = [key.rpartition(".")[2] for key in keys]
    return [short if last.count(short) == 1 else key for key, short in zip(keys, last, strict=True)]


def _settings(config: Tables) -> Iterator[tuple[str, Any]]:
    tables = {"model": config["model"], "evaluation": config["evaluation"]}
    for prefix, table in (tables | {f"data.{name}": own for name, own in config["data"].items()}).items():
        yield from ((f"{prefix}.{key}", value) for key, value in table.items())
    yield "seed", config["seed"]


def _as_list(value: Any) -> Sequence[Any]:
    return value if isinstance(value, list | tuple) else [value]


def _is_component(value: Any) -> bool:
    return isinstance(value, Mapping) and "use" in value


def _varying(value: Any, namesakes: Mapping[str, Sequence[Tables]]) -> Any:
    if not _is_component(value):
        return value
    return {
        key: option
        for key, option in value.items()
        if key == "use" or (option is not None and any(each.get(key) != option for each in namesakes[value["use"]]))
    }
