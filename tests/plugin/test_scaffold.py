import subprocess
import sys
import tomllib

import pytest

import discoframe as df
from discoframe.plugin.hooks import KINDS
from discoframe.plugin.scaffold import new_project


def test_a_new_project_installs_passes_its_checks_and_trains_by_name(cli, pairs, tmp_path, monkeypatch):
    assert cli("plugins", "new", "clipped", "--kind", "encoder").code == 0
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-build-isolation"]
    subprocess.run([*pip, "--target", "site", "./clipped"], check=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    checked = cli("plugins", "check", "clipped")
    assert (checked.code, "another hash seed   passed" in checked.out) == (0, True), checked.out
    assert cli("train", pairs, "--encoder", "clipped:letters=4", "-o", "model").code == 0
    assert [row["predicted"] for row in cli("predict", "model", pairs).records[:2]] == ["cause", "contrast"]


def test_the_project_of_every_kind_passes_its_own_tests_and_the_linter(tmp_path):
    folders = [new_project(f"my-{kind}", kind, df.Registry(), tmp_path) for kind in KINDS]
    sources = " ".join(f"{folder.name}/src" for folder in folders)
    (tmp_path / "pytest.ini").write_text(f"[pytest]\npythonpath = {sources}\n")
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:hypothesispytest"]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert f"{2 * len(KINDS)} passed" in ran.stdout, ran.stdout
    subprocess.run([sys.executable, "-m", "ruff", "check", "--quiet", "--select", "E9,F,B"], cwd=tmp_path, check=True)


@pytest.mark.parametrize("name", ["Two_Words", "class", "discoframe-extra", "numpy"])
def test_any_plain_name_gives_a_package_of_its_own(cli, tmp_path, monkeypatch, name):
    assert cli("plugins", "new", name).code == 0
    [manifest] = (tmp_path / name).glob("src/discoframe_*/registry.toml")
    project = tomllib.loads((tmp_path / name / "pyproject.toml").read_text())["project"]
    assert project["entry-points"]["discoframe.plugins"] == {name: f"{manifest.parent.name}:registry.toml"}
    monkeypatch.syspath_prepend(manifest.parents[1])
    assert len(df.filter([("Why?", "So."), ("Now.", "So.")], name, registry=df.Registry([manifest]))) == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("../up", "cannot name a plugin"),
        ("2nd", "cannot name a plugin"),
        ("length", "DiscoFrame itself uses the name"),
        ("plugins", "DiscoFrame itself uses the name"),
        ("fine --kind encodr", 'Did you mean "encoder"?'),
        ("notes", "exists, so it was left alone"),
    ],
)
def test_a_mistake_writes_nothing(cli, write, tmp_path, arguments, message):
    kept = write("notes/README.md", "mine")
    assert message in cli("plugins", "new", *arguments.split()).error
    assert (sorted(tmp_path.rglob("*")), kept.read_text()) == ([kept.parent, kept], "mine")
