"""Scores and results as tables."""

from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any

from discoframe.evaluation.sparseness import Sparseness
from discoframe.experiment.comparison import MEAN
from discoframe.experiment.results import Results
from discoframe.experiment.sweep import is_seed, show
from discoframe.report.table import Table

INTERVALS = "In brackets, 95% intervals from resampling documents."


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def with_interval(row: Mapping[str, Any], name: str) -> str:
    interval = row[f"{name}_interval"]
    return percent(row[name]) + (f" ({percent(interval[0])}–{percent(interval[1])})" if interval else "")


def p_value(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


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
        figures = [with_interval(row, "accuracy"), percent(row["majority"]), with_interval(row, "macro_f1")]
        lines.append([*(row[key] for key in keys), f"{row['pairs']:,}", *figures, f"{row['kappa']:.3f}"])
        own = [other for other in rows if other.get("test") == row.get("test")]
        if len(own) > 1 and row is own[-1]:
            means = [percent(mean(other[name] for other in own)) for name in ("accuracy", "majority", "macro_f1")]
            lines.append([row["test"], MEAN, "", *means, ""])
    header = [*keys, "pairs", "accuracy", "majority", "macro-F1", "kappa"]
    return Table(title, header, lines, range(len(keys)), note=INTERVALS)


def parser_tables(scores: Mapping[str, Any], title: str = "") -> list[Table]:
    """A parser's scores by label, and then by measure."""
    note = f"A relation is right with the gold class and connective, and both spans at a word F1 of 0.7. {INTERVALS}"
    return [
        _measure_table(f"By class{title}", ["class"], [([name], own) for name, own in scores["per_label"].items()], ""),
        _measure_table(
            f"Scores{title}", ["measure"], [([name], own) for name, own in scores["measures"].items()], note
        ),
    ]


def _measure_table(
    title: str, keys: list[str], rows: Sequence[tuple[list[str], Mapping[str, Any]]], note: str
) -> Table:
    lines = [
        [
            *names,
            f"{m['gold']:,}",
            f"{m['found']:,}",
            percent(m["precision"]),
            percent(m["recall"]),
            with_interval(m, "f1"),
        ]
        for names, m in rows
    ]
    return Table(title, [*keys, "gold", "found", "precision", "recall", "F1"], lines, range(len(keys)), note=note)


def detail_tables(results: Results, row: Mapping[str, Any], title: str = "") -> list[Table]:
    return parser_tables(row, title) if results.of_parsers else [*score_tables(row, title), *subset_tables(row, title)]


def subset_tables(scores: Mapping[str, Any], title: str = "") -> list[Table]:
    """Accuracy by relation type and by cue, where there are several."""
    return [
        Table(
            f"By {name}{title}",
            [name, "pairs", "accuracy", "majority"],
            [
                [key, f"{own['pairs']:,}", with_interval(own, "accuracy"), percent(own["majority"])]
                for key, own in subsets.items()
            ],
        )
        for name in ("type", "cue")
        if len(subsets := scores[f"by_{name}"]) > 1
    ]


def cell_means(results: Results) -> dict[str, dict[int, float]]:
    """For dev and then each test set, each cell's mean over the tasks."""
    found: dict[str, dict[int, list[float]]] = {}
    for prefix, rows in (("dev: ", results.dev_rows), ("", results.rows)):
        for row in rows:
            found.setdefault(prefix + row["test"], {}).setdefault(row["cell"], []).append(row[metric_of(results)])
    return {name: {cell: mean(values) for cell, values in cells.items()} for name, cells in found.items()}


def sweep_table(results: Results) -> Table:
    """A line for each cell, with its mean score on each set and the p-value of its difference from the first cell."""
    means, evaluation = cell_means(results), results.config["evaluation"]
    ordered = sorted(results.comparisons, key=lambda each: each["task"] == MEAN)
    p_values = {(each["test"], each["cell"]): each["p"] for each in ordered}
    header = ["cell", *short_keys(list(results.sweep))]
    lines = [[str(cell["cell"]), *map(show, cell["settings"].values())] for cell in results.cells]
    for name, scores in means.items():
        compared = any(test == name for test, _ in p_values)
        header += [name, "p"] if compared else [name]
        for cell, line in enumerate(lines):
            line.append(percent(scores[cell]) if cell in scores else "")
            line += [p_value(p_values.get((name, cell)))] * compared
    basis = "on dev" if results.dev_rows else "by cross-validation, so its own score is a little optimistic"
    test = (
        "corrected resampled t-test"
        if evaluation["folds"] and not results.of_parsers
        else "paired randomisation test by document"
    )
    tuned = any(len(values) > 1 and not is_seed(key) for key, values in results.sweep.items())
    note = f"Cell {results.chosen} was chosen {basis}." if tuned else "The cells differ only in their seeds."
    note += f" p: against cell 0, by a {test}, Holm-corrected." * bool(p_values)
    title = f"Sweep: mean {metric_name(metric_of(results))}"
    return Table(title, header, lines, range(1, len(results.sweep) + 1), results.chosen, note)


def chosen_rows(results: Results) -> list[dict[str, Any]]:
    return [row for row in results.rows if row["cell"] == results.chosen]


def chosen_table(results: Results) -> Table:
    rows, title = chosen_rows(results), f"Results of cell {results.chosen}" if len(results.cells) > 1 else "Results"
    if results.of_parsers:
        return _measure_table(title, ["test", "task"], [([row["test"], row["task"]], row) for row in rows], INTERVALS)
    return summary_table(rows, title)


def all_rows_table(results: Results) -> Table:
    """Every row, one figure to a column, for spreadsheets."""
    unit, metrics, others = "pairs", ["accuracy", "macro_f1"], ["majority"]
    if results.of_parsers:
        unit, metrics, others = "documents", ["f1"], ["precision", "recall"]

    def line(row: Mapping[str, Any]) -> list[str]:
        shares = [value for name in metrics for value in (row[name], *(row[f"{name}_interval"] or (None, None)))]
        return [
            *(str(row["cell"]), *map(show, row["settings"].values())),
            *(str(row[key]) for key in ("test", "task", "trained_on", unit)),
            *("" if value is None else f"{100 * value:.2f}" for value in (*shares, *map(row.get, others))),
            "" if row["p"] is None else f"{row['p']:.4f}",
        ]

    figures = [f"{metric_name(name)}{end}" for name in metrics for end in ("", " low", " high")]
    header = ["cell", *results.sweep, "test", "task", f"training {unit}", f"test {unit}", *figures, *others, "p"]
    return Table("All results", header, list(map(line, results.rows)), range(1, len(results.sweep) + 3), note=INTERVALS)


def curve_table(results: Results) -> Table:
    metric = metric_of(results)
    lines = [
        [row["test"], row["task"], f"{row['fraction']:g}", f"{row['trained_on']:,}", with_interval(row, metric)]
        for row in sorted(results.learning_curve, key=lambda row: (row["test"], row["task"]))
    ]
    return Table("Learning curve", ["test", "task", "share", "training pairs", metric_name(metric)], lines, (0, 1))


def audit_table(results: Results) -> Table:
    lines = [[each["check"], each["data"], each["detail"], "look into it" * each["suspect"]] for each in results.audit]
    shape = any(each["suspect"] and each["check"] == "shape alone" for each in results.audit)
    note = "Shape can help only a model that sees it: an encoder that folds case hides the capitals." * shape
    return Table("Leak audit", ["check", "data", "finding", ""], lines, range(4), note=note)


def metric_of(results: Results) -> str:
    return str(results.config["evaluation"]["metric"])


def metric_name(metric: str) -> str:
    return metric.replace("macro_", "macro-").replace("f1", "F1")


def majority(row: Mapping[str, Any], metric: str) -> float:
    """The majority baseline's score by this metric."""
    return float(row["majority" if metric == "accuracy" else "majority_macro_f1"])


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
