from typing import Annotated

import typer

import discoframe as df
from discoframe.cli.arguments import Plugins
from discoframe.cli.console import console

app = typer.Typer(help="See what is installed.", no_args_is_help=True, rich_markup_mode=None)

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
