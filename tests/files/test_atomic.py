import pytest

import discoframe as df
from discoframe.files.atomic import replacing_file


def test_a_failed_write_leaves_the_earlier_file_and_no_draft(write, tmp_path):
    path = write("out.jsonl", "old")
    with pytest.raises(KeyboardInterrupt), replacing_file(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_a_write_protected_file_is_left_alone(write):
    path = write("out.jsonl", "old")
    path.chmod(0o444)
    with pytest.raises(df.DiscoFrameError, match="write-protected"):
        df.PairSet.of([("a", "b")]).save(path)
    assert path.read_text() == "old"
