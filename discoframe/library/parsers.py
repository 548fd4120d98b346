"""Training and evaluating parsers, on documents whose relations or units are marked."""

from collections.abc import Iterable, Mapping
from typing import Any

from discoframe.evaluation.parses import ParseComparison, ParserScores
from discoframe.library.texts import TextInput, open_documents
from discoframe.plugin.component import Choice
from discoframe.plugin.registry import Registry
from discoframe.stages.engine import Choices, Engine
from discoframe.stages.inputs import PathLike
from discoframe.stages.labels import selection
from discoframe.stages.loading import parser_of
from discoframe.stages.parse import ParserModel
from discoframe.stages.parser_recipe import plan_parser


def train_parser(
    documents: TextInput,
    *,
    parser: Choice | None = None,
    start: ParserModel | PathLike | None = None,
    reader: Choice | None = None,
    types: str | Iterable[str] = (),
    labels: str | Mapping[str, Any] | None = None,
    skip_bad_files: bool = False,
    annotators: Choices = (),
    seed: int = 0,
    jobs: int | None = None,
    registry: Registry | None = None,
) -> ParserModel:
    """Fit a parser. `start` is a model to go on from, such as "default". `read_pairs` explains the reading."""
    with Engine(registry, annotators=annotators, jobs=jobs, seed=seed) as engine:
        recipe, chosen = plan_parser(engine, parser, start), selection(engine, types, labels)
        recipe.parser.checked()
        reading, _ = open_documents(engine, documents, reader, skip_bad_files, marked=True)
        return recipe.fit(reading.marked_documents(chosen), seed, funnel=reading.funnel())


def evaluate_parser(
    model: ParserModel | PathLike,
    documents: TextInput,
    *,
    threshold: float | None = None,
    reader: Choice | None = None,
    types: str | Iterable[str] = (),
    labels: str | Mapping[str, Any] | None = None,
    skip_bad_files: bool = False,
    registry: Registry | None = None,
) -> ParserScores:
    """Score a parser, or a saved or packaged one, on the relations that reach the threshold and on its units."""
    engine = Engine(registry, jobs=1)
    parser = parser_of(model, engine.registry, "Score it with `evaluate`.")
    reading, _ = open_documents(engine, documents, reader, skip_bad_files, marked=True)
    gold = reading.marked_documents(selection(engine, types, labels))
    reading.funnel()
    return ParseComparison.of(gold, parser.parsed(gold, threshold)).scores()
