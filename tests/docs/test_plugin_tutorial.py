import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

PAGE = (Path(__file__).parents[2] / "docs/plugin-tutorial.md").read_text("utf-8")
BLOCKS = re.findall(r"^```(\w+)\n(.*?)^```", PAGE, re.DOTALL | re.MULTILINE)


def test_the_tutorial_can_be_followed_from_an_empty_folder(cli, write, tmp_path, monkeypatch):
    """A block of Python or TOML is the file that its first line names."""
    for language, block in BLOCKS:
        if language != "shell":
            write("pairs.csv" if language == "csv" else block.partition("\n")[0].removeprefix("# "), block)
            continue
        for program, *arguments in map(shlex.split, block.splitlines()):
            if program == "discoframe":
                ran = cli(*arguments)
                assert ran.code == 0, ran
                continue
            if program == "pip":
                arguments += ["--quiet", "--no-index", "--no-build-isolation", "--target", "site"]
                arguments.remove("pytest")
            subprocess.run([sys.executable, "-m", program, *arguments], check=True)
            monkeypatch.syspath_prepend(tmp_path / "site")
            monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"))

    assert '"not_' in (tmp_path / "encoded.jsonl").read_text("utf-8")
    [encoder] = json.loads((tmp_path / "model/model.json").read_text("utf-8"))["model"]["encoders"]
    assert (encoder["provider"], encoder["options"]["reach"]) == ("discoframe-negation", 2)


def test_the_local_plugin_takes_under_twenty_lines():
    [local] = [block for _, block in BLOCKS if block.startswith("# mine.py")]
    assert len(local.splitlines()) < 20
