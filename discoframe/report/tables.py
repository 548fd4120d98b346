"""Scores and results as tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from statistics import mean
from typing import Any

from discoframe.data.labels import NO_ANSWER
from discoframe.evaluation.sparseness import Sparseness
from discoframe.experiment.comparison import MEAN
from discoframe.experiment.results import Results
from discoframe.experiment.sweep import show
from discoframe.report.cells import count, percent, with_interval
from discoframe.report.table import Table

INTERVALS = "In brackets, 95% intervals from resampling documents."
_MOST_IN_MATRIX, _MOST_CONFUSIONS = 60, 30


def score_tables(scores: Mapping[str, Any], title: str = "") -> list[Table]:
    """Per-label scores, and the confusion matrix with as many columns as a terminal has room for."""
    return [label_table(scores, title), confusion_table(scores, title, numbered=len(scores["per_label"]) > 6)]


def label_table(scores: Mapping[str, Any], title: str = "") -> Table:
    header = ["label", "precision", "recall", "F1", "pairs"]
    lines = [
        [label, percent(own["precision"]), percent(own["recall"]), percent(own["f1"]), count(own["support"])]
        for label, own in scores["per_label"].items()
    ]
    if not any(single := [own["support"] == 1 for own in scores["per_label"].values()]):
        return Table(f"By label{title}", header, lines)
    lines = [[*line, "one example" * flagged] for line, flagged in zip(lines, single, strict=True)]
    note = "The scores of a label with one example say little, and weigh as much in macro-F1 as any other's."
    return Table(f"By label{title}", [*header, "caution"], lines, (0, 5), note=note)


def confusions(scores: Mapping[str, Any]) -> dict[tuple[str, str], int]:
    """How often each gold label got each answer, where it ever did."""
    return {(gold, answer): n for gold, row in scores["confusion"].items() for answer, n in row.items() if n}


def fits_matrix(scores: Mapping[str, Any]) -> bool:
    return len(scores["per_label"]) <= _MOST_IN_MATRIX


def confusion_table(scores: Mapping[str, Any], title: str = "", *, numbered: bool = False) -> Table:
    """The matrix or, where nobody could read one so large, its commonest errors."""
    if not fits_matrix(scores):
        errors = Counter({cell: n for cell, n in confusions(scores).items() if cell[0] != cell[1]})
        rows = [[*cell, count(n)] for cell, n in errors.most_common(_MOST_CONFUSIONS)]
        note = f"There are too many labels for a matrix. These are {len(rows)} of {len(errors):,} kinds of error."
        return Table(f"Commonest confusions{title}", ["gold", "predicted", "count"], rows, (0, 1), note=note)
    labels = list(scores["per_label"])
    unanswered = [NO_ANSWER] * (NO_ANSWER in scores["confusion"])
    lines = [
        [
            f"{i} {gold}" if numbered else gold,
            *(count(scores["confusion"][gold][predicted]) for predicted in labels + unanswered),
        ]
        for i, gold in enumerate(labels, 1)
    ]
    columns = [str(i) for i in range(1, len(labels) + 1)] if numbered else labels
    return Table(f"Confusion{title}", ["gold \\ predicted", *columns, *unanswered], lines)


def summary_table(rows: Sequence[Mapping[str, Any]], title: str) -> Table:
    """A line for each row of scores, under whichever of a test set, a task and a system the rows name."""
    keys = [key for key in ("test", "task", "system") if key in rows[0]]
    lines = []
    for row in rows:
        figures = [with_interval(row, "accuracy"), percent(row["majority"]), with_interval(row, "macro_f1")]
        lines.append([*(row[key] for key in keys), count(row["pairs"]), *figures, f"{row['kappa']:.3f}"])
        own = [other for other in rows if other.get("test") == row.get("test")]
        if len(own) > 1 and row is own[-1]:
            means = [percent(mean(other[name] for other in own)) for name in ("accuracy", "majority", "macro_f1")]
            lines.append([*(MEAN if key == "task" else row[key] for key in keys), "", *means, ""])
    header = [*keys, "pairs", "accuracy", "majority", "macro-F1", "kappa"]
    return Table(title, header, lines, range(len(keys)), note=score_note(rows))


def parser_tables(scores: Mapping[str, Any], title: str = "") -> list[Table]:
    """A parser's scores by label, and then by measure."""
    classes, measures = ([([name], own) for name, own in scores[key].items()] for key in ("per_label", "measures"))
    note = "A relation is right with the gold class and connective, and both spans at a word F1 of 0.7. " * bool(
        classes
    )
    by_class = [_measure_table(f"By class{title}", ["class"], classes, "")] if classes else []
    return [*by_class, _measure_table(f"Scores{title}", ["measure"], measures, note + INTERVALS)]


