import json

import pytest

import discoframe as df

PAIR = {"left": "We left", "right": "it froze", "label": "cause", "type": "implicit"}
TEXT = "We left the hall because the pipes froze."


@pytest.fixture(scope="module")
def thousands(tmp_path_factory):
    folder = tmp_path_factory.mktemp("thousands")
    for number in range(2000):
        (folder / f"{number:04}.jsonl").write_text(f"{json.dumps(PAIR)}\n" * 2 + "{oops\n" * (number == 1234))
    return folder


def test_a_bad_file_among_thousands_stops_the_run_by_name_and_line(cli, thousands, tmp_path):
    assert "1234.jsonl, line 3: " in cli("filter", thousands, "--filter", "length", "-o", "out.jsonl").error
    assert not (tmp_path / "out.jsonl").exists()


def test_a_skipped_file_is_named_and_leaves_no_rows(thousands):
    pairs = df.read_pairs(thousands, skip_bad_files=True)
    files, rows = pairs.funnel
    [reason] = files.dropped
    assert "1234.jsonl, line 3: " in reason
    assert (files.taken, files.kept, rows.taken, len(pairs)) == (2000, 1999, 3998, 3998)


def test_a_skipped_file_of_documents_is_not_mined(cli, write):
    write("texts/bad.jsonl", json.dumps({"id": "bad", "text": TEXT}) + "\n{oops\n")
    write("texts/good.txt", TEXT)
    ran = cli("mine", "texts", "--skip-bad-files", "-j", 1)
    assert [record["doc"] for record in ran.records] == ["good"]
    assert "bad.jsonl, line 2" in ran.err


def test_a_readers_own_crash_is_never_skipped_as_a_bad_file(write):
    class Crashing:
        def read(self, source):
            raise KeyError("oops")

    with pytest.raises(df.PluginError, match="KeyError"):
        df.read_pairs(write("a.csv", ""), reader=Crashing(), skip_bad_files=True)


def test_a_folders_files_of_the_other_kind_are_counted_and_passed_over(write, tmp_path):
    write("pairs.jsonl", [PAIR])
    write("README.txt", TEXT)
    pairs = df.read_pairs(tmp_path)
    assert (len(pairs), pairs.funnel[0].dropped) == (1, {"holds running text, where pairs were expected": 1})


def test_a_folder_of_the_other_kind_alone_is_refused(write, tmp_path):
    write("a.txt", TEXT)
    with pytest.raises(df.DiscoFrameError, match="Mine it first"):
        df.read_pairs(tmp_path)


def test_a_file_that_mixes_pairs_and_documents_is_refused(write, tmp_path):
    write("a.jsonl", [PAIR])
    write("b.jsonl", [PAIR, {"text": TEXT}])
    with pytest.raises(df.DiscoFrameError, match=r"b\.jsonl, line 2: holds running text"):
        df.read_pairs(tmp_path)
