"""An experiment on parsers. It has the config, the split, the cache and the results of one on pairs."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean
from typing import Any, Self

import msgspec
from attrs import asdict, evolve, frozen
from xxhash import xxh3_128_digest

from discoframe.data.document import Document
from discoframe.data.funnel import Stage
from discoframe.data.memo import Memo
from discoframe.data.pairset import PairSet
from discoframe.data.record import Record
from discoframe.errors import DiscoFrameError, located
from discoframe.evaluation.parses import RELATIONS, UNITS, ParseComparison
from discoframe.experiment import choosing
from discoframe.experiment.comparison import Comparison, corrected_rows, rounds_for
from discoframe.experiment.datasets import Corpus, DataSet, named
from discoframe.experiment.fits import Target
from discoframe.experiment.planning import Cell, Plan
from discoframe.experiment.splitting import SPLIT_STAGES, Rules, Split, folds, split_sets
from discoframe.limits import SPAN_CHARACTERS
from discoframe.plugin.events import FoldFinished
from discoframe.runtime.cached_map import Caching, cached_map
from discoframe.runtime.keys import with_input
from discoframe.runtime.workers import Workers
from discoframe.stages.engine import Engine
from discoframe.stages.inputs import Inputs
from discoframe.stages.labels import Selection
from discoframe.stages.parse import ParserModel
from discoframe.stages.parser_recipe import ParserRecipe
from discoframe.stages.read import ReadingJob
from discoframe.stages.saving import SavedModel

Documents = list[Document]


@frozen(eq=False)
class ParserOutcome:
    """What one cell's parser found in one set, over all its folds."""

    cell: int
    target: Target
    gold: Documents
    found: Documents
    trained_on: int
    comparison: ParseComparison

    @property
    def task(self) -> str:
        return RELATIONS if any(each.relations for each in self.gold) else UNITS

    def records(self) -> Iterator[dict[str, Any]]:
        """Each document with what was found in it."""
        return (each.to_dict() for each in self.found)


@frozen(eq=False)
class _MarkedSet:
    """A set's documents, and pairs that stand for them in the split: their relations, their units and their starts."""

    documents: Documents
    corpus: Corpus

    @classmethod
    def read(cls, engine: Engine, inputs: Inputs, selection: Selection, skip_bad_files: bool) -> Self:
        reading = ReadingJob(engine, inputs, skip_bad_files=skip_bad_files)
        documents = reading.marked_documents(selection)
        records = (
            Record(left[:SPAN_CHARACTERS], right[:SPAN_CHARACTERS], each.id)
            for each in documents
            for left, right in [
                (each.text, ""),
                *((relation.left, relation.right) for relation in each.relations or ()),
                *((each.text[start:end], each.id) for start, end in each.units or ()),
            ]
        )
        return cls(documents, Corpus(PairSet.from_records(records).after(*reading.funnel())))

    def whole_in(self, part: PairSet) -> Documents:
        """The documents that have lost none of their pairs."""
        kept, every = Counter(part.column("doc")), Counter(self.corpus.pairs.column("doc"))
        return [each for each in self.documents if kept[each.id] == every[each.id]]


def run_parsers(plan: Plan) -> dict[str, Any]:
    """The `scores` of each outcome, and the fields of `Results` that depend on the kind of model."""
    cells, memo, outcomes, cell_rows = plan.cells, Memo(), [], []
    for cell in cells:
        sets, split = _split(cell, Rules.of(cell.config), memo)
        outcomes += _outcomes(cell, sets, split, memo)
        cell_rows.append({"cell": cell.number, "settings": cell.settings, "funnel": _funnel(sets, split)})
    merits = {(each.cell, each.target): each.comparison.f1 for each in outcomes}
    cell = choosing.choose(cells, merits)
    scores = [_scores(each, cells[each.cell].engine.seed) for each in outcomes]
    sets, split = _split(cell, Rules.of(cell.config).for_final_model(), memo)
    return {
        "chosen": cell.number,
        "scores": scores,
        "comparisons": list(_comparisons(outcomes, cell.engine.seed)),
        "cells": cell_rows,
        "notes": list(choosing.seed_notes(cells, cell, merits)),
        "model": _fitted(cell, _parts(sets, split.training), _parts(sets, split.dev), memo),
        "outcomes": outcomes,
    }


def _split(cell: Cell, rules: Rules, memo: Memo) -> tuple[dict[str, _MarkedSet], Split]:
    sets = {}
    for name, data in cell.data.items():
        with located(f"data.{name}"):
            sets[name] = memo.call(_MarkedSet.read, cell.engine, data.inputs, data.selection, data.table.skip_bad_files)
    built = [
        DataSet(name, each.corpus.pairs, each.corpus, cell.data[name].table.part, ()) for name, each in sets.items()
    ]
    return sets, memo.call(split_sets, tuple(built), rules)


def _parts(sets: dict[str, _MarkedSet], parts: dict[str, PairSet]) -> Documents:
    return [document for name, part in parts.items() for document in sets[name].whole_in(part)]


