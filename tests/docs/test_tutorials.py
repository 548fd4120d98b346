"""Each tutorial is followed from an empty folder.

A block with a title is a file to save, one of `shell` or `python` is run, and one of `text` is part of the last output.
"""

import io
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

ROOT = Path(__file__).parents[2]


def page(name):
    return (ROOT / "docs/tutorials" / f"{name}.md").read_text("utf-8")


def blocks(text):
    return re.findall(r'^```(\w+)(?: title="(.*?)")?\n(.*?)^```', text, re.DOTALL | re.MULTILINE)


def lines(text):
    """The words of each line. Decimals are masked, since their last digit can differ between processors."""
    return [re.sub(r"\d+\.\d+", "0.0", line).split() for line in text.splitlines()]


def assert_shows(output, quoted):
    assert [line for line in lines(quoted) if line not in lines(output)] == [], output


@pytest.fixture
def follow(cli, write, tmp_path, monkeypatch, capsys):
    """Follow a page, and return what each command and block of Python printed."""

    def command(program, *arguments):
        if program == "discoframe":
            ran = cli(*arguments)
            assert ran.code == 0, ran
            return ran.out
        if program == "pip":
            offline = ["--quiet", "--no-index", "--no-build-isolation", "--target", "site"]
            arguments = [*(each for each in arguments if each != "pytest"), *offline]
        subprocess.run([sys.executable, "-m", program, *arguments], check=True)
        monkeypatch.syspath_prepend(tmp_path / "site")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))
        return ""

    def run(text):
        names, outputs = {"__name__": "example"}, []
        for language, title, block in blocks(text):
            if title:
                write(title, block)
            elif language == "shell":
                outputs += [command(*shlex.split(line)) for line in block.splitlines()]
            elif language == "python":
                exec(block, names)
                outputs.append(capsys.readouterr().out)
            else:
                assert_shows(outputs[-1], block)
        return outputs

    return run


def test_analysing_texts_gives_the_spreadsheet_that_is_shown(follow, tmp_path):
    follow(text := page("analyze"))
    header, *shown = (line.strip("| ").split(" | ") for line in text.splitlines() if line.startswith("| "))
    columns, *rows = openpyxl.load_workbook(tmp_path / "causes.xlsx").active.values
    assert [[str(row[columns.index(name)]) for name in header] for row in rows] == shown


def test_the_first_experiment_needs_no_corpus_and_its_model_predicts(follow):
    *_, run, predicted = follow(page("experiment").partition("## Move to a real corpus")[0])
    assert "linear was chosen" in run
    assert re.search("shape alone.*look into it", run)
    assert [json.loads(line)["predicted"] for line in predicted.splitlines()] == ["cause", "contrast"]


def test_on_a_real_corpus_the_linear_model_wins_significantly(follow, data):
    *_, run = follow(page("experiment").partition("## Move to a real corpus")[2])
    assert re.search(r"1 +linear .*<0\.001", run)
    assert Path("runs/gum/tables/sweep.tex").is_file()


def test_the_plugin_is_installed_and_saved_in_a_model(follow, tmp_path):
    encoded, *_ = follow(page("plugin"))
    assert '"not_cheap"' in encoded.splitlines()[0]
    [encoder] = json.loads((tmp_path / "model/model.json").read_text("utf-8"))["model"]["encoders"]
    assert (encoder["provider"], encoder["options"]["reach"]) == ("discoframe-negation", 2)


def test_the_local_plugin_takes_under_twenty_lines():
    [local] = [block for _, title, block in blocks(page("plugin")) if title == "mine.py"]
    assert len(local.splitlines()) < 20


def test_embedding_prints_what_is_shown_and_saves_a_model(follow, tmp_path):
    follow(page("embed"))
    assert (tmp_path / "model/model.json").is_file()


def test_the_readme_shows_real_output(cli, monkeypatch):
    [(_, _, console), *_] = blocks((ROOT / "README.md").read_text("utf-8"))
    text, command, shown = re.search(r'echo "(.*)" \| discoframe (.*)\n([\s\S]*)', console).groups()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert lines(cli(*command.split()).out) == lines(shown)
