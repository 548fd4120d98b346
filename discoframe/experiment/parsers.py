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
from discoframe.evaluation.parses import RELATIONS, ParseComparison, f1_test
from discoframe.evaluation.seeds import over_seeds
from discoframe.experiment import choosing
from discoframe.experiment.cell import Cell
from discoframe.experiment.comparison import Comparison, corrected_rows, rounds_for
from discoframe.experiment.datasets import Corpus, DataSet, named
from discoframe.experiment.findings import Findings
from discoframe.experiment.fits import Target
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
    found: list[Documents]
    """For each seed."""
    trained_on: int
    by_seed: list[ParseComparison]

    @property
    def comparison(self) -> ParseComparison:
        return ParseComparison.pooled(self.by_seed)

    @property
    def f1(self) -> float:
        return mean(each.f1 for each in self.by_seed)

    @property
    def task(self) -> str:
        return self.by_seed[0].task

    def records(self, seed: int = 0) -> Iterator[dict[str, Any]]:
        """Each document with what was found in it, by the parser of the seed at this position."""
        return (each.replace(layers={}).to_dict() for each in self.found[seed])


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


class ParserTrial:
    """The cells of one corpus, fitted and tested. `merits` say which is best, and `findings` looks closer at one."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._cells, self._memo = cells, Memo()
        self._outcomes: list[ParserOutcome] = []
        self._funnels = []
        for cell in cells:
            sets, split = _split(cell, Rules.of(cell.config), self._memo)
            self._outcomes += _outcomes(cell, sets, split, self._memo)
            self._funnels.append(_funnel(sets, split))
        self.merits = {(each.cell, each.target): each.f1 for each in self._outcomes}

    def findings(self, chosen: int) -> Findings:
        cells, outcomes, cell = self._cells, self._outcomes, self._cells[chosen]
        sets, split = _split(cell, Rules.of(cell.config).for_final_model(), self._memo)
        return Findings(
            outcomes=outcomes,
            scores=[_scores(each, cells[each.cell].engine.seed) for each in outcomes],
            comparisons=list(_comparisons(outcomes, cell.engine.seed)),
            funnels=self._funnels,
            notes=list(choosing.seed_notes(cells, cell, self.merits)),
            model=_fitted(cell, _parts(sets, split.training), _parts(sets, split.dev), cell.engine.seed, self._memo),
        )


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
    found: dict[Target, list[Documents]] = defaultdict(lambda: [[] for _ in cell.config.seeds])
    for number, (train, tested) in enumerate(rounds):
        for target, documents in tested.items():
            gold[target] += documents
        for repeat, seed in enumerate(cell.config.seeds):
            model, scores = _fitted(cell, train, dev, seed, memo), {}
            for target, documents in tested.items():
                found[target][repeat] += (parsed := model.parsed(documents, cell.config.model.threshold))
                scores[target.name] = ParseComparison.of(documents, parsed).f1
            cell.engine.registry.notify("fold_finished", FoldFinished(cell.number, RELATIONS, repeat, number, scores))
    size = round(mean(len(train) for train, _ in rounds))
    return [
        ParserOutcome(cell.number, at, own, found[at], size, [ParseComparison.of(own, each) for each in found[at]])
        for at, own in gold.items()
    ]


def _fitted(cell: Cell, train: Documents, dev: Documents, seed: int, memo: Memo) -> ParserModel:
    """The cell's parser on these documents. Cells that differ only in their threshold share it."""
    recipe, keys = cell.model, cell.engine.keys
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
            each.cell: Comparison(each.f1 - first.f1, f1_test([each.comparison], [baseline], seed, rounds))
            for each in rivals
        }
        yield from corrected_rows(first.target.name, first.task, by_cell)


def _scores(outcome: ParserOutcome, seed: int) -> dict[str, Any]:
    scores, (test, part), task = asdict(outcome.comparison.scores(seed)), outcome.target, outcome.task
    if not scores["measures"]:
        raise DiscoFrameError(
            f'evaluation: the {part} part of "{test}" marks no relation, unit or connective. Hold out more of it.'
        )
    scores["measures"][task] |= over_seeds([{"f1": each.f1} for each in outcome.by_seed])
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
