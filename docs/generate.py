"""Write the reference pages from the code that they describe. With --check, only say whether they are current."""

import inspect
import re
import sys
from pathlib import Path

import typer

import discoframe as df
from discoframe.cli.main import app
from discoframe.data.pair import PairFields
from discoframe.experiment import config, suite
from discoframe.plugin import hooks, kinds
from discoframe.plugin.options import describe_type, fields_of, types_of
from discoframe.report.catalogue import facts, option_table

NOTICE = "<!-- Written by docs/generate.py. Edit the source, and run `make docs`. -->\n"


def prose(text):
    """A docstring as Markdown, with angle brackets outside code kept as text."""
    return re.sub(r"(`[^`]*`)|<", lambda found: found[1] or "&lt;", inspect.cleandoc(text or ""))


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(prose(cell).replace("|", "\\|") for cell in line) + " |" for line in lines)


def options(cls, noun):
    rows = option_table(cls, "", noun).rows
    if not rows:
        return ""
    anything = describe_type(types_of(config.ModelTable)["classifier"])
    shown = []
    for name, takes, default, help in rows:
        untyped = "anything" if noun == "option" else "a table" if default == "{}" else "a name or a table"
        shown.append([f"`{name}`", untyped if takes == anything else takes, f"`{default}`", help])
    return table([noun.capitalize(), "Takes", "Default", "Meaning"], shown)


def components():
    registry = df.Registry(installed=False)
    yield "# Components"
    yield (
        "Every built-in, from `registry.toml`. `discoframe plugins list` adds your plugins, and "
        "`discoframe plugins show NAME` prints one entry. Select a component as `name:option=value,option=value`, "
        'or as `{ use = "name", option = value }`.'
    )
    for kind in hooks.KINDS:
        yield f"## {kind.replace('_', ' ').capitalize()}s"
        if kind in hooks.FILE_KINDS:
            yield table(["Name", "What it is"], [[f"`{e.name}`", e.summary] for e in registry.entries(kind)])
            continue
        for entry in registry.entries(kind):
            extra = [f"Needs the `{entry.spec.extra}` extra."] * bool(entry.spec.extra)
            yield f"### `{entry.name}`"
            yield prose(" ".join([entry.summary, *facts(entry), *extra]))
            yield prose(entry.load().__doc__)
            yield options(entry.load(), "option")


def configuration():
    yield "# Config reference"
    yield "Every key of an experiment's file. [The guide](../guides/experiments.md) shows them in use."
    tables = {"Top level": config.Experiment, "`[data.NAME]`": config.DataTable}
    tables |= {"`[model]`": config.ModelTable, "`[evaluation]`": config.EvaluationTable, "`[suite]`": suite.SuiteTable}
    for title, cls in tables.items():
        yield f"## {title}"
        yield options(cls, "key")


def commands():
    yield "# Commands"
    yield (
        "`C` is a component with any options, such as `boosting:rounds=300,ngram=3`; a list is written `[a,b]`. "
        "Records go to standard output as JSON Lines, and progress and the funnel to standard error. "
        "A mistake exits with 2 and one message; set `DISCOFRAME_TRACEBACK=1` to see where it was raised."
    )
    groups = [("", typer.main.get_command(app))]
    for prefix, group in groups:
        for name, command in group.commands.items():
            if hasattr(command, "commands"):
                groups.append((f"{name} ", command))
                continue
            arguments = [each for each in command.params if each.param_type_name == "argument"]
            yield f"## `{' '.join([prefix + name, *(each.metavar or each.name for each in arguments)])}`"
            yield prose(command.help)
            rows = [
                [f"`{each.metavar if each in arguments else usage(each)}`", each.help or ""] for each in command.params
            ]
            yield table(["", "Meaning"], rows) if rows else ""


def usage(option):
    return f"{', '.join(option.opts)} {option.metavar or ''}".strip()


def hook_reference():
    yield "# Hooks"
    yield (
        f"Plugin API version {df.API_VERSION}. Mark an implementation with `@discoframe.hookimpl`. "
        "The [plugin API](plugins.md) describes the components that they offer."
    )
    for name, hook in vars(hooks).items():
        if name.startswith("discoframe_"):
            parameters = inspect.signature(hook).parameters
            yield f"## `{name}({', '.join(parameters)})`"
            yield prose(hook.__doc__)
            for event in (each.annotation for each in parameters.values()):
                yield f"`event` is a `{event.__name__}`, with {', '.join(f'`{key}`' for key in fields_of(event))}."


def signature(name, function):
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    shown = str(inspect.Signature([each for each in parameters if each.name not in ("self", "cls")]))
    return name + re.sub(r"PosixPath\('.'\)|WindowsPath\('.'\)", "Path()", re.sub(r" at 0x\w+", "", shown))


def members(cls):
    """The fields of a class with the strings that document them, and then its properties and methods."""
    for base in cls.__bases__:
        if base in (kinds.BaseComponent, PairFields):
            yield from members(base)
    documented = dict(re.findall(r'^    (\w+): .*\n    """([\s\S]*?)"""', inspect.getsource(cls), re.MULTILINE))
    for name in inspect.get_annotations(cls):
        if not name.startswith("_"):
            yield name, documented.get(name, "")
    for name, member in vars(cls).items():
        member = getattr(member, "__func__", member)
        if not name.startswith("_") and isinstance(member, property | kinds.default):
            yield name, member.__doc__
        elif not name.startswith("_") and inspect.isfunction(member) and member.__module__ == cls.__module__:
            yield signature(name, member), member.__doc__


def api():
    yield "# API reference"
    yield "All that `import discoframe as df` exports. The package is typed, so your editor shows the types."
    exported = {name: getattr(df, name) for name in sorted(df.__all__)}
    functions = {name: each for name, each in exported.items() if inspect.isfunction(each)}
    classes = {
        n: each for n, each in exported.items() if inspect.isclass(each) and each.__module__.startswith("discoframe")
    }
    yield "## Functions"
    for name, function in functions.items():
        yield f"### `{name}`"
        yield f"`{signature(name, function)}`"
        yield prose(function.__doc__)
    yield "## Classes"
    for name, cls in classes.items():
        yield f"### `{name}`"
        yield "" if (cls.__doc__ or "").startswith(f"{name}(") else prose(cls.__doc__)
        shown = [(member, doc) for member, doc in members(cls) if not (doc or "").startswith("Internal:")]
        yield "\n".join(f"- `{member}`{': ' * bool(doc)}{' '.join(prose(doc).split())}" for member, doc in shown)
    yield "## Other names"
    yield ", ".join(f"`{name}`" for name in exported if name not in functions | classes) + "."


PAGES = {"components": components, "config": configuration, "commands": commands, "hooks": hook_reference, "api": api}

if __name__ == "__main__":
    for name, write in PAGES.items():
        path = Path(__file__).parent / "reference" / f"{name}.md"
        text = NOTICE + "\n\n".join(filter(None, write())) + "\n"
        if "--check" not in sys.argv:
            path.write_text(text, "utf-8")
        elif path.read_text("utf-8") != text:
            sys.exit(f"{path} is out of date. Run: make docs")
