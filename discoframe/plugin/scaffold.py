"""Starting a plugin project from the files in `templates/`."""

import re
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from discoframe.errors import DiscoFrameError
from discoframe.files.folders import OutputFolder
from discoframe.plugin.hooks import API_VERSION, FILE_KINDS, known_kind
from discoframe.plugin.registry import BUILT_IN, Registry

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*")


def new_project(name: str, kind: str, registry: Registry, parent: Path = Path()) -> Path:
    """Write the project `parent/name`, whose distribution is `discoframe-NAME`, and return its folder."""
    kind, folder = known_kind(kind), parent / name
    if not _NAME.fullmatch(name):
        raise DiscoFrameError(f'"{name}" cannot name a plugin. Start with a letter; use letters, digits and hyphens.')
    words = re.split("[-_]", re.sub("^discoframe[-_]", "", name.lower()))
    taken = any(entry.name == name and entry.provider == BUILT_IN for entry in registry.entries(kind))
    # The package of a plugin called "plugins" would be that of the built-ins.
    if taken or words == ["plugins"]:
        raise DiscoFrameError(f'DiscoFrame itself uses the name "{name}". Choose another.')
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise DiscoFrameError(f"{folder} exists, so it was left alone. Choose another name, or another folder.")
    package = "_".join(["discoframe", *words])
    stem = "".join(map(str.capitalize, re.split("[-_]", name)))
    values = {
        "api": API_VERSION,
        "name": name,
        "kind": kind,
        "noun": kind.replace("_", " "),
        "package": package,
        "distribution": package.replace("_", "-"),
        "cls": stem.removesuffix(kind.capitalize()) + kind.capitalize(),
        "module": f"{kind}.toml" if kind in FILE_KINDS else f"{kind}.py",
    }
    files = {
        "pyproject.toml": "pyproject.toml",
        "README.md": "README.md",
        f"src/{package}/__init__.py": "init.py",
        f"src/{package}/registry.toml": "registry.toml",
        f"src/{package}/{values['module']}": f"kinds/{values['module']}",
        f"tests/test_{kind}.py": "test.py",
    }
    templates = Environment(
        loader=FileSystemLoader(Path(__file__).with_name("templates")),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    with OutputFolder("empty", lambda _: ()).writing(folder) as draft:
        for path, template in files.items():
            (draft / path).parent.mkdir(parents=True, exist_ok=True)
            (draft / path).write_text(templates.get_template(f"{template}.jinja").render(values), "utf-8")
    return folder
