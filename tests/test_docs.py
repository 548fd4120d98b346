import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from markdown.extensions.toc import slugify

from discoframe.experiment.planning import plan_experiment

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
CONFIGS = [path for path in sorted(ROOT.glob("examples/**/*.toml")) if "[data." in path.read_text("utf-8")]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "python") and p.parent.name != "tutorials"], ids=lambda page: page.name
)
def test_a_pages_python_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for block in blocks(page, "python"):
        exec(compile(block, page.name, "exec"), names)


def test_toml_examples_are_valid_and_the_first_experiment_plans():
    tables = {page: [tomllib.loads(block) for block in blocks(page, "toml")] for page in PAGES}
    assert len(plan_experiment(tables[ROOT / "docs/guides/experiments.md"][0], dry_run=True).cells) == 3


def test_the_example_pattern_file_mines(cli, write):
    write("own.toml", blocks(ROOT / "docs/guides/patterns.md", "toml")[0])
    write("text.txt", "If it snows, then we stay. We left because it froze.")
    records = cli("mine", "text.txt", "--miner", "cues:patterns=own.toml").records
    assert [record["label"] for record in records] == ["condition", "reason"]


@pytest.mark.parametrize(
    "path", [p for p in CONFIGS if not (p.parent / "pyproject.toml").exists()], ids=lambda p: p.name
)
def test_each_example_experiment_finds_its_components_and_files(path, data):
    missing = plan_experiment(path, dry_run=True).missing
    assert [what for what in missing if "discoframe fetch" not in what and "pip install" not in what] == []


def test_the_reference_pages_are_current():
    ran = subprocess.run([sys.executable, ROOT / "docs/generate.py", "--check"], capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr


@pytest.mark.parametrize("name", ["README.md", "training/README.md", "examples/discoframe-first-last/README.md"])
def test_a_readme_links_to_files_and_headings_that_exist(name):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", (ROOT / name).read_text("utf-8")):
        path = (ROOT / name).parent / target
        assert path.is_file()
        if anchor:
            headings = re.findall("^#+ (.*)", path.read_text("utf-8"), re.MULTILINE)
            assert anchor in [slugify(heading, "-") for heading in headings]
