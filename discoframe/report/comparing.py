"""Systems side by side, each tested against the first."""

from collections.abc import Iterator, Sequence
from math import lcm

import numpy as np
from attrs import evolve

from discoframe.data.hashing import group_keys
from discoframe.errors import DiscoFrameError
from discoframe.evaluation.columns import column_codes
from discoframe.evaluation.metrics import Predictions
from discoframe.evaluation.parses import ParseComparison, f1_test
from discoframe.evaluation.significance import Metric, holm, randomisation_tests
from discoframe.experiment.comparison import MEAN, rounds_for, same_test
from discoframe.experiment.means import group_weights, mean_score
from discoframe.report.cells import count, difference, p_value, percent, with_interval
from discoframe.report.entrants import Contest, Entrant
from discoframe.report.table import Table
from discoframe.report.tables import majority, metric_name, score_note

_MOST_VALUES = 100


def comparison_table(contests: Sequence[Contest], metric: Metric, by: Sequence[str] = ()) -> Table:
    """The systems on each test set and task, on each value of the columns `by`, and in the mean of a suite."""
    entrants = [each for contest in contests for each in contest.entrants]
    of_parsers, has_runs = "f1" in entrants[0].scores, any(each.system for each in entrants)
    if of_parsers and by:
        raise DiscoFrameError("--by is for pairs, and these are documents. Leave it out.")
    metric = "f1" if of_parsers else metric
    groups = [(each.test, each.task, [each]) for contest in contests for each in (contest, *_parts(contest, by))]
    lines = [
        [test, task, each.name, *[each.system] * has_runs, *figures]
        for test, task, own in [*groups, *_means(contests)]
        for each, figures in zip(own[0].entrants, _figures(own, metric), strict=True)
    ]
    keys = ["test", "task", *(["run", "system"] if has_runs else ["file"])]
    figures = ["gold", "F1", "found"] if of_parsers else ["pairs", metric_name(metric), "majority"]
    note = (
        f"{score_note([each.scores for each in entrants])} p: against the first, by a paired randomisation test by "
        "document on the predictions, Holm-corrected. It needs the same test data."
    )
    if rescored := {each.name: None for each in entrants if each.rescored}:
        note += (
            f" The scores of {', '.join(rescored)} are those of the stored predictions, and differ from results.json:"
            " only a cross-validation's first repeat is stored, or the files have been edited."
        )
    return Table("Systems", [*keys, *figures, "difference", "p"], lines, range(len(keys)), note=note)


def _parts(contest: Contest, by: Sequence[str]) -> Iterator[Contest]:
    """A contest on each of the commonest values of each column, among the systems whose predictions are at hand."""
    for column in by:
        parts: dict[str, list[Entrant]] = {}
        for each in contest.entrants:
            if isinstance(each.answers, Predictions):
                values, codes = column_codes(each.pairs, column)
                for code in (-np.bincount(codes)).argsort(kind="stable")[:_MOST_VALUES].tolist():
                    part = evolve(each.answers.take(codes == code), balanced=False)
                    parts.setdefault(values[code], []).append(
                        each.with_predictions(each.pairs.take(codes == code), part)
                    )
        yield from (Contest(contest.test, f"{column}: {value}", own) for value, own in parts.items())


def _means(contests: Sequence[Contest]) -> Iterator[tuple[str, str, list[Contest]]]:
    """The contests of each of a suite's test sets, where the same systems took part in them all."""
    for name in dict.fromkeys(each.set for each in contests if each.set):
        own = [each for each in contests if each.set == name]
        if len({tuple([each.name for each in contest.entrants]) for contest in own}) == 1:
            yield name, f"{MEAN} of the corpora", own


def _figures(contests: Sequence[Contest], metric: Metric) -> Iterator[list[str]]:
    """Each system's figures: on one contest, or in the mean of several."""
    systems, tests = list(zip(*(each.entrants for each in contests), strict=True)), [each.test for each in contests]
    raw = {
        i: p
        for i, own in enumerate(systems)
        if i and (p := _p_value(own, systems[0], tests, metric, len(systems))) is not None
    }
    p_values = dict(zip(raw, holm(list(raw.values())), strict=True))
    means = [mean_score([(test, e.scores) for test, e in zip(tests, own, strict=True)], metric) for own in systems]
    for i, own in enumerate(systems):
        scores = own[0].scores
        if len(own) > 1:
            figures: list[str] = ["", with_interval(means[i], metric), ""]
        elif metric == "f1":
            figures = [count(scores["gold"]), with_interval(scores, metric), count(scores["found"])]
        else:
            figures = [count(scores["pairs"]), with_interval(scores, metric), percent(majority(scores, metric))]
        gain = difference(means[i][metric] - means[0][metric]) if i in p_values else ""
        yield [*figures, gain, p_value(p_values.get(i), "not paired" * bool(i))]


def _p_value(
    own: Sequence[Entrant], first: Sequence[Entrant], tests: Sequence[str], metric: Metric, systems: int
) -> float | None:
    rival, baseline, rounds = [], [], rounds_for(systems - 1)
    for one, other in zip(own, first, strict=True):
        a, b = one.answers, other.answers
        if isinstance(a, ParseComparison) and isinstance(b, ParseComparison):
            return f1_test([a], [b], 0, rounds)
        if not (isinstance(a, Predictions) and isinstance(b, Predictions) and same_test(one.pairs, other.pairs)):
            return None
        # Two systems can swap their answers only if they have equally many.
        repeats = lcm(len(a.gold), len(b.gold))
        rival.append(a.repeated(repeats))
        baseline.append(b.repeated(repeats))
    groups = [group_keys(each.pairs) for each in first]
    return randomisation_tests([rival], baseline, groups, metric, 0, rounds, group_weights(tests))[0]
