"""An experiment on models of pairs."""

from collections.abc import Sequence

from attrs import evolve

from discoframe.data.funnel import Stage, totals
from discoframe.data.memo import Memo
from discoframe.errors import located
from discoframe.evaluation.columns import column_codes
from discoframe.evaluation.scores import single_examples_note, unknown_labels_note
from discoframe.experiment import choosing
from discoframe.experiment.cell import Cell
from discoframe.experiment.comparison import compare_cells
from discoframe.experiment.examples import sample_pairs
from discoframe.experiment.features import telling_features
from discoframe.experiment.findings import Findings
from discoframe.experiment.fitting import fit_and_test, fit_whole
from discoframe.experiment.groups import Group, groups_of
from discoframe.experiment.inspection import audit, learning_curve
from discoframe.experiment.outcome import rows_of, scored_on
from discoframe.experiment.splitting import Split
from discoframe.experiment.training_data import data_of_cells, final_data
from discoframe.stages.model import Model


class PairTrial:
    """The cells of one corpus, fitted and tested. `merits` say which is best, and `findings` looks closer at one."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        self._cells, self._memo, first = cells, Memo(), cells[0].config.evaluation
        self._data = data_of_cells(cells, self._memo)
        for name, pairs in self._data[0].split.tests.items():
            with located(f'evaluation.by, in "{name}"'):
                for column in first.by:
                    column_codes(pairs, column)
        groups = groups_of(cells, self._data, self._memo)
        # Where one model is all that there is to fit, and no dev part is to rejoin its pairs, it is the final model.
        alone = len(cells) == 1 and not (first.folds or first.pairwise or {*first.dev} & {*first.train})
        title = ": ".join(filter(None, [cells[0].corpus, "fit and test"]))
        self._outcomes, self._stages = fit_and_test(cells[0].engine, groups, title, announce=True, keep_models=alone)
        self.merits = choosing.mean_scores(self._outcomes, first.metric)

    def findings(self, chosen: int) -> Findings:
        cells, data, memo, outcomes = self._cells, self._data, self._memo, self._outcomes
        cell, split, first = cells[chosen], data[chosen].split, cells[0].config.evaluation
        tested, seed = scored_on(outcomes, chosen, "test"), cell.engine.seed
        curve, checks = learning_curve(cell, data[chosen], memo, tested), audit(cell, split, memo)
        # It comes last, since a large one sends the workers away.
        model = outcomes[0].model or _final_model(cell, cells, memo)
        scores = rows_of(outcomes, tested, cell.config.evaluation.by)
        notes = [
            f'In "{row["test"]}", {hint}'
            for row in scores
            if (hint := unknown_labels_note(row["unknown_labels"], row["pairs"]))
        ]
        notes += filter(None, [single_examples_note(sum(split.others.values(), split.train.pairs).label_counts())])
        notes += [*choosing.seed_notes(cells, cell, self.merits), *choosing.unequal_pairs_note(cells, outcomes)]
        findings = Findings(
            outcomes=outcomes,
            scores=scores,
            comparisons=compare_cells(outcomes, first.metric, first.folds, seed),
            funnels=[_funnel(each, data[each.number].split, self._stages[each.number]) for each in cells],
            notes=notes,
            model=model,
            learning_curve=curve,
            audit=checks,
        )
        if cell.corpus:
            return findings
        samples = sample_pairs(split.train.pairs, split.sets[cell.config.train].corpus.pairs, cell.recipe, seed)
        return evolve(findings, samples=samples, features=telling_features(model, split.train.pairs))


def _final_model(cell: Cell, cells: Sequence[Cell], memo: Memo) -> Model:
    cell.engine.workers.progress("final model", 0, 1, "models")
    with located("model"):
        model = fit_whole(Group.of([cell], final_data(cell, cells, memo), memo))
    cell.engine.workers.progress("final model", 1, 1, "models")
    return model


def _funnel(cell: Cell, split: Split, of_folds: Sequence[Stage]) -> list[Stage]:
    shown = [stage for stage in of_folds if stage.dropped or "filter" in stage.name]
    late = totals((stage if stage.data in cell.data else evolve(stage, data=cell.config.train) for stage in shown), "")
    rest = [
        stage for sets in (split.others, split.tests, split.dev) for pairs in sets.values() for stage in pairs.funnel
    ]
    stages = [*split.train.pairs.funnel, *late, *rest]
    # The parts of one set repeat its first stages. Those of the folds are all distinct, even where they count alike.
    funnel = [stage for i, stage in enumerate(stages) if stage not in stages[:i] or any(stage is each for each in late)]
    return sorted(funnel, key=lambda stage: list(cell.data).index(stage.data))
