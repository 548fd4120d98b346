"""A suite's table: corpora by systems."""

from discoframe.experiment.comparison import MEAN
from discoframe.experiment.means import mean_score
from discoframe.experiment.results import Results, Row
from discoframe.report.cells import p_value, with_interval
from discoframe.report.table import Table
from discoframe.report.tables import metric_name, metric_of, seeds_note


def suite_table(results: Results) -> Table:
    """A line for each corpus and one for the mean, for each test set. Systems are tested against the first."""
    metric, cells = metric_of(results), range(len(results.cells))
    sets = list(dict.fromkeys(row["set"] for row in results.means))
    ordered = sorted(results.comparisons, key=lambda each: each["task"] == MEAN)
    p_values = {(each["test"], each["cell"]): each["p"] for each in ordered}
    scores: dict[tuple[str, str], dict[int, Row]] = {}
    for name in sets:
        rows: dict[tuple[str, str, int], list[tuple[str, Row]]] = {}
        for row in (row for row in results.rows if row.get("set") == name):
            rows.setdefault((row["corpus"], row["test"], row["cell"]), []).append((row["task"], row))
        for (corpus, test, cell), own in rows.items():
            scores.setdefault((name, corpus), {})[cell] = mean_score(own, metric) | {"p": p_values.get((test, cell))}
        scores[name, ""] = {row["cell"]: row for row in results.means if row["set"] == name}
    header = ["test"] * (len(sets) > 1) + ["corpus"]
    lines = [[name] * (len(sets) > 1) + [corpus or MEAN] for name, corpus in scores]
    text_columns = range(len(header))
    for cell in cells:
        header += [results.system(cell), *["p" if len(cells) == 2 else f"p{cell}"] * bool(cell)]
        for line, by_cell in zip(lines, scores.values(), strict=True):
            line.append(with_interval(by_cell[cell], metric) if cell in by_cell else "")
            line += [p_value(by_cell.get(cell, {}).get("p"))] * bool(cell)
    trained = (
        "A model is trained for each corpus." if "suite" in results.config else "One model is trained on them all."
    )
    notes = [f"Each corpus counts the same in the mean. {trained}", seeds_note(results.rows)]
    if len(cells) > 1:
        folded = results.config["evaluation"]["folds"] and not results.of_parsers
        test = "a corrected resampled t-test, and for the mean " * bool(folded) + "a paired randomisation test"
        notes.append(f"p: against the first system, by {test} by document, Holm-corrected along each line.")
    title = f"Corpora by systems: {metric_name(metric)} on {' and '.join(sets)}"
    marked = len(lines) - 1 if len(sets) == 1 else None
    return Table(title, header, lines, text_columns, marked, " ".join(filter(None, notes)))
