from pathlib import Path
from typing import Annotated

import typer

import discoframe as df
from discoframe.cli.arguments import Annotators, Plugins
from discoframe.cli.console import console, note

app = typer.Typer(help="See what is installed; start and check a plugin.", no_args_is_help=True, rich_markup_mode=None)

Name = Annotated[str, typer.Argument(metavar="NAME", help="A component's name.")]


@app.command("list")
def list_plugins(plugins: Plugins = None) -> None:
    """List every component, and say what is wrong with any broken plugin."""
    from discoframe.report.catalogue import listing

    for table in listing(df.Registry(plugins or ())):
        table.print(console())


@app.command()
def show(name: Name, plugins: Plugins = None) -> None:
    """Show a component's options."""
    from discoframe.report.catalogue import details

    registry = df.Registry(plugins or ())
    for entry in registry.named(name):
        details(registry, entry).print(console())


@app.command()
def new(
    name: Name,
    kind: Annotated[
        str, typer.Option("--kind", metavar="KIND", help="Such as filter, encoder, classifier, reader or miner.")
    ] = "filter",
) -> None:
    """Start an installable project in ./NAME, with a working component called NAME and its tests."""
    from discoframe.plugin.scaffold import new_project

    folder = new_project(name, kind, df.Registry())
    note(f"Wrote {folder}. Next:\n  pip install ./{folder}\n  discoframe plugins check {name}")


@app.command()
def check(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A component's name, with any options.")],
    kind: Annotated[str | None, typer.Option("--kind", metavar="KIND", help="Check only this kind.")] = None,
    samples: Annotated[
        list[Path] | None, typer.Option("--sample", metavar="FILE", help="A file for a reader to read.")
    ] = None,
    annotators: Annotators = None,
    plugins: Plugins = None,
) -> None:
    """Run the behavioural checks on a component. Exits with 1 if any fails."""
    from discoframe import testing
    from discoframe.report.table import Table

    registry = df.Registry(plugins or ())
    reports = testing.check(name, kind=kind, samples=samples or (), annotators=annotators or (), registry=registry)
    for report in reports:
        rows = [[outcome.check, outcome.state, outcome.detail] for outcome in report.outcomes]
        title = f"{report.kind.replace('_', ' ')} {report.name}"
        Table(title, ["check", "outcome", "why"], rows, range(3), note=report.summary).print(console())
    if any(report.failures for report in reports):
        raise typer.Exit(1)
