"""The systems of a sweep side by side, and which data chose among them."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from discoframe.experiment.comparison import MEAN
from discoframe.experiment.means import mean_score
from discoframe.experiment.results import Results, Row
from discoframe.experiment.sweep import is_seed, show
from discoframe.experiment.systems import short_keys
from discoframe.report.cells import p_value, with_interval
from discoframe.report.table import Table
from discoframe.report.tables import INTERVALS, metric_name, metric_of, seeds_note


class Column(NamedTuple):
    """The systems' scores on one set."""

    heading: str
    tuning: bool
    rows: dict[int, list[Row]]
    """By cell, a row for each task."""
    p_values: dict[int, float]

    def score(self, cell: int, metric: str) -> Mapping[str, Any]:
        """A mean over tasks or corpora has no interval of its own."""
        rows = self.rows[cell]
        return rows[0] if len(rows) == 1 else mean_score([(row["test"], row) for row in rows], metric)


def sweep_columns(results: Results) -> list[Column]:
    """The tuning data, and then each test set. A suite's corpora count by their mean."""
    columns = [Column("tuning", True, _by_cell(results.dev_rows), {})] * bool(results.dev_rows)
    ordered = sorted(results.comparisons, key=lambda each: each["task"] == MEAN)
    for name in dict.fromkeys(row.get("set", row["test"]) for row in results.rows):
        rows = _by_cell([row for row in results.rows if row.get("set", row["test"]) == name])
        tests = [each for each in results.means if each["set"] == name] or [e for e in ordered if e["test"] == name]
        p_values = {each["cell"]: each["p"] for each in tests if each["p"] is not None}
        columns.append(Column(f"test: {name}", False, rows, p_values))
    return columns


def sweep_table(results: Results) -> Table:
    """A line for each system, with its score on each set and the p-value of its difference from the first."""
    metric, columns, keys = metric_of(results), sweep_columns(results), list(results.settings(0))
    header = ["cell", *short_keys(keys)]
    lines = [[str(cell), *map(show, results.settings(cell).values())] for cell in range(len(results.cells))]
    for column in columns:
        header += [column.heading, "p"] if column.p_values else [column.heading]
        for cell, line in enumerate(lines):
            line.append(with_interval(column.score(cell, metric), metric) if cell in column.rows else "")
            line += [p_value(column.p_values.get(cell))] * bool(column.p_values)
    notes = [choice_note(results)]
    if any(column.p_values for column in columns):
        folded = results.config["evaluation"]["folds"] and not (results.of_parsers or results.means)
        test = "corrected resampled t-test" if folded else "paired randomisation test by document"
        notes.append(f"p: against {results.system(0)}, by a {test}, Holm-corrected.")
    means = any(len(rows) > 1 for column in columns for rows in column.rows.values())
    title = f"Systems: {'mean ' * means}{metric_name(metric)}"
    note = " ".join(filter(None, [*notes, seeds_note(results.rows), "" if means else INTERVALS]))
    return Table(title, header, lines, range(1, len(keys) + 1), results.chosen if results.is_choice else None, note)


def choice_note(results: Results) -> str:
    """Which data chose the winner."""
    evaluation, winner = results.config["evaluation"], results.system(results.chosen)
    if not any(len(values) > 1 and not is_seed(key) for key, values in results.sweep.items()):
        return "The systems differ only in their seeds."
    if not results.is_choice:
        return f"Nothing was held out to choose on, so no system was chosen. The details are those of {winner}."
    if evaluation["folds"]:
        return f"{winner} was chosen by cross-validation, so its own score is a little optimistic."
    rows, unit = _by_cell(results.dev_rows)[results.chosen], "documents" if results.of_parsers else "pairs"
    # The tasks of a pairwise run share their pairs, so each label's are counted once.
    labels = {(row["test"], label): own.get("support") for row in rows for label, own in row["per_label"].items()}
    size = sum(filter(None, labels.values())) if evaluation["pairwise"] else sum(row[unit] for row in rows)
    split = {*evaluation["train"], *evaluation["test"]}
    named = [f'{"held out of" if name in split else "of"} "{name}"' for name in evaluation["dev"]]
    places = " and ".join(named) if len(named) < 4 else f"{named[0]} and {len(named) - 1} other sets"
    places += " in all the corpora" * ("suite" in results.config)
    return f"{winner} was chosen on the tuning data: {size:,} {unit} {places}. The test scores played no part."


def _by_cell(rows: Sequence[Row]) -> dict[int, list[Row]]:
    found: dict[int, list[Row]] = {}
    for row in rows:
        found.setdefault(row["cell"], []).append(row)
    return found
