import subprocess
import sys
from pathlib import Path

import pytest

from discoframe.files.atomic import replacing_file, replacing_folder


def test_a_failed_write_leaves_the_earlier_file_and_no_draft(write, tmp_path):
    path = write("out.jsonl", "old")
    with pytest.raises(KeyboardInterrupt), replacing_file(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_folder_is_replaced_only_on_success_and_keeps_the_users_own_files(write, tmp_path):
    write("run/results.json", "old")
    write("run/notes.txt", "mine")
    with pytest.raises(OSError, match="full"), replacing_folder(tmp_path / "run") as draft:
        (draft / "results.json").write_text("half")
        raise OSError("disk full")
    assert (tmp_path / "run/results.json").read_text() == "old"
    with replacing_folder(tmp_path / "run") as draft:
        (draft / "results.json").write_text("new")
    found = {path.name: path.read_text() for path in tmp_path.rglob("*.*")}
    assert found == {"results.json": "new", "notes.txt": "mine"}


def test_the_working_folder_stays_the_same_folder(write, tmp_path, monkeypatch):
    write("run/results.json", "old")
    write("run/model/model.json", "old")
    monkeypatch.chdir(tmp_path / "run")
    with replacing_folder(Path(), stale=["model"]) as draft:
        (draft / "results.json").write_text("new")
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"results.json": "new"}


def test_what_a_killed_writer_left_is_cleared_and_the_users_files_come_back(write, tmp_path):
    write("run/results.json", "old")
    write("run/notes.txt", "mine")
    script = """
import os, pathlib
from discoframe.files.atomic import replacing_folder
rename = pathlib.Path.rename
pathlib.Path.rename = lambda *paths: (rename(*paths), os._exit(9))
with replacing_folder(pathlib.Path("run")) as draft:
    (draft / "results.json").write_text("killed")
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == 9
    assert not (tmp_path / "run").exists()
    with replacing_folder(tmp_path / "run") as draft:
        (draft / "results.json").write_text("new")
    found = {path.relative_to(tmp_path).as_posix(): path.read_text() for path in tmp_path.rglob("*") if path.is_file()}
    assert found == {"run/results.json": "new", "run/notes.txt": "mine"}
