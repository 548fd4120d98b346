"""Choosing among the cells of a sweep, and saying what that choice can and cannot mean."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import mean, stdev

from discoframe.experiment.comparison import same_pairs
from discoframe.experiment.outcome import CellOutcome, scored_on
from discoframe.experiment.planning import Cell


def choose(cells: Sequence[Cell], merits: Mapping[int, float]) -> Cell:
    """The first cell of the settings that do best. A seed is no setting to tune, so its cells count by their mean."""
    rivals = _by_settings(cells)
    return max(rivals, key=lambda same: mean(merits[cell.number] for cell in same))[0] if len(rivals) > 1 else cells[0]


def mean_scores(cells: Sequence[Cell], outcomes: Sequence[CellOutcome], part: str, name: str = "") -> dict[int, float]:
    """By cell, the mean over the tasks on its `dev` or `test` sets, or on the one of this name."""
    scores: dict[int, list[float]] = {}
    for each in outcomes:
        if each.target.part == part and name in ("", each.target.name):
            scores.setdefault(each.cell, []).append(each.predictions.score(cells[each.cell].config.evaluation.metric))
    return {cell: mean(own) for cell, own in scores.items()}


def deciding_part(cells: Sequence[Cell]) -> str:
    return "test" if cells[0].config.evaluation.folds else "dev"


def seed_note(cells: Sequence[Cell], chosen: Cell, test: str, scores: Mapping[int, float]) -> Iterator[str]:
    [same] = [same for same in _by_settings(cells) if chosen in same]
    if len(own := [100 * scores[cell.number] for cell in same if cell.number in scores]) > 1:
        yield (
            f"No seed was chosen: the results are those of the first. Over {len(own)} seeds, these settings score "
            f'{mean(own):.1f} ± {stdev(own):.1f} (mean ± standard deviation) on "{test}".'
        )


def unequal_pairs_note(cells: Sequence[Cell], outcomes: Sequence[CellOutcome]) -> Iterator[str]:
    first, *others = [scored_on(outcomes, same[0].number, deciding_part(cells)) for same in _by_settings(cells)]
    if not all(same_pairs(other, first) for other in others):
        yield "The cells were scored on different pairs, so the choice among them says little. Name one set as dev."


def _by_settings(cells: Sequence[Cell]) -> list[list[Cell]]:
    """The cells in runs that differ only in their seeds."""
    found: dict[tuple[int, ...], list[Cell]] = {}
    for cell in cells:
        found.setdefault(cell.positions, []).append(cell)
    return list(found.values())
