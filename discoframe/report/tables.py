"""Scores and results as tables."""

from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any

from discoframe.evaluation.sparseness import Sparseness
from discoframe.experiment.results import Results
from discoframe.experiment.sweep import show
from discoframe.report.table import Table


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def score_tables(scores: Mapping[str, Any], title: str = "") -> list[Table]:
    """Per-label scores and the confusion matrix."""
    labels = list(scores["per_label"])
    per_label = [
        [label, percent(own["precision"]), percent(own["recall"]), percent(own["f1"]), f"{own['support']:,}"]
        for label, own in scores["per_label"].items()
    ]
    wide = len(labels) > 6
    confusion = [
        [f"{i} {gold}" if wide else gold, *(f"{scores['confusion'][gold][predicted]:,}" for predicted in labels)]
        for i, gold in enumerate(labels, 1)
    ]
    columns = [str(i) for i in range(1, len(labels) + 1)] if wide else labels
    return [
        Table(f"By label{title}", ["label", "precision", "recall", "F1", "pairs"], per_label),
        Table(f"Confusion{title}", ["gold \\ predicted", *columns], confusion),
    ]


def summary_table(rows: Sequence[Mapping[str, Any]], title: str) -> Table:
    """A line for each row of results. Those of `evaluate` have no test set or task."""
    keys = [key for key in ("test", "task") if key in rows[0]]
    lines = []
    for row in rows:
        figures = [percent(row[name]) for name in ("accuracy", "macro_f1", "majority")]
        lines.append([*(row[key] for key in keys), f"{row['pairs']:,}", *figures, f"{row['kappa']:.3f}"])
        own = [other for other in rows if other.get("test") == row.get("test")]
        if len(own) > 1 and row is own[-1]:
            means = [percent(mean(other[name] for other in own)) for name in ("accuracy", "macro_f1", "majority")]
            lines.append([row["test"], "mean", "", *means, ""])
    header = [*keys, "pairs", "accuracy", "macro-F1", "majority", "kappa"]
    return Table(title, header, lines, range(len(keys)))


def sweep_table(results: Results) -> Table:
    """A line for each cell, with its mean over the tasks on dev and on each test set."""
    metric = results.config["evaluation"]["metric"]
    columns = [
        (f"dev: {name}", results.dev_rows, name) for name in dict.fromkeys(row["test"] for row in results.dev_rows)
    ]
    columns += [(name, results.rows, name) for name in dict.fromkeys(row["test"] for row in results.rows)]
    lines = []
    for cell in results.cells:
        scores = [
            [row[metric] for row in rows if (row["cell"], row["test"]) == (cell["cell"], name)]
            for _, rows, name in columns
        ]
        figures = [percent(mean(values)) if values else "" for values in scores]
        lines.append([str(cell["cell"]), *map(show, cell["settings"].values()), *figures])
    keys = short_keys(list(results.sweep))
    basis = "on dev" if results.dev_rows else "by cross-validation, so its own score is a little optimistic"
    return Table(
        f"Sweep: mean {metric.replace('macro_f1', 'macro-F1')}",
        ["cell", *keys, *(title for title, _, _ in columns)],
        lines,
        range(1, len(keys) + 1),
        results.chosen,
        f"Cell {results.chosen} was chosen {basis}.",
    )


def chosen_table(results: Results) -> Table:
    rows = [row for row in results.rows if row["cell"] == results.chosen]
    return summary_table(rows, f"Results of cell {results.chosen}" if len(results.cells) > 1 else "Results")


def short_keys(keys: Sequence[str]) -> list[str]:
    """The last part of each dotted key, or all of it where two would be alike."""
    last = [key.rpartition(".")[2] for key in keys]
    return [short if last.count(short) == 1 else key for key, short in zip(keys, last, strict=True)]


def sparseness_table(counts: Mapping[str, Sparseness]) -> Table:
    rows = [
        [
            name,
            f"{own.types:,}",
            f"{own.tokens:,}",
            f"{own.type_token_ratio:.2%}",
            f"{own.hapaxes:,}",
            f"{own.hapax_token_ratio:.2%}",
        ]
        for name, own in counts.items()
    ]
    return Table("Sparseness", ["encoder", "types", "tokens", "types/tokens", "hapaxes", "hapaxes/tokens"], rows)
