"""Finished work is used again, and never when anything that decides it has changed."""

import os
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from threading import Lock

import pytest
from attrs import field, frozen

import discoframe as df
from discoframe.stages import sharding

PLUGIN = """
import os
from pathlib import Path

from attrs import frozen

import discoframe as df
import label_words

ENDING = Path(__file__).with_name("ending.txt").read_text()
SKIPPED = {"alpha", "beta", "gamma", "delta"}


@frozen
class Lines:
    words: str | None = None

    def mine(self, document, seed):
        import late_words

        os.environ["MINED"] += "x"
        extra = Path(self.words).read_text() if self.words else ""
        if document.text not in SKIPPED:
            yield df.Pair.of(document.text, "b", label="one" + ENDING + label_words.word() + late_words.WORD + extra)


@df.hookimpl
def discoframe_miners():
    return {"lines": Lines}
"""


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DISCOFRAME_CACHE", str(tmp_path))


@pytest.fixture
def mine(write, tmp_path, monkeypatch):
    """Mines as a new process would, and gives the pairs and the number of documents that had to be mined."""
    files = {"plugin.py": PLUGIN, "ending.txt": "1", "words.txt": "1", "a.txt": "text 1", "late_words.py": "WORD = '1'"}
    for name, text in (files | {"label_words.py": "def word():\n    return '1'"}).items():
        write(name, text)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def mine(path="a.txt", **options):
        monkeypatch.setenv("MINED", "")
        miner, registry = {"use": "lines", "words": str(tmp_path / "words.txt")}, df.Registry([tmp_path / "plugin.py"])
        pairs = df.mine(tmp_path / path, miners=miner, registry=registry, jobs=1, **options)
        for name in ("label_words", "late_words"):
            sys.modules.pop(name, None)
        return [(pair.left.text, pair.label) for pair in pairs], len(os.environ["MINED"])

    return mine


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [("plugin.py", '"one"', '"two"')]
    + [(name, "1", "2") for name in ("a.txt", "ending.txt", "words.txt", "label_words.py", "late_words.py")],
)
def test_an_edit_is_never_served_stale_even_with_the_same_size_and_time(mine, tmp_path, name, old, new):
    before, _ = mine()
    assert mine() == (before, 0)
    path, times = tmp_path / name, (tmp_path / name).stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    after, mined = mine()
    assert mined == 1 and before != after == mine(cache=False)[0]


def test_an_edit_to_an_included_pattern_pack_is_seen(write):
    text, pack = write("a.txt", "We left since it froze."), write("own.toml", 'include = [{ pack = "more.toml" }]')
    for label in ("one", "two"):
        write("more.toml", f'[[patterns]]\npattern = "BOS W1 since W2 EOS"\nlabel = "{label}"')
        assert df.mine(text, miners={"use": "cues", "patterns": pack}, jobs=1)[0].label == label


def test_only_a_new_file_is_mined_when_one_is_added(mine, write, monkeypatch):
    monkeypatch.setattr(sharding, "GROUP_BYTES", 1)
    for name in "acd":
        write(f"corpus/{name}.txt", name)
    assert mine("corpus")[1] == 3
    write("corpus/b.txt", "b")
    assert mine("corpus") == (mine("corpus", cache=False)[0], 1)
    assert mine("corpus", seed=1)[1] == 4


def test_a_file_added_among_small_ones_outdates_only_its_neighbours(mine, write, monkeypatch):
    monkeypatch.setattr(sharding, "GROUP_BYTES", 5000)
    for number in range(1, 100):
        write(f"corpus/{number:02}.txt", "text")
    assert mine("corpus")[1] == 99
    write("corpus/00.txt", "text")
    assert 0 < mine("corpus")[1] < 20


PACKAGE = """
import discoframe as df
import own_helper


class Miner:
    def mine(self, document, seed):
        return [df.Pair.of("a", "b", label="1" + own_helper.WORD)]
"""
SESSION = """
import pathlib, sys
import discoframe as df
import own_package

for name in sys.argv[1:]:
    pathlib.Path(name).write_text(pathlib.Path(name).read_text().replace("1", "2"))
print(df.mine("a.txt", miners=own_package.Miner(), jobs=1)[0].label)
"""


