import bz2
import gzip
import io
import lzma
import os
import threading

import pytest

import discoframe as df

PAIRS = '{"left": "We left", "right": "it froze", "label": "cause"}\n'


def ids(paths, **options):
    return [document.id for document in df.read_documents(paths, **options)]


@pytest.fixture
def corpus(write, tmp_path):
    for name in ["b.txt", "a.TXT", "news/a.txt", "news/old/c.txt", ".git/x.txt", "~$a.txt", "logo.png"]:
        write(f"corpus/{name}", "We left because it froze.")
    return tmp_path / "corpus"


def test_a_folder_is_read_in_order_without_its_hidden_files(corpus):
    assert ids(corpus) == ["a", "b", "news/a", "news/old/c"]


def test_files_that_no_reader_claims_are_counted(corpus):
    assert df.mine(corpus, jobs=1).funnel[0].dropped == {"no reader for .png": 1}


def test_globs_may_go_to_any_depth(corpus):
    assert ids(corpus / "*.txt") == ["b", "~$a"]
    assert ids(corpus / "news" / "**" / "*.txt") == ["a", "old/c"]


def test_a_file_named_twice_is_read_once(corpus):
    assert ids([corpus / "news", corpus / "news" / "old" / ".." / "a.txt"]) == ["a", "old/c"]


def test_a_name_with_brackets_is_a_name_before_it_is_a_glob(write):
    assert ids(write("notes [1].txt", "We left.")) == ["notes [1]"]


def test_a_link_back_up_the_tree_is_not_followed(corpus):
    (corpus / "news" / "loop").symlink_to(corpus)
    assert len(ids(corpus)) == 4


@pytest.mark.parametrize(("suffix", "module"), [(".gz", gzip), (".bz2", bz2), (".xz", lzma)])
def test_the_reader_follows_from_the_suffix_before_any_compression(write, suffix, module):
    assert len(df.read_pairs(write(f"a.csv{suffix}", module.compress(b"left,right\na,b\n")))) == 1


@pytest.mark.parametrize("name", ["pairs", "pairs.out", "pairs.txt"])
def test_the_start_of_a_file_decides_where_its_suffix_says_nothing(write, name):
    assert df.read_pairs(write(name, PAIRS.encode("utf-16"))).column("label") == ["cause"]


def test_a_named_reader_overrides_the_suffix(write):
    assert [document.text for document in df.read_documents(write("a.jsonl", PAIRS), reader="text")] == [PAIRS]


def test_a_named_reader_takes_its_own_files_from_a_folder_or_else_all(write, tmp_path):
    write("a.ref", "One.")
    write("b.ref", "Two.")
    assert ids(tmp_path, reader="text") == ["a", "b"]
    write("c.txt", "Three.")
    assert ids(tmp_path, reader="text") == ["c"]


@pytest.mark.parametrize("content", [b"garbage\n", b"\x1f\x8b\x08garbage"])
def test_a_damaged_file_without_a_suffix_is_reported_by_its_neighbours_reader(write, tmp_path, content):
    write("a", PAIRS)
    write("b", content)
    write("c", PAIRS)
    with pytest.raises(df.DiscoFrameError, match=r"b(, line 1)?: "):
        df.read_pairs(tmp_path)
    assert len(df.read_pairs(tmp_path, skip_bad_files=True)) == 2


@pytest.mark.parametrize("content", [PAIRS.encode(), gzip.compress(PAIRS.encode())], ids=["plain", "compressed"])
def test_a_dash_is_standard_input(cli, monkeypatch, content):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert [record["left"] for record in cli("filter", "-", "--filter", "length", "-j", 1).records] == ["We left"]


def test_telling_a_pipes_format_loses_none_of_it(tmp_path):
    os.mkfifo(pipe := tmp_path / "63")
    threading.Thread(target=pipe.write_text, args=(PAIRS * 2000,), daemon=True).start()
    assert len(df.read_pairs(pipe)) == 2000


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("absent.csv", r"there is no file .*absent\.csv"),
        ("*.csv", "there is no file that matches"),
        ("", "holds no file that a reader claims"),
        ("a.doc", r"a\.doc: no reader claims this file. Use one of .*\.csv"),
    ],
)
def test_input_that_cannot_be_found_or_told_is_refused(write, tmp_path, name, message):
    write("a.doc", "We left.")
    with pytest.raises(df.DiscoFrameError, match=message):
        df.read_pairs(tmp_path / name)
