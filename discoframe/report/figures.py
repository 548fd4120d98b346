"""Plots of a run, as SVG."""

from io import StringIO
from statistics import mean
from textwrap import fill
from typing import Any

from discoframe.experiment.results import Results, Row
from discoframe.report.sweeps import sweep_columns
from discoframe.report.tables import majority, metric_name, metric_of

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARKERS = "osD^vP"
_MOST_CELLS = 60
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "discoframe",
    "text.parse_math": False,
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#888",
    "axes.axisbelow": True,
    "grid.color": "#888",
    "grid.alpha": 0.25,
    "savefig.transparent": True,
    "legend.frameon": False,
}


def draw_figures(results: Results) -> dict[str, str]:
    """The SVG of each plot that the run has figures for, by file name."""
    if len(results.cells) == 1 and not results.learning_curve:
        return {}
    from matplotlib import rc_context

    with rc_context(_STYLE):
        figures = {"sweep.svg": _sweep(results)} if len(results.cells) > 1 else {}
        for number, test in enumerate(dict.fromkeys(row["test"] for row in results.learning_curve), 1):
            figures[f"learning-curve-{number}.svg"] = _curve(results, test)
        return figures


def _sweep(results: Results) -> str:
    metric, columns = metric_of(results), sweep_columns(results)
    deciding = {cell: columns[0].score(cell, metric)[metric] for cell in columns[0].rows}
    cells = sorted(sorted(deciding, key=deciding.__getitem__, reverse=True)[:_MOST_CELLS])
    names = [fill(results.system(cell), 36) for cell in cells]
    lines = max(name.count("\n") + 1 for name in names)
    figure, axes = _figure(1.1 + len(cells) * (0.08 + max(0.15 * lines, 0.09 * len(columns))))
    for i, column in enumerate(columns):
        shift, look = 0.7 * ((i + 0.5) / len(columns) - 0.5), _look(i)
        places = [place + shift for place, cell in enumerate(cells) if cell in column.rows]
        rows = [column.rows[cell] for cell in cells if cell in column.rows]
        scores = [100 * column.score(cell, metric)[metric] for cell in cells if cell in column.rows]
        lows, highs = ([mean(_bounds(row, metric)[end] for row in own) for own in rows] for end in (0, 1))
        axes.hlines(places, lows, highs, color=look["color"], linewidth=1)
        hollow = {"markerfacecolor": "none"} if column.tuning else {}
        axes.plot(scores, places, linestyle="", label=f" {column.heading}", **look, **hollow)
    if results.is_choice and results.chosen in cells:
        place = cells.index(results.chosen)
        axes.axhspan(place - 0.5, place + 0.5, color="#e6b400", alpha=0.2, linewidth=0, zorder=0)
    axes.set_yticks(range(len(cells)), names)
    means = any(len(own) > 1 for column in columns for own in column.rows.values())
    meaning = "means of scores and of 95% intervals" if means else "with 95% intervals"
    axes.set(ylim=(len(cells) - 0.5, -0.5), xlabel=f"{metric_name(metric)}, %\n{meaning}")
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", visible=False)
    return _svg(figure)


def _bounds(row: Row, metric: str) -> list[float]:
    return [100 * bound for bound in row[f"{metric}_interval"] or [row[metric]] * 2]


def _curve(results: Results, test: str) -> str:
    from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

    metric, rows = metric_of(results), [row for row in results.learning_curve if row["test"] == test]
    figure, axes = _figure(3.1)
    for i, task in enumerate(dict.fromkeys(row["task"] for row in rows)):
        own = [row for row in rows if row["task"] == task]
        sizes = [row["trained_on"] for row in own]
        bounds = [_bounds(row, metric) for row in own]
        axes.plot(sizes, [100 * row[metric] for row in own], label=f" {task}", **_look(i))
        axes.fill_between(sizes, *zip(*bounds, strict=True), color=_look(i)["color"], alpha=0.12, linewidth=0)
    axes.axhline(100 * majority(rows[0], metric), color="#777", linestyle="--", linewidth=1, label=" majority")
    axes.set(xscale="log", xlabel="training pairs", ylabel=f"{metric_name(metric)}, %")
    axes.set_title(f"Tested on {test}", loc="left", fontsize=10)
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.xaxis.set_minor_formatter(NullFormatter())
    return _svg(figure)


def _look(i: int) -> dict[str, Any]:
    return {"color": _COLOURS[i % len(_COLOURS)], "marker": _MARKERS[i % len(_MARKERS)], "markersize": 4.5}


def _figure(height: float) -> tuple[Any, Any]:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(5.4, height), layout="constrained")
    axes = figure.subplots()
    axes.grid()
    return figure, axes


def _svg(figure: Any) -> str:
    figure.legend(loc="outside lower center", ncols=3, handletextpad=0.2)
    output = StringIO()
    figure.savefig(output, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
    return output.getvalue()