def _outcomes(cell: Cell, sets: dict[str, _MarkedSet], split: Split, memo: Memo) -> list[ParserOutcome]:
    dev, first = _parts(sets, split.dev), split.rules.train[0]
    targets = {Target(name, "test"): sets[name].whole_in(part) for name, part in split.tests.items()}
    rounds = [(_parts(sets, split.training), targets | ({Target(" + ".join(split.dev), "dev"): dev} if dev else {}))]
    if split.rules.folds:
        rounds = [
            (
                _parts(sets, {first: split.train.pairs.take(fold.train)})
                + _parts(sets, {name: pairs.take(fold.others[name]) for name, pairs in split.others.items()}),
                {Target(first, "test"): sets[first].whole_in(split.tests[first].take(fold.tested))},
            )
            for fold in folds(split, 1)
        ]
    gold: dict[Target, Documents] = defaultdict(list)
    found: dict[Target, Documents] = defaultdict(list)
    for number, (train, tested) in enumerate(rounds):
        model, scores = _fitted(cell, train, dev, memo), {}
        for target, documents in tested.items():
            gold[target] += documents
            found[target] += (parsed := model.parsed(documents, cell.config.model.threshold))
            scores[target.name] = ParseComparison.of(documents, parsed).f1
        cell.engine.registry.notify("fold_finished", FoldFinished(cell.number, RELATIONS, 0, number, scores))
    size = round(mean(len(train) for train, _ in rounds))
    return [
        ParserOutcome(cell.number, at, gold[at], found[at], size, ParseComparison.of(gold[at], found[at]))
        for at in gold
    ]


def _fitted(cell: Cell, train: Documents, dev: Documents, memo: Memo) -> ParserModel:
    """The cell's parser on these documents. Cells that differ only in their threshold share it."""
    recipe, keys, seed = cell.model, cell.engine.keys, cell.engine.seed
    assert isinstance(recipe, ParserRecipe)
    if not train:
        raise DiscoFrameError("evaluation: no training document is left, as each overlaps a held-out one.")
    inputs = xxh3_128_digest(msgspec.msgpack.encode([train, dev], enc_hook=repr)), seed, recipe.start_key
    setup = keys.of([recipe.parser, *recipe.plan.annotators], recipe.plan.layers_by_step) if keys else None

    def restored(_: object, data: bytes) -> ParserModel:
        saved = SavedModel.unpack(msgspec.msgpack.decode(data).__getitem__, Path()).parser
        assert saved
        return ParserModel(recipe.parser, saved.restore(recipe.parser), recipe.plan.on(Workers()))

    def fit() -> ParserModel:
        caching = Caching[Documents, ParserModel](
            part="models",
            key=lambda _: with_input(setup, inputs),
            encode=lambda model: msgspec.msgpack.encode(model.saved().pack()),
            decode=restored,
        )
        [(_, model)] = cached_map(Workers(), lambda _: [recipe.fit(train, seed, dev)], [[train]], caching)
        return model

    return memo.once((recipe.parser, recipe.plan, inputs), fit)


def _comparisons(outcomes: Sequence[ParserOutcome], seed: int) -> Iterator[dict[str, Any]]:
    """Each cell against the first, where the two were tested on the same documents."""
    for first in (each for each in outcomes if each.cell == 0 and each.target.part == "test"):
        rivals = [each for each in outcomes if each.cell and (each.target, each.gold) == (first.target, first.gold)]
        baseline, rounds = first.comparison, rounds_for(len(rivals))
        by_cell = {
            each.cell: Comparison(each.comparison.f1 - baseline.f1, each.comparison.p_value(baseline, seed, rounds))
            for each in rivals
        }
        yield from corrected_rows(first.target.name, first.task, by_cell)


def _scores(outcome: ParserOutcome, seed: int) -> dict[str, Any]:
    scores, (test, part), task = asdict(outcome.comparison.scores(seed)), outcome.target, outcome.task
    if not scores["measures"]:
        raise DiscoFrameError(
            f'evaluation: the {part} part of "{test}" marks no relation or unit. Hold out more of it.'
        )
    return {"test": test, "task": task, "trained_on": outcome.trained_on, **scores["measures"][task], **scores}


def _funnel(sets: dict[str, _MarkedSet], split: Split) -> list[Stage]:
    """It counts documents, and not the pairs that stood for them."""
    stages: list[Stage] = []
    parts = {"train": split.training, "dev": split.dev, "test": split.tests}
    for name, own in sets.items():
        stages += named(own.corpus.pairs, name).funnel
        for side, part in ((side, each[name]) for side, each in parts.items() if name in each):
            size, kept = len(own.documents), len(own.whole_in(part))
            reason = {"on another side of the split, or overlaps a held-out document": size - kept}
            stages.append(evolve(Stage.dropping(SPLIT_STAGES[side], size, reason), unit="documents", data=name))
    return stages
