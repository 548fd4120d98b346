"""Finished work is used again, and never when anything that decides it has changed."""

import os
from pathlib import Path

import pytest

import discoframe as df
from discoframe.stages import sharding

PLUGIN = """
import os
from pathlib import Path

from attrs import frozen

import discoframe as df

WORDS = Path(__file__).with_name("list.txt")
SKIPPED = {"alpha", "beta", "gamma", "delta"}


@frozen
class Lines:
    words: str | None = None
    version: str | None = "1"

    def mine(self, document, seed):
        os.environ["MINED"] += "x"
        extra = Path(self.words).read_text() if self.words else ""
        if document.text not in SKIPPED:
            yield df.Pair.of(document.text, "b", label="one" + WORDS.read_text() + extra)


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
    for name, text in {"plugin.py": PLUGIN, "list.txt": "1", "words.txt": "1", "a.txt": "text 1"}.items():
        write(name, text)

    def mine(path="a.txt", version="1", **options):
        monkeypatch.setenv("MINED", "")
        miner = {"use": "lines", "words": str(tmp_path / "words.txt"), "version": version}
        registry = df.Registry([tmp_path / "plugin.py"])
        pairs = df.mine(tmp_path / path, miners=miner, registry=registry, jobs=1, **options)
        return [(pair.left.text, pair.label) for pair in pairs], len(os.environ["MINED"])

    return mine


@pytest.mark.parametrize(
    ("name", "old", "new"), [("plugin.py", '"one"', '"two"'), ("a.txt", "1", "2"), ("words.txt", "1", "2")]
)
def test_an_edit_is_never_served_stale_even_with_the_same_size_and_time(mine, tmp_path, name, old, new):
    before, _ = mine()
    assert mine() == (before, 0)
    path, times = tmp_path / name, (tmp_path / name).stat()
    path.write_text(path.read_text().replace(old, new))
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    after, mined = mine()
    assert mined == 1 and before != after == mine(cache=False)[0]


def test_the_work_of_a_plugin_with_no_version_is_never_kept_and_a_new_version_outdates_it(mine, write):
    assert mine(version=None) == ([("text 1", "one11")], 1) and df.cache_sizes() == {}
    write("list.txt", "2")
    assert mine(version=None) == ([("text 1", "one21")], 1)
    assert [mine(version=version)[1] for version in "aab"] == [1, 0, 1]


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


def test_the_state_of_an_instance_and_the_files_that_it_names_are_in_the_key(write, monkeypatch, tmp_path):
    class Plain:
        version = "1"

        def __init__(self, label):
            self.file, self.label = "words", label

        def mine(self, document, seed):
            return [df.Pair.of("a", "b", label=f"{self.label()}" if callable(self.label) else self.label + text())]

    def text():
        return Path("words").read_text()

    monkeypatch.chdir(tmp_path)
    found = []
    for word, label in (("1", "a"), ("2", "a"), ("2", "b"), ("2", lambda: "c"), ("2", lambda: "d")):
        write("words", word)
        found.append(df.mine(write("a.txt", "text"), miners=Plain(label), jobs=1)[0].label)
    assert found == ["a1", "a2", "b2", "c", "d"]
    # Nothing is kept for an object that holds a function.
    assert len(list((df.cache_folder() / "mined").iterdir())) == 3


def test_an_annotators_passing_failure_is_not_kept(write, monkeypatch):
    class Tagger:
        provides, requires, version = frozenset({"pos"}), frozenset({"token"}), "1"

        def annotate(self, sentences, layers):
            return [df.Drop("no memory") if os.environ["FAIL"] else {"pos": ["n"] * len(s.words)} for s in sentences]

    class Miner:
        requires, version = frozenset({"pos"}), "1"

        def mine(self, document, seed):
            return [df.Pair.of("a", "b", label=own[0]) for own in document.layers["pos"] if own]

    found = []
    for failing in ("yes", "", "yes"):
        monkeypatch.setenv("FAIL", failing)
        found.append(df.mine(write("a.txt", "Text."), miners=Miner(), annotators=Tagger(), jobs=1).column("label"))
    assert found == [[], ["n"], ["n"]]


def test_a_damaged_entry_is_computed_again(mine):
    pairs, _ = mine()
    [entry] = (df.cache_folder() / "mined").iterdir()
    for damaged in (entry.read_bytes()[:-9], entry.read_bytes().replace(b"text 1", b"text 2"), b""):
        entry.write_bytes(damaged)
        assert mine() == (pairs, 1)


def test_a_cache_that_cannot_be_written_costs_only_time(mine):
    df.cache_folder().write_text("a file in the way")
    assert mine() == mine() == ([("text 1", "one11")], 1)


def test_the_entries_unused_for_longest_go_when_the_cache_is_full(mine, monkeypatch):
    mine(seed=0)
    monkeypatch.setenv("DISCOFRAME_CACHE_GB", str(2.5 * df.cache_sizes()["mined"] / 1e9))
    assert [mine(seed=seed)[1] for seed in (1, 0, 2, 0, 1)] == [1, 0, 1, 0, 1]


def test_the_limit_holds_while_a_job_runs(mine, write, monkeypatch):
    monkeypatch.setattr(sharding, "GROUP_BYTES", 1)
    mine()
    monkeypatch.setenv("DISCOFRAME_CACHE_GB", str((limit := 3.5 * df.cache_sizes()["mined"]) / 1e9))
    sizes = []

    class Watcher:
        @df.hookimpl
        def discoframe_progress(self):
            sizes.append(sum(df.cache_sizes().values()))

    folder, *_ = [write(f"corpus/{n}.txt", f"We left at {n} because it froze.").parent for n in range(12)]
    df.mine(folder, jobs=1, registry=df.Registry([Watcher()]))
    assert len(sizes) > 12 and limit / 2 < max(sizes) <= limit


def test_small_and_large_values_share_one_limit_and_caches_share_no_key(monkeypatch):
    monkeypatch.setenv("DISCOFRAME_CACHE_GB", str(250_000 / 1e9))
    one, other, small = df.Cache("one"), df.Cache("other/x.sqlite"), {bytes([n]): bytes([n]) * 1000 for n in range(100)}
    one.store(small)
    other.store({b"\0": b"a" * 100_000, b"too large": b"b" * 300_000})
    assert one.lookup([*small, b"absent"]) == small and list(other.lookup([*small, b"too large"])) == [b"\0"]
    assert df.cache_sizes() == {"one": 101_600, "other": 100_016}
    other.store({b"\1": b"c" * 100_000})
    assert 0 < len(one.lookup(small)) < 50 and sum(df.cache_sizes().values()) <= 250_000
    assert df.clear_cache("one") > 0 and one.lookup(small) == {} and len(other.lookup(small)) == 2


def test_a_damaged_index_is_started_again(mine):
    pairs, _ = mine()
    (df.cache_folder() / "index.sqlite").write_bytes(b"damage" * 1000)
    assert [mine(), mine()] == [(pairs, 1), (pairs, 0)]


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
