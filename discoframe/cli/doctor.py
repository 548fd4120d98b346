import discoframe as df
from discoframe.cli.arguments import Plugins
from discoframe.cli.console import console


def doctor(plugins: Plugins = None) -> None:
    """Say what is missing or broken, and the command that mends it. Nothing is downloaded."""
    from discoframe.report.table import Table

    rows = [[each.kind, each.name, each.state, each.detail] for each in df.doctor(registry=df.Registry(plugins or ()))]
    note = "Only the components that use a missing resource need it."
    Table("This installation", ["kind", "name", "state", "place or remedy"], rows, range(4), note=note).print(console())