def test_a_package_and_its_helpers_are_never_served_stale_even_if_edited_once_imported(write, tmp_path):
    for name, text in {"own_package/__init__.py": PACKAGE, "own_helper.py": "WORD = '1'", "a.txt": "text"}.items():
        write(name, text)

    def session(*edits):
        return subprocess.check_output([sys.executable, "-Bc", SESSION, *edits], cwd=tmp_path, text=True).strip()

    assert [session(), session("own_package/__init__.py"), session()] == ["11", "11", "21"]
    assert len(list((df.cache_folder() / "mined").iterdir())) == 2
    write("own_helper.py", "WORD = '3'")
    assert session() == "23"


def test_the_state_of_an_instance_and_the_files_that_it_names_are_in_the_key(write, monkeypatch, tmp_path):
    class Plain:
        def __init__(self, default):
            self.file, self.labels = "words", defaultdict(default)

        def mine(self, document, seed):
            return [df.Pair.of("a", "b", label=self.labels["x"] + Path(self.file).read_text())]

    monkeypatch.chdir(tmp_path)
    write("a.txt", "text")
    found = []
    for word, default in (("1", lambda: "a"), ("2", lambda: "a"), ("2", lambda: "b")):
        write("words", word)
        found.append(df.mine("a.txt", miners=Plain(default), jobs=1)[0].label)
    assert found == ["a1", "a2", "b2"]


def test_an_annotators_edit_and_its_passing_failure_are_not_kept(write, monkeypatch):
    def tags(tag):
        class Tagger:
            provides, requires, version = frozenset({"pos"}), frozenset({"token"}), "1"

            def annotate(self, sentences, layers):
                failure = os.environ.get("FAIL") and df.Drop("out of memory")
                return [failure or {"pos": [tag] * len(each.words)} for each in sentences]

        class Miner:
            requires = frozenset({"pos"})

            def mine(self, document, seed):
                return [df.Pair.of("a", "b", label=own[0]) for own in document.layers["pos"] if own]

        return df.mine(write("a.txt", "Text."), miners=Miner(), annotators=Tagger(), jobs=1).column("label")

    monkeypatch.setenv("FAIL", "1")
    assert tags("n") == []
    monkeypatch.delenv("FAIL")
    assert [tags("n"), tags("v")] == [["n"], ["v"]]


def test_a_damaged_entry_is_computed_again(mine):
    pairs, _ = mine()
    [entry] = (df.cache_folder() / "mined").iterdir()
    for damaged in (entry.read_bytes()[:-9], entry.read_bytes().replace(b"PAR1", b"PAR2"), b""):
        entry.write_bytes(damaged)
        assert mine() == (pairs, 1)


def test_a_cache_that_cannot_be_written_costs_only_time(mine):
    df.cache_folder().write_text("a file in the way")
    assert mine() == mine() == ([("text 1", "one1111")], 1)


def test_the_entries_unused_for_longest_go_when_the_cache_is_full(mine, monkeypatch):
    mine(seed=0)
    monkeypatch.setenv("DISCOFRAME_CACHE_GB", str(2.5 * df.cache_sizes()["mined"] / 1e9))
    assert [mine(seed=seed)[1] for seed in (1, 0, 2, 0, 1)] == [1, 0, 1, 0, 1]


def test_classes_made_in_code_are_told_apart_by_what_they_close_over(write):
    def miner(label, lock=None):
        @frozen
        class Made:
            guard: object = field(default=lock)

            def mine(self, document, seed):
                return [df.Pair.of("a", "b", label=label)]

        return Made()

    path = write("a.txt", "text")
    for lock in (None, Lock()):
        assert [df.mine(path, miners=miner(label, lock), jobs=1)[0].label for label in "xyx"] == list("xyx")
    # Nothing is kept for an object that cannot be described.
    assert len(list((df.cache_folder() / "mined").iterdir())) == 2


def test_text_in_memory_is_not_written_to_the_cache():
    assert len(df.mine({"text": "We left because it froze."}, jobs=1)) == 1
    assert df.cache_sizes() == {}


def test_the_command_shows_and_clears_the_cache_and_nothing_else(cli, sample, write):
    own = write("notes.txt", "mine")
    assert cli("mine", sample, "--filter", "length", "--no-cache").records
    assert df.cache_sizes() == {}
    assert cli("mine", sample, "--filter", "length").records
    assert all(word in cli("cache").out for word in (str(df.cache_folder()), "mined", "filtered", "total"))
    assert 'Did you mean "mined"' in cli("cache", "clear", "mine").error
    assert cli("cache", "clear", "mined").code == 0 and list(df.cache_sizes()) == ["filtered"]
    assert cli("cache", "clear").code == 0 and df.cache_sizes() == {}
    assert cli("cache", "clear", "scratch").code == 0
    assert own.read_text() == "mine"
