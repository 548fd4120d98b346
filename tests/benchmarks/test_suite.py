import os
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "benchmarks"


def suite(*arguments, **variables):
    command = [sys.executable, FOLDER / "run.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


@pytest.fixture(scope="module")
def table(data):
    ran = suite("read.conllu", "train.boosting", "start.help", "--size", "tiny", ICSIBOOST="no-such-program")
    assert ran.returncode == 0, ran.stderr
    lines = [[cell.strip() for cell in line.split("|")[1:-1]] for line in ran.stdout.splitlines() if "|" in line]
    return {(line[0], line[1]): dict(zip(lines[0], line, strict=True)) for line in lines[2:]}


def test_a_feature_is_timed_through_each_interface_beside_its_peer(table):
    assert [interface for feature, interface in table if feature == "train.boosting"] == ["library", "command"]
    for interface in ("library", "script"):
        row = table["read.conllu", interface]
        assert (row["Input"], row["Peer"]) == ("1 file", "conllu")
        assert min(float(row["Seconds"]), float(row["Its seconds"]), float(row["Times as fast"])) >= 0


def test_a_missing_peer_is_told_apart_from_none(table):
    assert table["train.boosting", "command"]["Peer"] == "icsiboost (missing: no-such-program)"
    assert table["start.help", "command"]["Peer"] == "none"


def test_a_command_has_its_own_peak_memory(table):
    assert 5 < float(table["start.help", "command"]["MB"]) < float(table["train.boosting", "command"]["MB"])


def test_an_unknown_feature_is_refused():
    ran = suite("train.boostin")
    assert (ran.returncode, ran.stdout) == (2, "")
    assert "train.boosting" in ran.stderr.splitlines()[-1]


def test_every_command_of_the_suite_is_one_that_the_program_takes(cli):
    groups = tomllib.loads((FOLDER / "features.toml").read_text("utf-8"))
    for words in [each["command"].split() for group in groups.values() for each in group.values() if "command" in each]:
        ran = cli(*words, "--help")
        assert ran.code == 0, ran.err
