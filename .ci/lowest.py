"""Print pip constraints that hold each dependency of pyproject.toml, extras included, to its lower bound."""

import re
import sys
import tomllib
from itertools import chain
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]
for requirement in chain(project["dependencies"], *project["optional-dependencies"].values()):
    if not (bound := re.match(r"([\w.-]+)[^;]*?[>=~]=\s*([\w.]+)[^;]*(;.*)?", requirement)):
        sys.exit(f'pyproject.toml: "{requirement}" has no lower bound. Give it one with >=.')
    print(f"{bound[1]}=={bound[2]}{bound[3] or ''}")
