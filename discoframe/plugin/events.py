"""What the observing hooks receive."""

from collections.abc import Mapping
from typing import Any

from attrs import frozen

from discoframe.data.funnel import Stage


@frozen
class RunStarted:
    """An experiment has been planned, and no data has been read yet."""

    name: str
    cells: int


@frozen
class Progress:
    """A long step has advanced. It is over when `done` equals `total`."""

    task: str
    done: int
    total: int | None
    unit: str


@frozen
class StageFinished:
    """A stage has taken in all its input."""

    stage: Stage


@frozen
class FoldFinished:
    """One model of an experiment has been fitted and tested."""

    cell: int
    task: str
    repeat: int
    fold: int
    accuracy: Mapping[str, float]
    """By test set."""


@frozen
class RunFinished:
    """An experiment has its results: `rows` are those of `results.json`."""

    name: str
    rows: tuple[Mapping[str, Any], ...]
