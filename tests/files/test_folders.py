"""Runs and models replace only the files that DiscoFrame wrote."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import discoframe as df

CONFIG = 'jobs = 1\n[data.a]\npath = "pairs.jsonl"\n[model]\nclassifier = "majority"\n'
SWEEP = ["--set", "sweep.model.encoders=[words,stems]"]


@pytest.fixture(autouse=True)
def _experiment(write, make_pairs):
    write("pairs.jsonl", make_pairs(200))
    write("e.toml", CONFIG)


def contents(folder):
    return {str(each.relative_to(folder)): each.read_bytes() for each in Path(folder).rglob("*") if each.is_file()}


@pytest.mark.parametrize("results", ['{"accuracy": 0.9}', '{"format": 1, "signature": "x"}', "[]", "not JSON"])
@pytest.mark.parametrize("folder", ["out", "."])
def test_another_programs_results_are_not_taken_for_a_run(cli, write, tmp_path, results, folder):
    write(f"{folder}/results.json", results)
    for name in ("figures/a.png", "tables/results.csv", "model/weights.bin", "predictions/a.jsonl"):
        write(f"{folder}/{name}", "mine")
    before = contents(tmp_path)
    assert "is not a run's folder, so it was left alone" in cli("run", "e.toml", "-o", folder).error
    assert contents(tmp_path) == before


def test_another_programs_model_is_left_alone_and_a_damaged_one_of_ours_is_replaced(cli, write):
    theirs = write("m/model.json", '{"format": "layers-model"}')
    assert "is not a model" in cli("train", "pairs.jsonl", "-o", "m").error
    assert contents("m") == {"model.json": b'{"format": "layers-model"}'}
    theirs.unlink()
    assert cli("train", "pairs.jsonl", "-o", "m").code == 0
    theirs.write_bytes(theirs.read_bytes()[:200])
    assert cli("train", "pairs.jsonl", "-o", "m").code == 0
    assert df.load("m").labels == ("cause", "contrast")


@pytest.mark.parametrize("inside", [False, True])
def test_a_new_run_removes_the_earlier_ones_files_and_keeps_the_users_at_any_depth(cli, write, monkeypatch, inside):
    assert cli("run", "e.toml", "-o", "run", *SWEEP).code == cli("run", "e.toml", "-o", "fresh").code == 0
    own = ["notes.txt", "figures/mine.svg", "tables/paper/final.tex", "model/README.md", "predictions/other.jsonl"]
    run, *_ = [write(f"run/{name}", "mine").parent for name in own]
    if inside:
        monkeypatch.chdir(run)
    assert cli("run", run.with_name("e.toml"), "-o", "." if inside else "run").code == 0
    assert contents(run) == contents(run.with_name("fresh")) | dict.fromkeys(own, b"mine")


@pytest.mark.parametrize("name", ["tables/sweep.csv", "model/model.json", "config.toml"])
def test_a_users_file_in_the_place_of_a_new_one_stops_the_run_before_it_starts(cli, write, name):
    assert cli("run", "e.toml", "-o", "run").code == 0
    write(f"run/{name}", "seed = 3")
    write("pairs.jsonl", "This would be refused, if it were read.")
    before = contents("run")
    assert "is not as DiscoFrame wrote it" in cli("run", "e.toml", "-o", "run", *SWEEP).error
    assert contents("run") == before


def test_a_run_never_replaces_its_own_input(cli):
    assert cli("run", "e.toml", "-o", "run").code == 0
    assert "is an input" in cli("run", "e.toml", "-o", "run", "--set", "data.a.path=run/predictions").error


@pytest.mark.parametrize("name", [".", "tables", "model", "results.json", "model/arrays.safetensors"])
def test_a_write_protected_run_stays_whole_until_it_is_writable(cli, name):
    assert cli("run", "e.toml", "-o", "run").code == 0
    before, path = contents("run"), Path("run", name)
    path.chmod((mode := path.stat().st_mode) & ~0o222)
    assert "write-protected" in cli("run", "e.toml", "-o", "run", "--set", "seed=1").error
    assert contents("run") == before
    path.chmod(mode)
    assert cli("run", "e.toml", "-o", "run", "--set", "seed=1").code == 0


def test_processes_that_save_to_one_folder_take_turns(tmp_path):
    script = """
import sys, discoframe as df
model = df.train([("a", "b", "x"), ("c", "d", sys.argv[1])], classifier="majority", jobs=1)
print(flush=True)
input()
for _ in range(40):
    model.save("m")
"""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    both = [subprocess.Popen([sys.executable, "-c", script, label], cwd=tmp_path, **pipes) for label in "yz"]
    for process in both:
        process.stdout.readline()
    for process in both:
        process.stdin.write(b"\n")
        process.stdin.flush()
    assert [(process.communicate()[1], process.returncode) for process in both] == [(b"", 0)] * 2
    assert df.load(tmp_path / "m").labels in (("x", "y"), ("x", "z"))
    assert sorted(contents(tmp_path)) == ["e.toml", "m/arrays.safetensors", "m/model.json", "pairs.jsonl"]


def test_what_a_killed_writer_began_is_finished_by_the_next(cli, write, tmp_path):
    assert cli("run", "e.toml", "-o", "run").code == 0
    write("run/model/notes.txt", "mine")
    names = set(contents("run"))
    script = """
import os, shutil, discoframe as df
move = shutil.move
shutil.move = lambda old, new: (move(old, new), new == __import__("pathlib").Path("run/config.toml") and os._exit(9))
df.run("e.toml", "run", settings={"seed": 1})
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    assert cli("run", "e.toml", "-o", "run", "--set", "seed=2").code == 0
    assert json.loads(Path("run/results.json").read_text())["config"]["seed"] == 2
    assert set(contents("run")) == names


def test_a_failure_while_writing_leaves_the_earlier_run(cli, monkeypatch):
    assert cli("run", "e.toml", "-o", "run").code == 0
    shutil.copytree("run", "before")
    monkeypatch.setattr(df.Model, "save", lambda *_: Path("/absent/file").read_bytes())
    assert "No such file" in cli("run", "e.toml", "-o", "run", "--set", "seed=1").error
    assert contents("run") == contents("before")


def test_a_model_that_is_linked_into_a_run_is_the_users(cli, write):
    write("run/.gitkeep", "")
    cli("run", "e.toml", "-o", "run")
    Path("run/model").rename("kept")
    Path("run/model").symlink_to("../kept")
    with pytest.raises(df.DiscoFrameError, match="is not as DiscoFrame wrote it"):
        df.run("e.toml", "run", settings={"seed": 1})
