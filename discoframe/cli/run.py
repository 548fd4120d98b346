from pathlib import Path
from typing import Annotated

import typer

from discoframe.cli.arguments import Executor, NoCache, Setup
from discoframe.cli.console import console, note, working
from discoframe.errors import DiscoFrameError


def run(
    *,
    experiment: Annotated[str, typer.Argument(metavar="EXPERIMENT.toml", help='A config file, or "quickstart".')],
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="DIR", help="The output folder. By default, runs/NAME.")
    ] = None,
    assignments: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Set a dotted key of the config.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show the plan, the cells and what is missing.")] = False,
    executor: Executor = None,
    no_cache: NoCache = False,
    setup: Setup,
) -> None:
    """Run an experiment: print its tables, and write its results, report, predictions and model."""
    from discoframe.experiment.planning import plan_experiment
    from discoframe.experiment.runner import run_plan
    from discoframe.plugin.options import parse_value
    from discoframe.report.folder import check_destination, default_folder, write_run
    from discoframe.report.terminal import print_plan, print_results

    annotators, jobs, plugins = setup
    options = {"annotators": annotators, "jobs": jobs, "executor": executor, "cache": False if no_cache else None}
    settings = {key: value for key, value in options.items() if value is not None}
    for assignment in assignments or ():
        key, equals, value = assignment.partition("=")
        if not equals:
            raise DiscoFrameError(f'--set takes KEY=VALUE, such as model.classifier.smoothing=0.5, not "{assignment}".')
        settings[key.strip()] = parse_value(value)
    with working(plugins) as registry:
        plan = plan_experiment(experiment, settings, registry, dry_run=dry_run)
        for remark in plan.notes:
            note(f"note: {remark}")
        if dry_run:
            print_plan(console(), plan)
            raise typer.Exit(2 if plan.missing else 0)
        folder = output or default_folder(plan.name)
        check_destination(plan, folder)
        results = run_plan(plan)
    write_run(results, folder)
    print_results(console(), results)
    note(f"Wrote {folder}. The report is {folder / 'report.html'}.")
