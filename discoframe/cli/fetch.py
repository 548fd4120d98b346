from typing import Annotated

import typer

import discoframe as df
from discoframe.cli.arguments import Plugins
from discoframe.cli.console import note, working

Name = Annotated[
    str, typer.Argument(metavar="NAME", help="A resource, such as wordnet or stanza:language=de. `doctor` lists them.")
]


def fetch(name: Name, plugins: Plugins = None) -> None:
    """Download a corpus or a model, unless it is there already, and print where it is."""
    with working(plugins) as registry:
        resource = registry.build("resource", name)
        if terms := resource.api.terms:
            note(f"note: {terms}")
        note(f"Fetching {resource.name}...")
        location = df.fetch(resource, registry=registry)
    print(location)
