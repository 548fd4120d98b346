"""Choosing among the cells of a sweep, and saying what that choice can and cannot mean."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import mean, stdev
from typing import TypeAlias

from discoframe.experiment.cell import Cell
from discoframe.experiment.comparison import same_pairs
from discoframe.experiment.fits import Target
from discoframe.experiment.outcome import CellOutcome, scored_on

Merits: TypeAlias = Mapping[tuple[int, Target], float]
"""Each cell's score on each set, by the experiment's metric."""


def choose(cells: Sequence[Cell], merits: Merits) -> int:
    """The first cell of the settings that do best, over all corpora; or the very first, if nothing may decide.

    A seed is no setting to tune, so its cells count by their mean.
    """
    rivals, scores = _by_settings(cells), defaultdict(list)
    for (cell, target), score in merits.items():
        if target.part == _deciding_part(cells):
            scores[cell].append(score)
    if len(rivals) == 1 or len(scores) < len(cells):
        return 0
    return max(rivals, key=lambda same: mean(mean(scores[cell.number]) for cell in same))[0].number


def mean_scores(outcomes: Iterable[CellOutcome], metric: str) -> Merits:
    """The means over the tasks."""
    scores = defaultdict(list)
    for each in outcomes:
        scores[each.cell, each.target].append(each.score(metric))
    return {key: mean(own) for key, own in scores.items()}


def seed_notes(cells: Sequence[Cell], chosen: Cell, merits: Merits) -> Iterator[str]:
    [same] = [same for same in _by_settings(cells) if chosen in same]
    for test in chosen.config.evaluation.test:
        keys = [(cell.number, Target(test, "test")) for cell in same]
        if len(own := [100 * merits[key] for key in keys if key in merits]) > 1:
            yield (
                f"No seed was chosen: the results are those of the first. Over {len(own)} seeds, these settings score "
                f'{mean(own):.1f} ± {stdev(own):.1f} (mean ± standard deviation) on "{test}".'
            )


def unequal_pairs_note(cells: Sequence[Cell], outcomes: Sequence[CellOutcome]) -> Iterator[str]:
    first, *others = [scored_on(outcomes, same[0].number, _deciding_part(cells)) for same in _by_settings(cells)]
    if first and not all(same_pairs(other, first) for other in others):
        yield "The cells were scored on different pairs, so the choice among them says little. Name one set as dev."


def _deciding_part(cells: Sequence[Cell]) -> str:
    return "test" if cells[0].config.evaluation.folds else "dev"


def _by_settings(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The cells in runs that differ only in their seeds."""
    found: dict[tuple[int, ...], list[Cell]] = {}
    for cell in cells:
        found.setdefault(cell.positions, []).append(cell)
    return list(found.values())