def evaluation_tables(scores: Mapping[str, Any], system: str) -> list[Table]:
    """What `evaluate` shows. The last has the main scores: those of each file that was named, and of them all."""
    files: dict[str, Any] = {**scores["by_file"], "all together": scores} if "by_file" in scores else {}
    if "measures" in scores:
        *details, main = parser_tables(scores)
        keys = [*["test"] * bool(files), "system", "measure"]
        rows = [
            ([*[name] * bool(files), system, measure], own)
            for name, each in (files or {"": scores}).items()
            for measure, own in each["measures"].items()
        ]
        return [*details, _measure_table("Scores", keys, rows, main.note)]
    named = [{**own, "test": name, "system": system} for name, own in files.items()]
    return [
        *score_tables(scores),
        *subset_tables(scores),
        summary_table(named or [{**scores, "system": system}], "Scores"),
    ]


def _measure_table(
    title: str, keys: list[str], rows: Sequence[tuple[list[str], Mapping[str, Any]]], note: str
) -> Table:
    lines = [
        [
            *names,
            count(m["gold"]),
            count(m["found"]),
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
    """Accuracy by relation type and by cue, where there are several, and by the columns that were asked for."""
    usual = {name: scores[f"by_{name}"] for name in ("type", "cue") if len(scores[f"by_{name}"]) > 1}
    tables = []
    for name, subsets in (usual | scores["by_column"]).items():
        lines = [
            [key, count(own["pairs"]), with_interval(own, "accuracy"), percent(own["majority"])]
            for key, own in subsets.items()
        ]
        rest = scores["pairs"] - sum(own["pairs"] for own in subsets.values())
        note = f"{rest:,} pairs with rarer values are not shown." if rest and name in scores["by_column"] else ""
        heading = f"Accuracy by {name}" if name == "label" else f"By {name}"
        tables.append(Table(heading + title, [name, "pairs", "accuracy", "majority"], lines, note=note))
    return tables


def breakdown_table(scores: Mapping[str, Any], system: str) -> Table:
    """The accuracy by each value of each column that was asked for, and on all the pairs."""
    rows = [(name, value, own) for name, subsets in scores["by_column"].items() for value, own in subsets.items()]
    lines = [
        [system, name, value, count(own["pairs"]), with_interval(own, "accuracy"), percent(own["majority"])]
        for name, value, own in [*rows, ("", "all together", scores)]
    ]
    return Table(
        "Accuracy by column",
        ["system", "column", "value", "pairs", "accuracy", "majority"],
        lines,
        range(3),
        note=INTERVALS,
    )


def seeds_note(rows: Sequence[Mapping[str, Any]]) -> str:
    seeds = sorted({len(row["seeds"]) for row in rows if "seeds" in row})
    return f"Mean ± standard deviation over {' or '.join(map(str, seeds))} seeds." * bool(seeds)


def score_note(rows: Sequence[Mapping[str, Any]]) -> str:
    return f"{seeds_note(rows)} {INTERVALS}".strip()


def chosen_rows(results: Results) -> list[dict[str, Any]]:
    return [row for row in results.rows if row["cell"] == results.chosen]


def chosen_table(results: Results) -> Table:
    rows = [row | {"system": results.system(results.chosen)} for row in chosen_rows(results)]
    if results.of_parsers:
        keys = ["test", "task", "system"]
        return _measure_table("Results", keys, [([row[key] for key in keys], row) for row in rows], score_note(rows))
    return summary_table(rows, "Results")


def all_rows_table(results: Results) -> Table:
    """Every row, one figure to a column, for spreadsheets."""
    unit, metrics, others = "pairs", ["accuracy", "macro_f1"], ["majority"]
    if results.of_parsers:
        unit, metrics, others = "documents", ["f1"], ["precision", "recall"]

    if any("seeds" in row for row in results.rows):
        others += [f"{name}_sd" for name in metrics]

    def line(row: Mapping[str, Any]) -> list[str]:
        shares = [value for name in metrics for value in (row[name], *(row[f"{name}_interval"] or (None, None)))]
        return [
            *(str(row["cell"]), *map(show, row["settings"].values())),
            *(str(row[key]) for key in ("test", "task", "trained_on", unit)),
            *("" if value is None else f"{100 * value:.2f}" for value in (*shares, *map(row.get, others))),
            "" if row["p"] is None else f"{row['p']:.4f}",
        ]

    figures = [f"{metric_name(name)}{end}" for name in metrics for end in ("", " low", " high")]
    header = [
        "cell",
        *results.sweep,
        "test",
        "task",
        f"training {unit}",
        f"test {unit}",
        *figures,
        *map(metric_name, others),
        "p",
    ]
    lines = [[*line(row), results.system(row["cell"])] for row in results.rows]
    return Table("All results", [*header, "system"], lines, [*range(1, len(results.sweep) + 3), len(header)])


def curve_table(results: Results) -> Table:
    metric = metric_of(results)
    lines = [
        [row["test"], row["task"], f"{row['fraction']:g}", count(row["trained_on"]), with_interval(row, metric)]
        for row in sorted(results.learning_curve, key=lambda row: (row["test"], row["task"]))
    ]
    return Table("Learning curve", ["test", "task", "share", "training pairs", metric_name(metric)], lines, (0, 1))


def feature_table(results: Results) -> Table:
    lines = [
        [label, each["words"], each["encoder"], f"{each['weight']:.2f}"]
        for label, own in results.features.items()
        for each in own
    ]
    return Table("Most telling features", ["label", "feature", "encoder", "weight"], lines, range(3))


def audit_table(checks: Sequence[Mapping[str, Any]]) -> Table:
    lines = [[each["check"], each["data"], each["detail"], "look into it" * each["suspect"]] for each in checks]
    shape = any(each["suspect"] and each["check"] == "shape alone" for each in checks)
    note = "Shape can help only a model that sees it: an encoder that folds case hides the capitals." * shape
    return Table("Leak audit", ["check", "data", "finding", ""], lines, range(4), note=note)


def metric_of(results: Results) -> str:
    return str(results.config["evaluation"]["metric"])


def metric_name(metric: str) -> str:
    return metric.replace("macro_", "macro-").replace("f1", "F1").replace("_sd", " SD")


def majority(row: Mapping[str, Any], metric: str) -> float:
    """The majority baseline's score by this metric."""
    return float(row["majority" if metric == "accuracy" else "majority_macro_f1"])


def sparseness_table(counts: Mapping[str, Sparseness]) -> Table:
    rows = [
        [
            name,
            count(own.types),
            count(own.tokens),
            f"{own.type_token_ratio:.2%}",
            count(own.hapaxes),
            f"{own.hapax_token_ratio:.2%}",
        ]
        for name, own in counts.items()
    ]
    return Table("Sparseness", ["encoder", "types", "tokens", "types/tokens", "hapaxes", "hapaxes/tokens"], rows)
