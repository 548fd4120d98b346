"""`report.html`: one file that works offline."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from discoframe.experiment.results import Results
from discoframe.report.table import funnel_table
from discoframe.report.tables import chosen_table, score_tables, sweep_table


def render(results: Results) -> str:
    tables = [chosen_table(results), *([sweep_table(results)] if len(results.cells) > 1 else [])]
    for row in results.rows:
        if row["cell"] == results.chosen:
            tables += score_tables(row, f": {row['test']}, {row['task']}")
    environment = Environment(loader=PackageLoader("discoframe.report"), autoescape=True, undefined=StrictUndefined)
    return environment.get_template("report.html").render(
        name=results.name, tables=[*tables, funnel_table(results.funnel)]
    )
