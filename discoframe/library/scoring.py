"""Scoring a model, or a file of any system's predictions, on gold files."""

import os
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, chain, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from attrs import evolve

from discoframe.data.funnel import Stage
from discoframe.evaluation.metrics import Predictions
from discoframe.evaluation.parses import ParseComparison, ParserScores
from discoframe.evaluation.scores import Scores, score
from discoframe.library.models import predictions_of, require_pairs
from discoframe.plugin.component import Choice
from discoframe.plugin.registry import Registry
from discoframe.stages.answers import predicted_documents, predicted_labels
from discoframe.stages.engine import Engine
from discoframe.stages.gold import GoldFiles, joined
from discoframe.stages.inputs import PathLike
from discoframe.stages.labels import selection
from discoframe.stages.model import Model
from discoframe.stages.parse import ParserModel


class Assessment(NamedTuple):
    scores: Scores | ParserScores
    by_file: Mapping[str, Scores | ParserScores]
    """For each file, folder or glob, if several were named."""
    funnel: Sequence[Stage]


def evaluate_predictions(
    predictions: PathLike,
    gold: PathLike | Iterable[PathLike],
    *,
    column: str | None = None,
    by: str | Iterable[str] = (),
    reader: Choice | None = None,
    types: str | Iterable[str] = (),
    labels: str | Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> Scores | Any:
    """Score a file of predictions, which is checked row by row against the gold. `read_pairs` explains the reading.

    `column` holds the predictions: by default `predicted`, or else `label`. `by` names columns of the gold to break the
    accuracy down by. Where the gold has documents with relations, units or connectives, the result is `ParserScores`.
    """
    engine = Engine(registry, jobs=1)
    paths = [gold] if isinstance(gold, str | os.PathLike) else gold
    files = GoldFiles.find(engine, paths, reader, selection(engine, types, labels))
    if files.hold_documents:
        return assess_documents(Path(predictions), files).scores
    return assess_pairs(Path(predictions), files, [by] if isinstance(by, str) else list(by), column).scores


def assess_pairs(
    system: Model | Path, gold: GoldFiles, by: Sequence[str], column: str | None, threshold: float = 0.0
) -> Assessment:
    sets = gold.pairs()
    pairs = require_pairs(joined(list(sets.values())))
    if isinstance(system, Path):
        predictions, unknown = (
            Predictions.named(pairs, [predicted_labels(system, gold, pairs, column)]),
            dict[str, int](),
        )
        failures: tuple[Stage, ...] = ()
    else:
        predictions, unknown, failures = predictions_of(system, pairs, gold.engine, threshold)
    owners = np.arange(len(sets)).repeat(list(map(len, sets.values())))
    by_file = {
        name: score(predictions.take(owners == number), own, subsets=False)
        for number, (name, own) in enumerate(sets.items())
        if len(own) and len(sets) > 1
    }
    return Assessment(
        evolve(score(predictions, pairs, by=by), unknown_labels=unknown), by_file, pairs.funnel + failures
    )


def assess_documents(system: ParserModel | Path, gold: GoldFiles, threshold: float | None = None) -> Assessment:
    sets, funnel = gold.documents()
    marked = list(chain.from_iterable(sets.values()))
    found = predicted_documents(system, gold, marked) if isinstance(system, Path) else system.parsed(marked, threshold)
    by_file = {
        name: ParseComparison.of(marked[start:end], found[start:end]).scores()
        for name, (start, end) in zip(sets, pairwise([0, *accumulate(map(len, sets.values()))]), strict=True)
        if len(sets) > 1
    }
    return Assessment(ParseComparison.of(marked, found).scores(), by_file, funnel)
