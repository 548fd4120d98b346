"""A suite's means over its corpora, each of which counts the same."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import mean
from typing import Any, NamedTuple

from discoframe.data.hashing import group_keys
from discoframe.evaluation.parses import f1_test
from discoframe.evaluation.seeds import over_seeds
from discoframe.evaluation.significance import Metric, holm, randomisation_tests
from discoframe.experiment.comparison import rounds_for, same_pairs
from discoframe.experiment.findings import Findings
from discoframe.experiment.planning import Plan
from discoframe.experiment.results import Row


class _Part(NamedTuple):
    """One task of one corpus."""

    corpus: str
    outcome: Any
    scores: Row


def suite_means(plan: Plan, found: Findings) -> list[Row]:
    """For each test set that the corpora have, each cell's mean, and its difference from that of the first cell."""
    config = plan.cells[0].config
    metric, seed = config.evaluation.metric, config.experiment.seed
    parts: dict[str, dict[int, list[_Part]]] = defaultdict(lambda: defaultdict(list))
    for outcome, scores in zip(found.outcomes, found.scores, strict=True):
        if outcome.target.part == "test" and (origin := plan.origins.get(outcome.target.name)):
            parts[origin.set][outcome.cell].append(_Part(origin.corpus, outcome, scores))
    rows = []
    for name, cells in parts.items():
        means = {cell: mean_score([(each.corpus, each.scores) for each in own], metric) for cell, own in cells.items()}
        rounds = rounds_for(len(cells) - 1)
        raw = {cell: _p_value(own, cells.get(0, []), metric, seed, rounds) for cell, own in cells.items() if cell}
        paired = {cell: p for cell, p in raw.items() if p is not None}
        p_values = dict(zip(paired, holm(list(paired.values())), strict=True))
        for cell, own in means.items():
            difference = own[metric] - means[0][metric] if cell in paired else None
            rows.append({"cell": cell, "set": name, **own, "difference": difference, "p": p_values.get(cell)})
    return rows


def mean_score(rows: Sequence[tuple[str, Row]], metric: str) -> Row:
    """The mean over the groups of each group's mean, and its spread over the seeds if all the rows have as many."""
    weights = group_weights([group for group, _ in rows])

    def weighted(scores: Sequence[Row]) -> dict[str, float]:
        return {metric: mean(weight * each[metric] for weight, each in zip(weights, scores, strict=True))}

    seeds = [row.get("seeds", ()) for _, row in rows]
    by_seed = list(map(weighted, zip(*seeds, strict=True))) if len(set(map(len, seeds))) == 1 else []
    return weighted([row for _, row in rows]) | over_seeds(by_seed)


def group_weights(groups: Sequence[str]) -> list[float]:
    """A weight for each item, under which every group counts the same. Their mean is 1."""
    sizes = Counter(groups)
    return [len(groups) / (len(sizes) * sizes[group]) for group in groups]


def _p_value(own: Sequence[_Part], baseline: Sequence[_Part], metric: Metric, seed: int, rounds: int) -> float | None:
    """None unless the two were tested on the same data."""
    ours, theirs = ([each.outcome for each in side] for side in (own, baseline))
    if metric == "f1":
        paired = [each.gold for each in ours] == [each.gold for each in theirs]
        return f1_test([x.comparison for x in ours], [x.comparison for x in theirs], seed, rounds) if paired else None
    if not same_pairs(ours, theirs):
        return None
    rival, first = ([each.predictions for each in side] for side in (ours, theirs))
    groups, weights = [group_keys(each.pairs) for each in ours], group_weights([each.corpus for each in own])
    return randomisation_tests([rival], first, groups, metric, seed, rounds, weights)[0]
