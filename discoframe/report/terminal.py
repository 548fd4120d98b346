"""Plans and results in the terminal."""

from rich.console import Console
from rich.text import Text

from discoframe.data.funnel import Stage
from discoframe.experiment.planning import Plan
from discoframe.experiment.results import Results
from discoframe.experiment.splitting import SPLIT_STAGES
from discoframe.experiment.sweep import show
from discoframe.experiment.systems import short_keys
from discoframe.report import tables
from discoframe.report.suites import suite_table
from discoframe.report.sweeps import sweep_table
from discoframe.report.table import Table, funnel_table
from discoframe.stages.layers import LayerPlan, providers


def print_results(console: Console, results: Results) -> None:
    """A suite's details would fill many screens, so only what was dropped or is suspect comes before its table."""
    funnel = [stage for stage in results.funnel if not results.means or _is_loss(stage)]
    audit = [check for check in results.audit if not results.means or check["suspect"]]
    shown = [*[funnel_table(funnel)] * bool(funnel), *[tables.audit_table(audit)] * bool(audit)]
    for row in tables.chosen_rows(results) if not (results.config["evaluation"]["pairwise"] or results.means) else ():
        shown += tables.detail_tables(results, row, f": {row['test']}")
    shown += [tables.curve_table(results)] * bool(results.learning_curve)
    shown += [sweep_table(results)] if len(results.cells) > 1 else []
    for table in [*shown, suite_table(results) if results.means else tables.chosen_table(results)]:
        table.print(console)
    for note in results.notes:
        console.print(f"Note: {note}", markup=False, emoji=False, soft_wrap=True)
    console.print(f"Signature: {results.signature}", markup=False, emoji=False, soft_wrap=True)


def _is_loss(stage: Stage) -> bool:
    return bool(stage.dropped) and stage.name not in SPLIT_STAGES.values()


def print_plan(console: Console, plan: Plan) -> None:
    """The first cell's stages, the cells, and what is missing."""
    cell = plan.cells[0]
    evaluation, recipe = cell.config.evaluation, cell.model
    rows = []
    for name, data in cell.data.items():
        filters = [step.filter for step in data.filters]
        readers = dict.fromkeys(reader.name for _, reader in data.inputs.files)
        files = len(data.inputs.files)
        steps = [f"{files:,} file{'s' * (files != 1)}", *readers, *(each.name for each in (*data.miners, *filters))]
        rows.append([f"data.{name}", " → ".join(steps), _layers(cell.layer_plans(name))])
    rows.append(["model", " → ".join(each.name for each in recipe.components), _layers(recipe.plans)])
    how = (
        f"{evaluation.repeats} × {evaluation.folds} folds"
        if evaluation.folds
        else f"test on {', '.join(evaluation.test)}"
    )
    dev = f", tune on {' + '.join(evaluation.dev)}" if evaluation.dev else ""
    rows.append(["evaluation", f"train on {', '.join(evaluation.train)}{dev}, {how}", ""])
    if corpora := list(dict.fromkeys(each.corpus for each in plan.origins.values())):
        rows.append(
            ["suite", f"{'the same for each' if cell.corpus else 'one model for all'} of {', '.join(corpora)}", ""]
        )
    Table(f"Plan of {plan.name}", ["", "steps", "layers"], rows, range(3)).print(console)
    if plan.sweep:
        lines = [[str(each.number), *map(show, each.settings.values())] for each in plan.systems]
        header = ["cell", *short_keys(list(plan.sweep))]
        Table(f"{len(lines)} cells", header, lines, range(1, len(header))).print(console)
    console.print(Text("\n".join(f"Missing: {what}" for what in plan.missing) or "Nothing is missing."), soft_wrap=True)


def _layers(plans: list[LayerPlan]) -> str:
    return ", ".join(f"{layer} ({annotator.name})" for layer, annotator in providers(plans).items())
