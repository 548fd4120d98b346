import pytest

from discoframe.data.atomic import replacing_file, replacing_folder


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
