"""What Stanza's list of models says of one language. The `stanza` annotator and its resource both ask."""

from collections.abc import Iterable, Mapping
from importlib.util import find_spec
from typing import Any

import discoframe as df

Entry = Mapping[str, Any]
"""A language's part of `resources.json`."""


def check_language(entry: Entry, language: str) -> None:
    """Some languages are listed only for their word vectors or their names."""
    if "packages" not in entry or "tokenize" not in entry:
        raise df.DiscoFrameError(
            f'Stanza has no tokeniser, tagger or parser for "{language}". Choose an annotator other than stanza.'
        )


def model_name(entry: Entry, package: str, processor: str) -> str | None:
    """A package is a named set of models, or the name that some models share."""
    name: str | None = entry["packages"].get(package, {}).get(processor)
    return package if package in entry.get(processor, ()) else name


def check_processor(entry: Entry, language: str, package: str, processor: str) -> None:
    if model_name(entry, package, processor):
        return
    others = [name for name in entry["packages"] if model_name(entry, name, processor)] or entry.get(processor)
    if others:
        raise df.DiscoFrameError(
            f'Stanza\'s package "{package}" for "{language}" has no {processor} model. '
            f"Choose one that has, as in stanza:language={language},package={min(others)}."
        )
    example = ", such as the syntax filter" if processor == "constituency" else ""
    raise df.DiscoFrameError(
        f'Stanza has no {processor} model for "{language}", in any package. Leave out what needs one{example}.'
    )


def encoders(code: str, models: Iterable[str]) -> list[str]:
    """The Hugging Face encoders that these models are built on. The list only hints at them, in the models' names."""
    from stanza.resources.default_packages import TRANSFORMER_NICKNAMES, TRANSFORMERS

    by_nickname = {nickname: name for name, nickname in reversed(TRANSFORMER_NICKNAMES.items())}
    # Two languages' encoders may share a nickname.
    if (usual := TRANSFORMERS.get(code)) in TRANSFORMER_NICKNAMES:
        by_nickname[TRANSFORMER_NICKNAMES[usual]] = usual
    found = sorted({by_nickname[ending] for model in models if (ending := model.rpartition("_")[2]) in by_nickname})
    if found and not find_spec("transformers"):
        raise df.DiscoFrameError(f'these models are built on {found[0]}. Run: pip install "discoframe[transformers]"')
    return found
