"""The hook specifications. Each docstring is the hook's reference."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeAlias

import pluggy

from discoframe.errors import DiscoFrameError, suggest
from discoframe.plugin.events import FoldFinished, Progress, RunFinished, RunStarted, StageFinished
from discoframe.plugin.spec import Spec

API_VERSION = 1

hookimpl = pluggy.HookimplMarker("discoframe")
hookspec = pluggy.HookspecMarker("discoframe")

Offer: TypeAlias = Mapping[str, type | Spec] | None

COMPONENT_KINDS = ("reader", "annotator", "miner", "filter", "encoder", "classifier", "parser", "executor", "resource")
FILE_KINDS = ("label_map", "pattern_pack")
KINDS = COMPONENT_KINDS + FILE_KINDS


def known_kind(name: str) -> str:
    """One of `KINDS`, which a user may write with a hyphen."""
    if (kind := name.replace("-", "_")) not in KINDS:
        raise DiscoFrameError(f'there is no kind "{name}". {suggest(kind, KINDS)}')
    return kind


@hookspec
def discoframe_readers() -> Offer:
    """Offer readers by name: each a class, or a `Spec` whose `suffixes` claim file names."""


@hookspec
def discoframe_annotators() -> Offer:
    """Offer annotators by name: each a class, or a `Spec` that is imported only when selected."""


@hookspec
def discoframe_miners() -> Offer:
    """Offer miners by name: each a class, or a `Spec` that is imported only when selected."""


@hookspec
def discoframe_filters() -> Offer:
    """Offer filters by name: each a class, or a `Spec` that is imported only when selected."""


@hookspec
def discoframe_encoders() -> Offer:
    """Offer encoders by name: each a class, or a `Spec` that is imported only when selected."""


@hookspec
def discoframe_classifiers() -> Offer:
    """Offer classifiers by name: each a class, or a `Spec` that is imported only when selected."""


@hookspec
def discoframe_parsers() -> Offer:
    """Offer parsers by name: each a class, or a `Spec` that is imported only when selected."""


@hookspec
def discoframe_executors() -> Offer:
    """Offer executors by name: each a class, or a `Spec` that is imported only when selected."""


@hookspec
def discoframe_resources() -> Offer:
    """Offer things that `discoframe fetch` can download, by name: each a class, or a `Spec`."""


@hookspec
def discoframe_label_maps() -> Mapping[str, Path | Spec] | None:
    """Offer label maps by name: each the path of a TOML file."""


@hookspec
def discoframe_pattern_packs() -> Mapping[str, Path | Spec] | None:
    """Offer packs of cue patterns by name: each the path of a TOML file."""


@hookspec
def discoframe_run_started(event: RunStarted) -> None:
    """Observe that an experiment has been planned and is about to read its data."""


@hookspec
def discoframe_progress(event: Progress) -> None:
    """Observe how far a long step has come."""


@hookspec
def discoframe_stage_finished(event: StageFinished) -> None:
    """Observe a finished stage's counts: what it took in, what it dropped, and why."""


@hookspec
def discoframe_fold_finished(event: FoldFinished) -> None:
    """Observe each model of an experiment as it is scored, in the main process."""


@hookspec
def discoframe_run_finished(event: RunFinished) -> None:
    """Observe an experiment's results."""
